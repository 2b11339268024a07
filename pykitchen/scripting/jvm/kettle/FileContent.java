package kettle;

import java.io.*;

public class FileContent {
    static final int PIECE = 1 << 16;

    private final FileObject file;

    FileContent(FileObject file) { this.file = file; }

    public long getSize() throws FileSystemException { return status(1); }
    public long getLastModifiedTime() throws FileSystemException { return status(2); }
    public void close() throws FileSystemException { file.close(); }
    public OutputStream getOutputStream() throws FileSystemException { return getOutputStream(false); }

    public InputStream getInputStream() throws FileSystemException {
        String handle = file.ask("open", file, "read")[0];
        InputStream unbuffered = new InputStream() {
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : one[0] & 255;
            }

            public int read(byte[] target, int start, int length) throws IOException {
                byte[] piece = Wire.bytes(file.ask("read", handle, length)[0]);
                System.arraycopy(piece, 0, target, start, piece.length);
                return piece.length == 0 ? -1 : piece.length;
            }

            public void close() throws IOException { file.ask("close", handle); }
        };
        return noted(new BufferedInputStream(unbuffered, PIECE));
    }

    public OutputStream getOutputStream(boolean append) throws FileSystemException {
        String handle = file.ask("open", file, append ? "append" : "write")[0];
        OutputStream unbuffered = new OutputStream() {
            public void write(int one) throws IOException { write(new byte[] { (byte) one }, 0, 1); }

            public void write(byte[] source, int start, int length) throws IOException {
                file.ask("write", handle, Wire.hex(source, start, length));
            }

            public void close() throws IOException { file.ask("close", handle); }
        };
        return noted(new BufferedOutputStream(unbuffered, PIECE));
    }

    private <T extends Closeable> T noted(T stream) {
        file.streams.add(stream);
        return stream;
    }

    private long status(int part) throws FileSystemException {
        String[] status = file.ask("status", file);
        if (status.length == 0) throw new FileSystemException("There is no file " + file);
        return Long.parseLong(status[part]);
    }
}
