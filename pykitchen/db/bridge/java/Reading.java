package bridge;

import java.sql.*;
import java.util.Calendar;
import pykitchen.RowWriter;

/** The results of a query for each row of its parameters, one after another, handed over in parts. */
public final class Reading {

    private static final int FETCH_BYTES = 4 << 20;
    private static final int MOST_FETCHED = 1000;

    private final Gateway gateway;
    private final String sql;
    private final Parameters parameters;
    private final int limit;
    private final RowWriter rows = new RowWriter();
    private Statement statement;
    private ResultSet result;
    private int asked;
    private long taken;
    private boolean hasOwnTransaction;
    private SQLException waiting;

    /** Of each result, only `limit` rows are read, unless that is 0. */
    public Reading(Gateway gateway, String sql, Parameters parameters, int limit) {
        this.gateway = gateway;
        this.sql = sql;
        this.parameters = parameters;
        this.limit = limit;
    }

    /**
     * Runs the first query, and describes its columns. Some drivers hold the whole result unless they are given a
     * `fetchSize`, and are `inTransaction`.
     */
    public byte[] open(boolean tellsLimit, int fetchSize, boolean inTransaction) throws SQLException {
        if (inTransaction && gateway.isAutocommit()) {
            gateway.setAutocommit(false);
            hasOwnTransaction = true;
        }
        Connection connection = gateway.connection;
        statement = parameters.isEmpty(0) ? connection.createStatement() : connection.prepareStatement(sql);
        if (tellsLimit && limit > 0) Gateway.ifPossible(() -> statement.setMaxRows(limit));
        if (fetchSize != 0) Gateway.ifPossible(() -> statement.setFetchSize(fetchSize));
        ask();
        if (fetchSize == 0) Gateway.ifPossible(this::fetchMoreAtOnce);
        return Metadata.columnsOf(result.getMetaData());
    }

    /** Rows up to either bound. Those before an error are given first. */
    public byte[] read(String names, int mostRows, int mostCharacters) throws SQLException {
        if (waiting != null) throw waiting;
        Form[] forms = formsFor(result, names);
        try {
            while (rows.rows() < mostRows && rows.characters() < mostCharacters && advance()) {
                rows.beginRow();
                copyRow(result, forms, rows, gateway.calendar);
            }
        } catch (SQLException error) {
            if (rows.rows() == 0) throw error;
            waiting = error;
        }
        return rows.take();
    }

    public boolean isOver() { return result == null && waiting == null; }

    /** Passes over the rest, and gives the number of its rows. */
    public long count() throws SQLException {
        long count = 0;
        while (advance()) count++;
        return count;
    }

    /** The return to autocommit ends the transaction. */
    public void close() throws SQLException {
        try {
            if (statement != null) statement.close();
        } finally {
            if (hasOwnTransaction) gateway.setAutocommit(true);
        }
    }

    private void ask() throws SQLException {
        gateway.started(statement);
        if (parameters.isEmpty(asked)) {
            result = statement.executeQuery(sql);
        } else {
            parameters.bind(asked, (PreparedStatement) statement);
            result = ((PreparedStatement) statement).executeQuery();
        }
        asked++;
        taken = 0;
    }

    private boolean advance() throws SQLException {
        while (result != null) {
            gateway.checkCancelled();
            if ((limit == 0 || taken++ < limit) && result.next()) return true;
            result.close();
            result = null;
            if (asked < parameters.count()) ask();
        }
        return false;
    }

    /** Oracle's driver fetches ten rows to a round trip. Drivers set memory aside by the columns' declared widths. */
    private void fetchMoreAtOnce() throws SQLException {
        int usual = result.getFetchSize();
        if (usual <= 1 || usual >= MOST_FETCHED) return;
        ResultSetMetaData columns = result.getMetaData();
        long width = 1;
        for (int place = 1; place <= columns.getColumnCount(); place++) {
            width += 2L * Math.max(columns.getColumnDisplaySize(place), 22);
        }
        long fitting = Math.min(FETCH_BYTES / width, MOST_FETCHED);
        if (fitting > usual) result.setFetchSize((int) fitting);
    }

    /** Only a column that is one is read as a `BLOB`. */
    static Form[] formsFor(ResultSet result, String names) throws SQLException {
        Form[] forms = Form.listed(names);
        for (int at = 0; at < forms.length && result != null; at++) {
            if (forms[at] == Form.BLOB && result.getMetaData().getColumnType(at + 1) != Types.BLOB) {
                forms[at] = Form.BINARY;
            }
        }
        return forms;
    }

    static void copyRow(ResultSet result, Form[] forms, RowWriter row, Calendar calendar) throws SQLException {
        for (int at = 0; at < forms.length; at++) forms[at].copy(result, at + 1, row, calendar);
        row.endRow();
    }
}
