package kettle;

import java.io.*;

/** Files by Kettle's names and URLs. `files.py` is the other side. */
public class KettleVFS {

    public static FileObject getFileObject(String name) throws KettleFileException {
        try {
            return new FileObject(Wire.ofThread(), name);
        } catch (FileSystemException failure) {
            throw new KettleFileException(failure.getMessage(), failure);
        }
    }

    public static boolean fileExists(String name) throws KettleFileException {
        try {
            return getFileObject(name).exists();
        } catch (FileSystemException failure) {
            throw new KettleFileException(failure.getMessage(), failure);
        }
    }

    public static InputStream getInputStream(String name) throws KettleFileException {
        try {
            return getInputStream(getFileObject(name));
        } catch (FileSystemException failure) {
            throw new KettleFileException(failure.getMessage(), failure);
        }
    }

    public static OutputStream getOutputStream(String name, boolean append) throws KettleFileException {
        try {
            return getOutputStream(getFileObject(name), append);
        } catch (IOException failure) {
            throw new KettleFileException(failure.getMessage(), failure);
        }
    }

    public static String getTextFileContent(String name, String charset) throws KettleFileException {
        try (InputStream stream = getInputStream(name)) {
            ByteArrayOutputStream content = new ByteArrayOutputStream();
            byte[] piece = new byte[FileContent.PIECE];
            for (int length; (length = stream.read(piece)) > 0; ) content.write(piece, 0, length);
            return content.toString(charset);
        } catch (IOException failure) {
            throw new KettleFileException(failure.getMessage(), failure);
        }
    }

    public static InputStream getInputStream(FileObject file) throws FileSystemException {
        return file.getContent().getInputStream();
    }

    public static OutputStream getOutputStream(FileObject file, boolean append) throws IOException {
        if (!file.getParent().exists()) throw new IOException("The folder " + file.getParent() + " does not exist");
        return file.getContent().getOutputStream(append);
    }

    public static String getFilename(FileObject file) { return file.getName().shown; }

    // As in Kettle, the variables are not put into the name. The class may be any that has some.

    public static FileObject getFileObject(String name, Object space) throws KettleFileException {
        return getFileObject(name);
    }

    public static boolean fileExists(String name, Object space) throws KettleFileException { return fileExists(name); }

    public static InputStream getInputStream(String name, Object space) throws KettleFileException {
        return getInputStream(name);
    }

    public static OutputStream getOutputStream(String name, Object space, boolean append) throws KettleFileException {
        return getOutputStream(name, append);
    }

    public static String getTextFileContent(String name, Object space, String charset) throws KettleFileException {
        return getTextFileContent(name, charset);
    }
}
