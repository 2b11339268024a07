package kettle;

import java.sql.*;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.StringJoiner;

/** A login to one of the file's connections. Its methods also take the statements and results of a JDBC driver. */
public class Database implements AutoCloseable {

    private interface Work<T> {
        T get() throws SQLException, KettleException;
    }

    private interface Action {
        void run() throws SQLException, KettleException;
    }

    private final DatabaseMeta meta;
    private JdbcConnection connection;
    private int commitSize;
    private int queryLimit;
    private int uncommittedRows;
    private PreparedStatement insert;
    /** The result that was opened or read last, and its layout. */
    private ResultSet result;
    private RowMetaInterface layout;

    public Database(DatabaseMeta meta) { this.meta = meta; }
    public Database(Object parent, DatabaseMeta meta) { this(meta); }
    public DatabaseMeta getDatabaseMeta() { return meta; }
    public String environmentSubstitute(String text) { return meta.environmentSubstitute(text); }

    public void shareVariablesWith(Object space) {} // it has the step's

    // The login and its transaction

    public void connect() throws KettleDatabaseException {
        if (meta == null) throw new KettleDatabaseException("No database connection is chosen");
        if (connection == null || connection.isClosed()) connection = get(() -> new JdbcConnection(meta));
    }

    /** What a commit size has left over is committed. Unlike in Kettle, a failure of that is not passed over. */
    public void disconnect() {
        if (connection == null || connection.isClosed()) return;
        try {
            if (!isAutoCommit() && !connection.shown.isClosed()) commit();
        } catch (SQLException | KettleDatabaseException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        } finally {
            connection.close();
        }
    }

    public void close() { disconnect(); }
    public Connection getConnection() { return connection == null ? null : connection.shown; }

    public DatabaseMetaData getDatabaseMetaData() throws KettleDatabaseException {
        return get(() -> open().shown.getMetaData());
    }

    public boolean isAutoCommit() { return commitSize <= 0; }

    public void setAutoCommit(boolean isOn) throws KettleDatabaseException {
        run(() -> open().shown.setAutoCommit(isOn));
    }

    public void commit() throws KettleDatabaseException { if (isInTransaction()) run(connection.shown::commit); }
    public void commit(boolean force) throws KettleDatabaseException { commit(); }
    public void rollback() throws KettleDatabaseException { if (isInTransaction()) run(connection.shown::rollback); }
    public void rollback(boolean force) throws KettleDatabaseException { rollback(); }

    public void setCommit(int size) {
        commitSize = size;
        try {
            if (connection != null) setAutoCommit(isAutoCommit());
        } catch (KettleDatabaseException failure) {
            throw new IllegalStateException(failure.getMessage(), failure);
        }
    }

    // Statements

    public Result execStatement(String sql) throws KettleDatabaseException { return script(sql, true, null, null); }
    public Result execStatements(String sql) throws KettleDatabaseException { return script(sql, false, null, null); }

    public Result execStatement(String sql, RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        return script(sql, true, fields, row);
    }

    public Result execStatements(String sql, RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        return script(sql, false, fields, row);
    }

    public void truncateTable(String table) throws KettleDatabaseException { truncateTable(null, table); }

    public void truncateTable(String schema, String table) throws KettleDatabaseException {
        run(() -> open().ask("truncate", environmentSubstitute(schema), environmentSubstitute(table)));
    }

    public Long getNextSequenceValue(String sequence, String field) throws KettleDatabaseException {
        return getNextSequenceValue(null, sequence, field);
    }

    public Long getNextSequenceValue(String schema, String sequence, String field) throws KettleDatabaseException {
        return get(() -> Long.valueOf(open().ask("next value", schema, sequence)[0]));
    }

    public PreparedStatement prepareSQL(String sql) throws KettleDatabaseException {
        return get(() -> open().prepareStatement(sql));
    }

    public void closePreparedStatement(PreparedStatement statement) throws KettleDatabaseException {
        if (statement != null) run(statement::close);
    }

    public void setValue(PreparedStatement statement, ValueMetaInterface field, Object value, int at)
        throws KettleDatabaseException {
        run(() -> JdbcValues.bind(statement, at, field, value, meta.supportsBooleanDataType()));
    }

