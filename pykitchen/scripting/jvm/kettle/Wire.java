package kettle;

import java.io.*;
import java.nio.charset.StandardCharsets;
import java.util.*;
import java.util.concurrent.*;

/** Messages to and from Python. `wire.py` describes their form. */
class Wire {

    private static final DataOutputStream OUT = new DataOutputStream(
        new BufferedOutputStream(new FileOutputStream(FileDescriptor.out))
    );
    private static final BlockingQueue<byte[]> RECEIVED = new LinkedBlockingQueue<>();

    /** The JVM ends with its input, even if a class never returns. */
    static void open() throws IOException {
        OUT.writeBytes("\npykitchen\n");
        DataInputStream in = new DataInputStream(System.in);
        System.setIn(new ByteArrayInputStream(new byte[0]));
        new Thread(() -> {
            try {
                for (;;) {
                    byte[] message = new byte[in.readInt()];
                    in.readFully(message);
                    RECEIVED.add(message);
                }
            } catch (IOException ended) {
                Runtime.getRuntime().halt(0);
            }
        }).start();
    }

    static synchronized void send(CharSequence lines) {
        try {
            byte[] message = lines.toString().getBytes(StandardCharsets.UTF_8);
            OUT.writeInt(message.length);
            OUT.write(message);
            OUT.flush();
        } catch (IOException ended) {
            Runtime.getRuntime().halt(0);
        }
    }

    static void tell(Object... cells) { send(line(new StringBuilder(), cells)); }

    static synchronized List<String[]> ask(Object... cells) {
        tell(cells);
        return receive();
    }

    static List<String[]> receive() {
        List<String[]> lines = new ArrayList<>();
        try {
            for (String line : new String(RECEIVED.take(), StandardCharsets.UTF_8).split("\n")) {
                String[] cells = line.substring(line.indexOf('\t') + 1).split("\t", -1);
                for (int at = 0; at < cells.length; at++) cells[at] = unescaped(cells[at]);
                lines.add(cells);
            }
        } catch (InterruptedException interrupted) {
            throw new IllegalStateException(interrupted);
        }
        return lines;
    }

    static StringBuilder line(StringBuilder text, Object... cells) {
        text.append('-');
        for (Object cell : cells) {
            String plain = String.valueOf(cell);
            text.append('\t');
            if (cell == null) text.append("\\N");
            else for (int at = 0; at < plain.length(); at++) {
                int special = "\\\t\n\r".indexOf(plain.charAt(at));
                if (special < 0) text.append(plain.charAt(at));
                else text.append('\\').append("\\tnr".charAt(special));
            }
        }
        return text.append('\n');
    }

    private static String unescaped(String cell) {
        if (cell.indexOf('\\') < 0) return cell;
        if (cell.equals("\\N")) return null;
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < cell.length(); at++) {
            text.append(
                cell.charAt(at) == '\\' ? "\\\t\n\r".charAt("\\tnr".indexOf(cell.charAt(++at))) : cell.charAt(at)
            );
        }
        return text.toString();
    }
}
