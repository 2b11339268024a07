package kettle;

public enum FileType {
    FOLDER,
    FILE,
    IMAGINARY;

    public String getName() { return name().toLowerCase(java.util.Locale.ROOT); }
    public String toString() { return getName(); }
}
