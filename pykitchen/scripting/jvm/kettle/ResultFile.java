package kettle;

/** A file for the transformation's result. It is listed as coming from the running step. */
public class ResultFile {
    public static final int FILE_TYPE_GENERAL = 0, FILE_TYPE_LOG = 1, FILE_TYPE_ERRORLINE = 2;
    public static final int FILE_TYPE_ERROR = 3, FILE_TYPE_WARNING = 4;
    private static final String[] CODES = { "GENERAL", "LOG", "ERRORLINE", "ERROR", "WARNING" };

    private final int type;
    private final FileObject file;
    private String comment;

    public ResultFile(int type, FileObject file, String originParent, String origin) {
        this.type = type;
        this.file = file;
    }

    public int getType() { return type; }
    public String getTypeCode() { return CODES[type]; }
    public FileObject getFile() { return file; }
    public String getComment() { return comment; }
    public void setComment(String comment) { this.comment = comment; }
}
