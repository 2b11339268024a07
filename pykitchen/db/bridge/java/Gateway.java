package bridge;

import java.sql.*;
import java.util.*;

/** A JDBC connection, with its prepared statements and savepoints. Only `cancel` may be called by a second thread. */
public final class Gateway {

    interface Work {
        void run() throws SQLException;
    }

    private static final int MOST_PREPARED = 32;

    public final Connection connection;
    final Calendar calendar = Zones.ofRun();
    private final LinkedHashMap<String, PreparedStatement> prepared = new LinkedHashMap<>(16, 0.75f, true);
    private final Deque<Savepoint> savepoints = new ArrayDeque<>();
    private boolean autocommit = true;
    private boolean errorsEndTransaction;
    private volatile Statement running;
    private volatile boolean isCancelled;

    Gateway(Connection connection) { this.connection = connection; }

    /** What a pool asks for. A blank catalog and a level of 0 leave them as they are. */
    public void configure(String catalog, int isolation, boolean readOnly) throws SQLException {
        if (!catalog.isEmpty()) connection.setCatalog(catalog);
        if (isolation > 0) connection.setTransactionIsolation(isolation);
        if (readOnly) connection.setReadOnly(true);
    }

    // Transactions

    /** For a database that undoes the whole transaction at an error, and has no savepoints to prevent that. */
    public void setErrorsEndTransaction(boolean ends) { errorsEndTransaction = ends; }

    public void setAutocommit(boolean wanted) throws SQLException {
        connection.setAutoCommit(wanted);
        autocommit = wanted;
    }

    boolean isAutocommit() { return autocommit; }

    public void commit() throws SQLException {
        if (!autocommit) connection.commit();
        savepoints.clear();
    }

    public void rollback() throws SQLException {
        savepoints.clear();
        if (!autocommit) connection.rollback();
    }

    /** HSQLDB 1.8 has no savepoints without a name. */
    public void mark() throws SQLException {
        savepoints.push(connection.setSavepoint("PYKITCHEN" + savepoints.size()));
    }

    public void undo() throws SQLException {
        if (savepoints.isEmpty()) throw new SQLException("The transaction has ended");
        connection.rollback(savepoints.peek());
    }

    /** Some databases cannot, and others have done so with `undo`. */
    public void release() {
        Savepoint latest = savepoints.poll();
        if (latest != null) ifPossible(() -> connection.releaseSavepoint(latest));
    }

    /**
     * Gives the error if the work is refused; if `guarded`, the transaction is then as it was before.
     * An error that is no row's fault is thrown.
     */
    SQLException refusal(boolean guarded, Work work) throws SQLException {
        if (guarded) mark();
        try {
            work.run();
            return null;
        } catch (SQLException error) {
            if (isCancelled || isLost(error)) throw error;
            try {
                if (guarded) undo();
            } catch (SQLException ended) {
                throw new SQLTransactionRollbackException(Errors.message(error), "40000");
            }
            return error;
        } finally {
            if (guarded) release();
        }
    }

    /** Whether the link broke, or the server undid the whole transaction. */
    public boolean isLost(Throwable error) {
        if (error instanceof Error || Errors.isOf(error, "08", "57P")) return true;
        try {
            return (!autocommit && (errorsEndTransaction || Errors.isOf(error, "40"))) || connection.isClosed();
        } catch (SQLException unreachable) {
            return true;
        }
    }

    // Statements

    /** It stays open for the next use of the same SQL. */
    PreparedStatement prepared(String sql) throws SQLException {
        PreparedStatement statement = prepared.get(sql);
        return statement != null ? statement : kept(sql, connection.prepareStatement(sql));
    }

    /** Fails if the driver cannot return the keys of this INSERT. */
    public void expectKeys(String sql) throws SQLException { preparedForKeys(sql); }

    PreparedStatement preparedForKeys(String sql) throws SQLException {
        PreparedStatement statement = prepared.get("keys " + sql);
        if (statement != null) return statement;
        return kept("keys " + sql, connection.prepareStatement(sql, Statement.RETURN_GENERATED_KEYS));
    }

    CallableStatement preparedCall(String sql) throws SQLException {
        PreparedStatement statement = prepared.get("call " + sql);
        return (CallableStatement) (statement != null ? statement : kept("call " + sql, connection.prepareCall(sql)));
    }

    private PreparedStatement kept(String key, PreparedStatement statement) {
        if (prepared.size() >= MOST_PREPARED) ifPossible(prepared.remove(prepared.keySet().iterator().next())::close);
        prepared.put(key, statement);
        return statement;
    }

    /** The statement is about to run. */
    <S extends Statement> S started(S statement) throws SQLException {
        running = statement;
        checkCancelled();
        return statement;
    }

    void checkCancelled() throws SQLException {
        if (isCancelled) throw new SQLException("Cancelled");
    }

    public void cancel() {
        isCancelled = true;
        Statement statement = running;
        if (statement != null) ifPossible(statement::cancel);
    }

    /** For another step that shares the connection. */
    public void resume() { isCancelled = false; }

    // Reuse

    /** Back to autocommit, for a pool's next user. */
    public void recycle() throws SQLException {
        closeStatements();
        if (!autocommit) setAutocommit(true);
    }

    public boolean isAlive(int seconds) throws SQLException {
        try {
            return connection.isValid(seconds);
        } catch (AbstractMethodError | SQLFeatureNotSupportedException tooOld) {
            return !connection.isClosed();
        }
    }

    /** Some drivers commit at the close, and some refuse to close in a transaction. */
    public void close() throws SQLException {
        closeStatements();
        ifPossible(this::rollback);
        connection.close();
    }

    /** `sql` may be blank. */
    public void closeAfter(String sql) throws SQLException {
        try (Connection open = connection; Statement statement = open.createStatement()) {
            if (!sql.isEmpty()) statement.execute(sql);
        }
    }

    private void closeStatements() {
        prepared.values().forEach(statement -> ifPossible(statement::close));
        prepared.clear();
    }

    /** For what not every driver can do, and no result depends on. */
    static void ifPossible(Work work) {
        try {
            work.run();
        } catch (SQLException | UnsupportedOperationException | AbstractMethodError unable) {
            // as if it had not been asked
        }
    }
}
