package pykitchen;

import java.math.*;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.util.Base64;

/** Gathers rows for `columns.unpacked`. Each row is `beginRow`, a cell for each field, and `endRow`. */
public final class RowWriter {

    private final StringBuilder text = new StringBuilder();
    private int rows;
    private int whole;

    /** Drops a row that was begun and not ended. */
    public void beginRow() {
        text.setLength(whole);
        text.append('-');
    }

    public void endRow() {
        text.append('\n');
        whole = text.length();
        rows++;
    }

    public int rows() { return rows; }
    public int characters() { return whole; }

    /** The rows that have been ended. The writer is then empty. */
    public byte[] take() {
        byte[] data = text.substring(0, whole).getBytes(StandardCharsets.UTF_8);
        text.setLength(0);
        whole = 0;
        rows = 0;
        return data;
    }

    public void addNull() { text.append("\t\\N"); }

    /** An Integer, or a Date in milliseconds. */
    public void addLong(long value) { text.append('\t').append(value); }
    public void addDouble(double value) { text.append('\t').append(value); }
    public void addBoolean(boolean value) { text.append('\t').append(value); }
    public void addDecimal(BigDecimal value) { addText(value == null ? null : value.toPlainString()); }
    public void addBytes(byte[] value) { addText(value == null ? null : Base64.getEncoder().encodeToString(value)); }

    public void addTimestamp(Timestamp value) {
        if (value == null) {
            addNull();
            return;
        }
        long seconds = Math.floorDiv(value.getTime(), 1000L);
        if (Math.abs(seconds) < Long.MAX_VALUE / 1_000_000_000L) addLong(seconds * 1_000_000_000L + value.getNanos());
        else addDecimal(BigDecimal.valueOf(seconds, -9).add(BigDecimal.valueOf(value.getNanos())));
    }

    public void addText(String value) {
        if (value == null) {
            addNull();
            return;
        }
        text.append('\t');
        if (isPlain(value)) text.append(value);
        else text.append(value.replace("\\", "\\\\").replace("\t", "\\t").replace("\n", "\\n").replace("\r", "\\r"));
    }

    private static boolean isPlain(String value) {
        for (int at = 0; at < value.length(); at++) {
            char letter = value.charAt(at);
            if (letter <= '\r' || letter == '\\') return false;
        }
        return true;
    }
}
