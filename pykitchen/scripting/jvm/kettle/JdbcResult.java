package kettle;

import java.math.*;
import java.nio.charset.StandardCharsets;
import java.sql.*;
import pykitchen.RowReader;

/** JDBC's `ResultSet`, forward only, on a session of pykitchen's. `JdbcFacade` turns labels into positions. */
public final class JdbcResult {

    private final JdbcConnection connection;
    private final int number;
    private RowMetaInterface layout;
    private RowReader batch;
    private boolean hasLastBatch;
    private Object[] row;
    private int rowNumber;
    private boolean wasNull;

    JdbcResult(JdbcConnection connection, String sql, byte[] parameters, int limit) {
        this.connection = connection;
        this.number = connection.newResult();
        take(connection.askWith(parameters, "query", number, sql, limit));
    }

    public boolean next() throws SQLException {
        if (isClosed()) throw new SQLException("The result set is closed");
        row = null;
        while (!batch.nextRow()) {
            if (hasLastBatch) return false;
            take(connection.askWith(Wire.NOTHING, "more", number));
        }
        row = Cells.row(layout, batch);
        rowNumber++;
        return true;
    }

    public int findColumn(String label) throws SQLException {
        if (layout.indexOfValue(label) < 0) throw new SQLException("The result has no column [" + label + "]");
        return layout.indexOfValue(label) + 1;
    }

    public ResultSetMetaData getMetaData() { return JdbcFacade.of(ResultSetMetaData.class, new JdbcColumns(layout)); }
    public int getRow() { return row == null ? 0 : rowNumber; }
    public boolean wasNull() { return wasNull; }
    public boolean isClosed() { return batch == null; }

    public void setFetchSize(int hint) {}

    public void setFetchDirection(int hint) {}

    public void close() {
        if (!hasLastBatch && !connection.isClosed()) connection.ask("drop", number);
        hasLastBatch = true;
        batch = null;
    }

    /** Of the class that a driver gives for the column's type. */
    public Object getObject(int at) throws SQLException {
        Object value = cell(at);
        if (value == null) return null;
        ValueMetaInterface field = layout.getValueMeta(at - 1);
        switch (JdbcValues.sqlTypeOf(field)) {
            case Types.DATE: return getDate(at);
            case Types.TIME: return getTime(at);
            case Types.TIMESTAMP: return getTimestamp(at);
            case Types.INTEGER:
                return (Long) value == ((Long) value).intValue() ? (Object) ((Long) value).intValue() : value;
            case Types.DECIMAL:
                BigDecimal exact = new BigDecimal(value.toString());
                return field.isNumber() && field.precision >= 0
                    ? exact.setScale(field.precision, RoundingMode.HALF_EVEN)
                    : exact;
            default: return value;
        }
    }

    public String getString(int at) throws SQLException {
        Object value = getObject(at);
        if (value instanceof byte[]) return new String((byte[]) value, StandardCharsets.UTF_8);
        if (value instanceof BigDecimal) return ((BigDecimal) value).toPlainString();
        if (value instanceof Timestamp) return value.toString().replaceFirst("\\.0$", "");
        return value == null ? null : value.toString();
    }

    public BigDecimal getBigDecimal(int at) throws SQLException {
        Object value = getObject(at);
        if (value instanceof Boolean) return (Boolean) value ? BigDecimal.ONE : BigDecimal.ZERO;
        try {
            return value == null ? null : new BigDecimal(value.toString().trim());
        } catch (NumberFormatException misfit) {
            throw misfit(at, "a number");
        }
    }

    public long getLong(int at) throws SQLException {
        Object value = cell(at);
        if (value == null) return 0;
        if (value instanceof Long) return (Long) value;
        BigInteger whole = getBigDecimal(at).toBigInteger();
        if (whole.bitLength() >= Long.SIZE) throw misfit(at, "a long");
        return whole.longValue();
    }

    public int getInt(int at) throws SQLException {
        long value = getLong(at);
        if (value != (int) value) throw misfit(at, "an int");
        return (int) value;
    }

    public short getShort(int at) throws SQLException {
        long value = getLong(at);
        if (value != (short) value) throw misfit(at, "a short");
        return (short) value;
    }

    public double getDouble(int at) throws SQLException {
        Object value = cell(at);
        if (value == null) return 0;
        return (value instanceof Number ? (Number) value : getBigDecimal(at)).doubleValue();
    }

    public float getFloat(int at) throws SQLException { return (float) getDouble(at); }
    public String getNString(int at) throws SQLException { return getString(at); }

    public boolean getBoolean(int at) throws SQLException {
        Object value = cell(at);
        return value instanceof String ? ((String) value).trim().matches("(?i)y|yes|t|true|on|1") : getDouble(at) != 0;
    }

    public byte[] getBytes(int at) throws SQLException {
        Object value = cell(at);
        return value == null || value instanceof byte[]
            ? (byte[]) value
            : getString(at).getBytes(StandardCharsets.UTF_8);
    }

    public Timestamp getTimestamp(int at) throws SQLException {
        Object value = cell(at);
        if (value == null || value instanceof java.util.Date) return Cells.timestamp((java.util.Date) value);
        String text = value.toString().trim().replace('T', ' ');
        try {
            return Timestamp.valueOf(text.contains(" ") ? text : text + " 00:00:00");
        } catch (IllegalArgumentException misfit) {
            throw misfit(at, "a date");
        }
    }

    public Date getDate(int at) throws SQLException {
        Timestamp value = getTimestamp(at);
        return value == null ? null : Date.valueOf(value.toLocalDateTime().toLocalDate());
    }

    public Time getTime(int at) throws SQLException {
        Timestamp value = getTimestamp(at);
        return value == null ? null : Time.valueOf(value.toLocalDateTime().toLocalTime());
    }

    private Object cell(int at) throws SQLException {
        if (row == null) throw new SQLException("The result set is not at a row: call next()");
        if (at < 1 || at > layout.size()) throw new SQLException("The result has no column " + at);
        wasNull = row[at - 1] == null;
        return row[at - 1];
    }

    private SQLException misfit(int at, String wanted) {
        return new SQLException(
            "[" + row[at - 1] + "] in the column [" + layout.getValueMeta(at - 1).name + "] is not " + wanted
        );
    }

    private void take(RowReader answer) {
        hasLastBatch = Boolean.parseBoolean(Wire.nextLine(answer)[0]);
        layout = Cells.layout(answer);
        batch = answer;
    }
}
