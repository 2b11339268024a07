package kettle;

public class KettleDatabaseException extends KettleException {
    public KettleDatabaseException() {}
    public KettleDatabaseException(String message) { super(message); }
    public KettleDatabaseException(Throwable cause) { super(cause); }
    public KettleDatabaseException(String message, Throwable cause) { super(message, cause); }
}
