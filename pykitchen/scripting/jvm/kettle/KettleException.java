package kettle;

public class KettleException extends Exception {
    public KettleException() {}
    public KettleException(String message) { super(message); }
    public KettleException(Throwable cause) { super(cause); }
    public KettleException(String message, Throwable cause) { super(message, cause); }
}
