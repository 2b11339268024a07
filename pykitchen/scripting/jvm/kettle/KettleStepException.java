package kettle;

public class KettleStepException extends KettleException {
    public KettleStepException() {}
    public KettleStepException(String message) { super(message); }
    public KettleStepException(Throwable cause) { super(cause); }
    public KettleStepException(String message, Throwable cause) { super(message, cause); }
}