    public void setValues(RowMetaInterface fields, Object[] row, PreparedStatement statement)
        throws KettleDatabaseException {
        for (int at = 0; fields != null && at < fields.size(); at++) setValue(
            statement,
            fields.getValueMeta(at),
            row[at],
            at + 1
        );
    }

    public void setValues(RowMetaAndData row, PreparedStatement statement) throws KettleDatabaseException {
        setValues(row.getRowMeta(), row.getData(), statement);
    }

    // Inserts. Each row is sent at once, also where a batch is asked for.

    public String getInsertStatement(String table, RowMetaInterface fields) {
        return getInsertStatement(null, table, fields);
    }

    public String getInsertStatement(String schema, String table, RowMetaInterface fields) {
        StringJoiner columns = new StringJoiner(", ");
        for (String name : fields.getFieldNames()) columns.add(meta.quoteField(name));
        String markers = String.join(", ", Collections.nCopies(fields.size(), "?"));
        return (
            "INSERT INTO " +
            meta.getQuotedSchemaTableCombination(schema, table) +
            " (" +
            columns +
            ") VALUES (" +
            markers +
            ")"
        );
    }

    public void prepareInsert(RowMetaInterface fields, String table) throws KettleDatabaseException {
        prepareInsert(fields, null, table);
    }

    public void prepareInsert(RowMetaInterface fields, String schema, String table) throws KettleDatabaseException {
        insert = prepareSQL(getInsertStatement(schema, table, fields));
    }

    public PreparedStatement getPrepStatementInsert() { return insert; }

    public void setValuesInsert(RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        setValues(fields, row, insert);
    }

    public void closeInsert() throws KettleDatabaseException { closePreparedStatement(insert); }
    public void insertRow() throws KettleDatabaseException { insertRow(insert); }
    public void insertRow(boolean batch) throws KettleDatabaseException { insertRow(insert); }
    public void insertRow(PreparedStatement statement) throws KettleDatabaseException { insertRow(statement, false); }

    public boolean insertRow(PreparedStatement statement, boolean batch) throws KettleDatabaseException {
        return insertRow(statement, batch, true);
    }

    /** Whether it has committed. */
    public boolean insertRow(PreparedStatement statement, boolean batch, boolean mayCommit)
        throws KettleDatabaseException {
        run(statement::executeUpdate);
        uncommittedRows++;
        if (!mayCommit || isAutoCommit() || uncommittedRows % commitSize != 0) return false;
        commit();
        uncommittedRows = 0;
        return true;
    }

    public void insertRow(String table, RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        insertRow(null, table, fields, row);
    }

    public void insertRow(String schema, String table, RowMetaInterface fields, Object[] row)
        throws KettleDatabaseException {
        prepareInsert(fields, schema, table);
        setValuesInsert(fields, row);
        insertRow();
        closeInsert();
    }

    public void emptyAndCommit(PreparedStatement statement, boolean batch) throws KettleDatabaseException {
        if (statement != null && !isAutoCommit()) executeAndClearBatch(statement);
        if (!isAutoCommit()) commit();
        closePreparedStatement(statement);
    }

    public void executeAndClearBatch(PreparedStatement statement) throws KettleDatabaseException {
        run(statement::executeBatch);
    }

    public void insertFinished(boolean batch) throws KettleDatabaseException { emptyAndCommit(insert, batch); }

    public void insertFinished(PreparedStatement statement, boolean batch) throws KettleDatabaseException {
        emptyAndCommit(statement, batch);
    }

    // Queries

    public void setQueryLimit(int rows) { queryLimit = rows; }
    public ResultSet openQuery(String sql) throws KettleDatabaseException { return openQuery(sql, null, null); }

    public ResultSet openQuery(String sql, RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        return openQuery(prepareSQL(sql), fields, row);
    }

    public ResultSet openQuery(PreparedStatement statement, RowMetaInterface fields, Object[] row)
        throws KettleDatabaseException {
        setValues(fields, row, statement);
        return get(() -> {
            if (queryLimit > 0) statement.setMaxRows(queryLimit);
            return described(statement.executeQuery());
        });
    }

    public void closeQuery(ResultSet rows) throws KettleDatabaseException { if (rows != null) run(rows::close); }
    public RowMetaInterface getReturnRowMeta() { return layout; }

