package kettle;

public class KettleXMLException extends KettleException {
    public KettleXMLException() {}
    public KettleXMLException(String message) { super(message); }
    public KettleXMLException(Throwable cause) { super(cause); }
    public KettleXMLException(String message, Throwable cause) { super(message, cause); }
}
