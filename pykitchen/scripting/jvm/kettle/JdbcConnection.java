package kettle;

import java.sql.*;
import pykitchen.RowReader;

/** A session of pykitchen's, with the methods of JDBC's `Connection` that need no driver. `databases.py` answers. */
public final class JdbcConnection {

    private final Wire wire;
    private final String number;
    private final Connection shown = JdbcFacade.of(Connection.class, this);
    private boolean autoCommit = true;
    private boolean isClosed;
    private int results;

    JdbcConnection(Wire wire, String name) {
        this.wire = wire;
        this.number = wire.ask("database", "connect", name)[0];
    }

    /** For scripts. */
    public static Connection open(String name) { return new JdbcConnection(Wire.ofThread(), name).forUser(); }

    public Statement createStatement() { return JdbcFacade.of(Statement.class, new JdbcStatement(this, null)); }
    public Statement createStatement(int type, int concurrency) { return createStatement(); }
    public PreparedStatement prepareStatement(String sql, int type, int concurrency) { return prepareStatement(sql); }

    public PreparedStatement prepareStatement(String sql) {
        return JdbcFacade.of(PreparedStatement.class, new JdbcStatement(this, sql));
    }

    public boolean getAutoCommit() { return autoCommit; }
    public void commit() { ask("commit"); }
    public void rollback() { ask("rollback"); }
    public boolean isClosed() { return isClosed || wire.channel.isClosed(); }
    public boolean isValid(int seconds) { return !isClosed(); }

    public void setAutoCommit(boolean isOn) {
        ask("autocommit", isOn);
        autoCommit = isOn;
    }

    public void close() {
        if (!isClosed()) wire.ask("database", "disconnect", number);
        isClosed = true;
    }

    /** The driver's own connection, if the session has one. */
    Connection forUser() {
        Connection drivers = DriverConnections.take(ask("driver's connection")[0]);
        return drivers == null ? shown : drivers;
    }

    Connection shown() { return shown; }
    int newResult() { return results++; }
    String[] ask(Object... question) { return Wire.nextLine(askWith(Wire.NOTHING, question)); }

    RowReader askWith(byte[] body, Object... question) {
        if (isClosed) throw new Wire.Refused("The connection is closed");
        return wire.askWith(body, Wire.behind(question, "database", number));
    }
}