    public RowMeta getMetaFromRow(Object[] unused, ResultSetMetaData columns)
        throws SQLException, KettleDatabaseException {
        return JdbcValues.layout(columns);
    }

    /** Null at the end. */
    public Object[] getRow(ResultSet rows) throws KettleDatabaseException {
        return get(() -> {
            if (!described(rows).next()) return null;
            Object[] row = RowDataUtil.allocateRowData(layout.size());
            for (int at = 0; at < layout.size(); at++) row[at] = JdbcValues.read(rows, at + 1, layout.getValueMeta(at));
            return row;
        });
    }

    public RowMetaAndData getOneRow(String sql) throws KettleDatabaseException { return getOneRow(sql, null, null); }

    public RowMetaAndData getOneRow(String sql, RowMetaInterface fields, Object[] row) throws KettleDatabaseException {
        List<Object[]> rows = rowsOf(openQuery(sql, fields, row), 1);
        return new RowMetaAndData(layout, rows.isEmpty() ? null : rows.get(0));
    }

    public List<Object[]> getRows(String sql, int limit) throws KettleDatabaseException {
        return rowsOf(openQuery(sql), limit);
    }

    public Object[] getLookup(PreparedStatement statement) throws KettleDatabaseException {
        return getLookup(statement, false);
    }

    public Object[] getLookup(PreparedStatement statement, boolean mustBeAlone) throws KettleDatabaseException {
        List<Object[]> rows = rowsOf(get(statement::executeQuery), 2);
        if (mustBeAlone && rows.size() > 1) throw new KettleDatabaseException("The lookup has found more than one row");
        return rows.isEmpty() ? null : rows.get(0);
    }

    public RowMetaInterface getTableFields(String table) throws KettleDatabaseException {
        return getQueryFields("SELECT * FROM " + table + " WHERE 1 = 0", false);
    }

    public RowMetaInterface getQueryFields(String sql, boolean hasParameters) throws KettleDatabaseException {
        return get(() -> {
            try (Statement statement = open().createStatement()) {
                statement.setMaxRows(1);
                return JdbcValues.layout(statement.executeQuery(sql).getMetaData());
            }
        });
    }

    public boolean checkTableExists(String schema, String table) throws KettleDatabaseException {
        return get(() ->
            Boolean.parseBoolean(
                open().ask("has table", environmentSubstitute(schema), environmentSubstitute(table))[0]
            )
        );
    }

    public boolean checkTableExists(String table) throws KettleDatabaseException {
        return checkTableExists(null, table);
    }

    private List<Object[]> rowsOf(ResultSet found, int limit) throws KettleDatabaseException {
        List<Object[]> rows = new ArrayList<>();
        for (Object[] row; (limit <= 0 || rows.size() < limit) && (row = getRow(found)) != null; ) rows.add(row);
        closeQuery(found);
        return rows;
    }

    private ResultSet described(ResultSet rows) throws SQLException {
        if (rows != result) layout = JdbcValues.layout(rows.getMetaData());
        result = rows;
        return rows;
    }

    private Result script(String sql, boolean isSingle, RowMetaInterface fields, Object[] row)
        throws KettleDatabaseException {
        PreparedStatement bound = prepareSQL(sql);
        setValues(fields, row, bound);
        return get(() -> {
            byte[] parameters = JdbcStatement.packed(
                Collections.singletonList(JdbcFacade.behind(bound, JdbcStatement.class).row())
            );
            return new Result(Wire.nextLine(open().askWith(parameters, "script", sql, isSingle)));
        });
    }

    private boolean isInTransaction() throws KettleDatabaseException {
        return get(() -> !open().shown.getAutoCommit());
    }

    private JdbcConnection open() throws KettleDatabaseException {
        if (connection == null) throw new KettleDatabaseException(
            "The database is not connected: call connect() first"
        );
        return connection;
    }

    private static void run(Action action) throws KettleDatabaseException {
        get(() -> {
            action.run();
            return null;
        });
    }

    private static <T> T get(Work<T> work) throws KettleDatabaseException {
        try {
            return work.get();
        } catch (SQLException | KettleException | Wire.Refused failure) {
            throw new KettleDatabaseException(failure.getMessage(), failure);
        }
    }
}
