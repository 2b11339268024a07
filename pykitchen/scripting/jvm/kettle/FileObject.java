package kettle;

import java.io.*;
import java.util.*;

/** Stands in for the class of Commons VFS. */
public class FileObject implements Closeable {
    final Queue<Closeable> streams = new ArrayDeque<>();
    private final Wire wire;
    private final FileName name;

    FileObject(Wire wire, String name) throws FileSystemException {
        this.wire = wire;
        this.name = new FileName(ask("names", name));
    }

    public FileName getName() { return name; }
    public FileContent getContent() throws FileSystemException { return new FileContent(this); }
    public FileObject getParent() throws FileSystemException { return new FileObject(wire, ask("parent", this)[0]); }
    public boolean exists() throws FileSystemException { return getType() != FileType.IMAGINARY; }
    public boolean isFile() throws FileSystemException { return getType() == FileType.FILE; }
    public boolean isFolder() throws FileSystemException { return getType() == FileType.FOLDER; }
    public void createFolder() throws FileSystemException { ask("make folder", this); }
    public void moveTo(FileObject target) throws FileSystemException { ask("move", this, target); }
    public String toString() { return name.getURI(); }
    public boolean equals(Object other) { return other instanceof FileObject && toString().equals(other.toString()); }
    public int hashCode() { return toString().hashCode(); }

    public void refresh() throws FileSystemException {} // nothing is remembered

    /** Closes the streams that it has given. */
    public void close() throws FileSystemException {
        try {
            while (!streams.isEmpty()) streams.remove().close();
        } catch (IOException failure) {
            throw new FileSystemException(failure.getMessage());
        }
    }

    public FileType getType() throws FileSystemException {
        String[] status = ask("status", this);
        if (status.length == 0) return FileType.IMAGINARY;
        return Boolean.parseBoolean(status[0]) ? FileType.FOLDER : FileType.FILE;
    }

    public FileObject resolveFile(String path) throws FileSystemException {
        return new FileObject(wire, ask("child", this, path)[0]);
    }

    public FileObject getChild(String name) throws FileSystemException {
        FileObject child = resolveFile(name);
        return child.exists() ? child : null;
    }

    public FileObject[] getChildren() throws FileSystemException {
        String[] urls = ask("children", this);
        FileObject[] children = new FileObject[urls.length];
        for (int at = 0; at < urls.length; at++) children[at] = new FileObject(wire, urls[at]);
        return children;
    }

    public void createFile() throws FileSystemException {
        if (!exists()) ask("close", ask("open", this, "append")[0]);
    }

    /** A folder that is not empty stays. */
    public boolean delete() throws FileSystemException {
        if (!exists() || (isFolder() && ask("children", this).length > 0)) return false;
        ask("delete", this);
        return true;
    }

    String[] ask(Object... question) throws FileSystemException {
        try {
            return wire.ask(Wire.behind(question, "file"));
        } catch (Wire.Refused refusal) {
            throw new FileSystemException(refusal.getMessage());
        }
    }
}
