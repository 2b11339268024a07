package kettle;

import java.math.BigDecimal;
import java.sql.*;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.stream.IntStream;
import pykitchen.RowWriter;

/** JDBC's `Statement` and `PreparedStatement` on a session of pykitchen's. */
public final class JdbcStatement {

    private static final Object UNSET = new Object();

    private final JdbcConnection connection;
    private final String prepared;
    private final List<Object> values = new ArrayList<>();
    private final List<Object[]> batchedRows = new ArrayList<>();
    private final List<String> batchedStatements = new ArrayList<>();
    private JdbcResult result;
    private int updateCount = -1;
    private int maxRows;
    private boolean isClosed;

    JdbcStatement(JdbcConnection connection, String prepared) {
        this.connection = connection;
        this.prepared = prepared;
    }

    public void setNull(int at, int type) { setObject(at, null); }
    public void setString(int at, String value) { setObject(at, value); }
    public void setNString(int at, String value) { setObject(at, value); }
    public void setBoolean(int at, boolean value) { setObject(at, value); }
    public void setByte(int at, byte value) { setLong(at, value); }
    public void setShort(int at, short value) { setLong(at, value); }
    public void setInt(int at, int value) { setLong(at, value); }
    public void setLong(int at, long value) { setObject(at, value); }
    public void setFloat(int at, float value) { setDouble(at, Double.parseDouble(Float.toString(value))); }
    public void setDouble(int at, double value) { setObject(at, value); }
    public void setBigDecimal(int at, BigDecimal value) { setObject(at, value); }
    public void setBytes(int at, byte[] value) { setObject(at, value); }
    public void setDate(int at, Date value) { setObject(at, value); }
    public void setTime(int at, Time value) { setObject(at, value); }
    public void setTimestamp(int at, Timestamp value) { setObject(at, value); }
    public void clearParameters() { values.clear(); }

    public void setObject(int at, Object value) {
        while (values.size() < at) values.add(UNSET);
        values.set(at - 1, bindable(value));
    }

    public ResultSet executeQuery() throws KettleException { return executeQuery(prepared); }
    public int executeUpdate() throws KettleException { return executeUpdate(prepared); }
    public boolean execute() throws KettleException { return execute(prepared); }

    public ResultSet executeQuery(String sql) throws KettleException {
        forgetResult();
        result = new JdbcResult(connection, sql, packed(Collections.singletonList(row())), maxRows);
        return getResultSet();
    }

    public int executeUpdate(String sql) throws KettleException {
        forgetResult();
        updateCount = update(sql, Collections.singletonList(row()))[0];
        return updateCount;
    }

    public boolean execute(String sql) throws KettleException {
        if (Boolean.parseBoolean(connection.ask("is query", sql)[0])) executeQuery(sql);
        else executeUpdate(sql);
        return result != null;
    }

    public void addBatch() throws KettleException { batchedRows.add(row()); }
    public void addBatch(String sql) { batchedStatements.add(sql); }

    public void clearBatch() {
        batchedRows.clear();
        batchedStatements.clear();
    }

    /** Rows go to Python together, as long as their values have the same types. */
    public int[] executeBatch() throws KettleException {
        IntStream.Builder counts = IntStream.builder();
        try {
            for (String sql : batchedStatements) counts.add(executeUpdate(sql));
            for (List<Object[]> rows : alike(batchedRows)) Arrays.stream(update(prepared, rows)).forEach(counts);
        } finally {
            clearBatch();
        }
        return counts.build().toArray();
    }

    public ResultSet getResultSet() { return result == null ? null : JdbcFacade.of(ResultSet.class, result); }
    public int getUpdateCount() { return updateCount; }
    public Connection getConnection() { return connection.shown; }
    public void setMaxRows(int count) { maxRows = count; }
    public boolean isClosed() { return isClosed; }

    public void setFetchSize(int hint) {}

    public void setFetchDirection(int hint) {}

    public boolean getMoreResults() {
        forgetResult();
        return false;
    }

    public void close() {
        forgetResult();
        isClosed = true;
    }

    /** Rows of parameters that are `alike`, for a message. */
    static byte[] packed(List<Object[]> rows) throws KettleException {
        RowMeta layout = new RowMeta();
        for (int at = 0; at < rows.get(0).length; at++) {
            Object sample = null;
            for (int row = 0; sample == null && row < rows.size(); row++) sample = rows.get(row)[at];
            layout.addValueMeta(new ValueMeta("parameter " + (at + 1), JdbcValues.typeOf(sample)));
        }
        RowWriter writer = Cells.describing(layout);
        for (Object[] row : rows) {
            Cells.begin(writer, layout, row);
            writer.endRow();
        }
        return writer.take();
    }

    Object[] row() throws KettleException {
        if (values.contains(UNSET)) throw new KettleException(
            "Parameter " + (values.indexOf(UNSET) + 1) + " has no value"
        );
        return values.toArray();
    }

    /** A copy, since the caller may change it before the batch is sent. A date loses its time, as in JDBC. */
    private static Object bindable(Object value) {
        if (value instanceof Date) return Timestamp.valueOf(((Date) value).toLocalDate().atStartOfDay());
        if (value instanceof Time) return value.toString();
        if (value instanceof java.util.Date) return ((java.util.Date) value).clone();
        if (value instanceof byte[]) return ((byte[]) value).clone();
        return value instanceof Short || value instanceof Byte ? (Object) ((Number) value).longValue() : value;
    }

    private static List<List<Object[]>> alike(List<Object[]> rows) {
        List<List<Object[]>> runs = new ArrayList<>();
        Object[] samples = null;
        for (Object[] row : rows) {
            if (samples == null || !fits(row, samples)) {
                runs.add(new ArrayList<>());
                samples = row.clone();
            }
            for (int at = 0; at < row.length; at++) if (row[at] != null) samples[at] = row[at];
            runs.get(runs.size() - 1).add(row);
        }
        return runs;
    }

    private static boolean fits(Object[] row, Object[] samples) {
        if (row.length != samples.length) return false;
        for (int at = 0; at < row.length; at++) {
            if (row[at] != null && samples[at] != null && row[at].getClass() != samples[at].getClass()) return false;
        }
        return true;
    }

    private int[] update(String sql, List<Object[]> rows) throws KettleException {
        String[] counts = Wire.nextLine(connection.askWith(packed(rows), "update", sql));
        return Arrays.stream(counts).mapToInt(Integer::parseInt).toArray();
    }

    private void forgetResult() {
        if (result != null) result.close();
        result = null;
        updateCount = -1;
    }
}
