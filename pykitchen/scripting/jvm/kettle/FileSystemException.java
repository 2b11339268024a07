package kettle;

public class FileSystemException extends java.io.IOException {
    public FileSystemException(String message) { super(message); }
}
