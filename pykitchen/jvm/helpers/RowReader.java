package pykitchen;

import java.math.*;
import java.nio.charset.StandardCharsets;
import java.sql.Timestamp;
import java.util.Base64;

/** Reads the rows of `columns.packed`. After `nextRow`, each cell is taken by `skipNull` or its type's method. */
public final class RowReader {

    private final byte[] data;
    /** At the tab before the next cell, or at the end of a row. */
    private int at = -1;

    public RowReader(byte[] data) { this.data = data; }

    /** Cells that have not been read are passed over. */
    public boolean nextRow() {
        while (at >= 0 && at < data.length && data[at] != '\n') at++;
        at += 2;
        return at < data.length;
    }

    public boolean hasCell() { return data[at] == '\t'; }

    /** Whether the next cell is null. If so it is passed over. */
    public boolean skipNull() {
        if (data[at + 1] != '\\' || data[at + 2] != 'N') return false;
        at += 3;
        return true;
    }

    /** An Integer, or a Date in milliseconds. */
    public long readLong() {
        boolean isNegative = data[++at] == '-';
        if (isNegative) at++;
        long value = 0;
        while (data[at] >= '0') value = value * 10 + (data[at++] - '0');
        return isNegative ? -value : value;
    }

    public double readDouble() {
        String cell = cell();
        return Double.parseDouble(cell.endsWith("inf") ? cell.replace("inf", "Infinity") : cell);
    }

    public boolean readBoolean() { return cell().equals("true"); }
    public BigDecimal readDecimal() { return new BigDecimal(cell()); }
    public byte[] readBytes() { return Base64.getDecoder().decode(cell()); }

    public Timestamp readTimestamp() {
        BigDecimal exact = readDecimal().movePointLeft(9);
        BigDecimal seconds = exact.setScale(0, RoundingMode.FLOOR);
        Timestamp timestamp = new Timestamp(seconds.longValue() * 1000);
        timestamp.setNanos(exact.subtract(seconds).movePointRight(9).intValue());
        return timestamp;
    }

    public String readText() {
        String cell = cell();
        if (cell.indexOf('\\') < 0) return cell;
        StringBuilder text = new StringBuilder();
        for (int place = 0; place < cell.length(); place++) {
            char letter = cell.charAt(place);
            text.append(letter == '\\' ? "\\\t\n\r".charAt("\\tnr".indexOf(cell.charAt(++place))) : letter);
        }
        return text.toString();
    }

    private String cell() {
        int start = ++at;
        while (data[at] != '\t' && data[at] != '\n') at++;
        return new String(data, start, at - start, StandardCharsets.UTF_8);
    }
}
