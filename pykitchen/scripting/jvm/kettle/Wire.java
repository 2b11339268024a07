package kettle;

import java.util.*;
import pykitchen.*;

/** Messages to and from Python. `wire.py` describes their form, and `host.py` answers the questions. */
final class Wire {

    /** Python could not do what was asked. */
    static final class Refused extends RuntimeException {

        Refused(String message) { super(message); }
    }

    static final byte[] NOTHING = {};
    private static final InheritableThreadLocal<Wire> OF_THREAD = new InheritableThreadLocal<>();

    final Channel channel;

    Wire(Channel channel) { this.channel = channel; }
    static Wire ofThread() { return OF_THREAD.get(); }

    /** For this thread and those that it starts. */
    void adopt() { OF_THREAD.set(this); }
    void send(byte[] body, Object... head) { channel.send(joined(line(head), body)); }
    void tell(Object... news) { send(NOTHING, behind(news, "tell")); }

    /** Sends, and gives Python's next message. */
    synchronized RowReader exchange(byte[] body, Object... head) {
        send(body, head);
        return receive();
    }

    RowReader receive() {
        RowReader message = new RowReader(channel.receive());
        String failure = nextLine(message)[0];
        if (failure != null) throw new Refused(failure);
        return message;
    }

    RowReader askWith(byte[] body, Object... question) { return exchange(body, behind(question, "ask")); }
    String[] ask(Object... question) { return nextLine(askWith(NOTHING, question)); }

    /** Null at the end of the message. */
    static String[] nextLine(RowReader message) {
        if (!message.nextRow()) return null;
        List<String> cells = new ArrayList<>();
        while (message.hasCell()) cells.add(message.skipNull() ? null : message.readText());
        return cells.toArray(new String[0]);
    }

    static byte[] line(Object... cells) {
        RowWriter writer = new RowWriter();
        addLine(writer, cells);
        return writer.take();
    }

    static void addLine(RowWriter writer, Object... cells) {
        writer.beginRow();
        for (Object cell : cells) writer.addText(cell == null ? null : cell.toString());
        writer.endRow();
    }

    static Object[] behind(Object[] cells, Object... first) {
        Object[] all = Arrays.copyOf(first, first.length + cells.length);
        System.arraycopy(cells, 0, all, first.length, cells.length);
        return all;
    }

    static String hex(byte[] bytes, int start, int length) {
        StringBuilder digits = new StringBuilder();
        for (int at = start; at < start + length; at++) {
            digits.append(Character.forDigit((bytes[at] >> 4) & 15, 16)).append(Character.forDigit(bytes[at] & 15, 16));
        }
        return digits.toString();
    }

    static byte[] bytes(String hex) {
        byte[] bytes = new byte[hex.length() / 2];
        for (int at = 0; at < bytes.length; at++) {
            bytes[at] = (byte) (16 * Character.digit(hex.charAt(2 * at), 16) +
                Character.digit(hex.charAt(2 * at + 1), 16));
        }
        return bytes;
    }

    private static byte[] joined(byte[] head, byte[] body) {
        byte[] all = Arrays.copyOf(head, head.length + body.length);
        System.arraycopy(body, 0, all, head.length, body.length);
        return all;
    }
}
