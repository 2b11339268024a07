package kettle;

public class KettlePluginException extends KettleException {
    public KettlePluginException() {}
    public KettlePluginException(String message) { super(message); }
    public KettlePluginException(Throwable cause) { super(cause); }
    public KettlePluginException(String message, Throwable cause) { super(message, cause); }
}
