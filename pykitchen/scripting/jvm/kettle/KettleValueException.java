package kettle;

public class KettleValueException extends KettleException {
    public KettleValueException() {}
    public KettleValueException(String message) { super(message); }
    public KettleValueException(Throwable cause) { super(cause); }
    public KettleValueException(String message, Throwable cause) { super(message, cause); }
}
