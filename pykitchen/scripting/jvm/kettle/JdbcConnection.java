package kettle;

import java.sql.*;
import pykitchen.RowReader;

/** A session of pykitchen's, with the methods of JDBC's `Connection` that need no driver. `login.py` answers. */
public final class JdbcConnection {

    private final Wire wire;
    private final String number;
    /** What the user gets: this, or else the driver's own connection beneath the session. */
    final Connection shown;
    private boolean autoCommit = true;
    private boolean isClosed;
    private int results;

    JdbcConnection(DatabaseMeta database) {
        this.wire = database.wire;
        String[] login = wire.ask("database", "connect", database.number);
        this.number = login[0];
        this.shown = login[1] == null ? JdbcFacade.of(Connection.class, this) : DriverConnections.take(login[1]);
    }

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

    int newResult() { return results++; }
    String[] ask(Object... question) { return Wire.nextLine(askWith(Wire.NOTHING, question)); }

    RowReader askWith(byte[] body, Object... question) {
        if (isClosed) throw new Wire.Refused("The connection is closed");
        return wire.askWith(body, Wire.behind(question, "database", number));
    }
}
