package kettle;

import java.io.File;

public class FileName {

    /** A path for a local file, and else the URL. */
    final String shown;
    private final String url;
    private final String baseName;

    FileName(String[] names) {
        url = names[0];
        shown = names[1];
        baseName = names[2];
    }

    public String getURI() { return url; }
    public String getScheme() { return url.substring(0, url.indexOf(':')); }

    public String getPath() {
        return shown.replace(File.separatorChar, '/').replaceFirst("^.*!(?=/)|^\\w+://[^/]*|^[A-Za-z]:", "");
    }

    public String getBaseName() { return baseName; }
    public String toString() { return url; }

    public String getExtension() {
        int dot = baseName.lastIndexOf('.');
        return dot < 1 ? "" : baseName.substring(dot + 1);
    }
}
