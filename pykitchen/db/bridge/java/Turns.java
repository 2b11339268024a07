package bridge;

import java.sql.*;
import java.util.Arrays;
import pykitchen.RowWriter;

/**
 * Runs a statement for each of some rows, in their order, up to the first that is refused or until the answers are
 * many. Each answer begins with the number of its row.
 */
public final class Turns {

    private interface Turn {
        void take(int row, RowWriter answers) throws SQLException;
    }

    private static final int MOST_CHARACTERS = 8 << 20;

    private final Gateway gateway;
    private final Parameters parameters;
    private final int start;
    private final int stop;
    private final boolean guarded;

    /** If `guarded`, each statement has a savepoint. */
    public Turns(Gateway gateway, Parameters parameters, int start, int stop, boolean guarded) {
        this.gateway = gateway;
        this.parameters = parameters;
        this.start = start;
        this.stop = stop;
        this.guarded = guarded;
    }

    /** Answers with the rows that each has touched. `chosen` has each row's statement, unless there is only one. */
    public Outcome execute(String[] statements, int[] chosen) throws SQLException {
        return each((row, answers) -> {
            int touched = touchedBy(statements[chosen == null ? 0 : chosen[row]], row);
            begin(answers, row);
            answers.addLong(Math.max(touched, 0));
            answers.endRow();
        });
    }

    /** Answers with the generated keys. A driver that gives whole rows is asked for the `column`. */
    public Outcome insert(String sql, String column) throws SQLException {
        return each((row, answers) -> {
            PreparedStatement statement = gateway.started(gateway.preparedForKeys(sql));
            parameters.bind(row, statement);
            statement.executeUpdate();
            begin(answers, row);
            try (ResultSet keys = statement.getGeneratedKeys()) {
                if (keys == null || !keys.next()) answers.addNull();
                else copyKey(keys, column, answers);
            }
            answers.endRow();
        });
    }

    /** Answers with the rows of each result, or with `limit` of them. */
    public Outcome ask(String sql, String names, int limit, boolean tellsLimit) throws SQLException {
        Form[][] forms = new Form[1][];
        return each((row, answers) -> {
            PreparedStatement statement = gateway.started(gateway.prepared(sql));
            if (tellsLimit && row == start) Gateway.ifPossible(() -> statement.setMaxRows(limit));
            parameters.bind(row, statement);
            try (ResultSet result = statement.executeQuery()) {
                if (forms[0] == null) forms[0] = Reading.formsFor(result, names);
                for (long taken = 0; (limit == 0 || taken < limit) && result.next(); taken++) {
                    begin(answers, row);
                    Reading.copyRow(result, forms[0], answers, gateway.calendar);
                }
            }
        });
    }

    /**
     * Likewise for a query of each row's own. An answer's second cell describes its columns, unless they are those of
     * the answer before. A result of another width has one answer, which holds only nulls.
     */
    public Outcome askEach(String[] queries, String names, int limit, boolean tellsLimit) throws SQLException {
        byte[][] latest = new byte[1][];
        return each((row, answers) -> {
            try (Statement statement = gateway.connection.createStatement()) {
                if (tellsLimit && limit > 0) Gateway.ifPossible(() -> statement.setMaxRows(limit));
                ResultSet result = gateway.started(statement).executeQuery(queries[row]);
                byte[] description = Metadata.columnsOf(result.getMetaData());
                int width = Form.listed(names).length;
                Form[] forms = result.getMetaData().getColumnCount() == width ? Reading.formsFor(result, names) : null;
                for (long taken = 0; (limit == 0 || taken < limit) && result.next(); taken++) {
                    begin(answers, row);
                    answers.addBytes(Arrays.equals(description, latest[0]) ? null : description);
                    latest[0] = description;
                    if (forms == null) {
                        for (int at = 0; at < width; at++) answers.addNull();
                        answers.endRow();
                        break;
                    }
                    Reading.copyRow(result, forms, answers, gateway.calendar);
                }
            }
        });
    }

    /** Answers with the values that a procedure returns at the markers `returned`. */
    public Outcome call(String sql, int[] given, int[] returned, String names) throws SQLException {
        Form[] forms = Form.listed(names);
        return each((row, answers) -> {
            CallableStatement call = gateway.started(gateway.preparedCall(sql));
            for (int at = 0; at < returned.length; at++) forms[at].register(call, returned[at]);
            parameters.bind(row, call, number -> given[number]);
            boolean hasResult = call.execute();
            begin(answers, row);
            for (int at = 0; at < returned.length; at++) forms[at].copy(call, returned[at], answers, gateway.calendar);
            while (hasResult || call.getUpdateCount() > -1) hasResult = call.getMoreResults(); // may hold an error
            answers.endRow();
        });
    }

    private Outcome each(Turn turn) throws SQLException {
        Outcome outcome = new Outcome(start);
        while (outcome.reached < stop && outcome.answers.characters() < MOST_CHARACTERS) {
            int row = outcome.reached++;
            SQLException error = gateway.refusal(guarded, () -> turn.take(row, outcome.answers));
            if (error != null) {
                outcome.refuse(row, error);
                break;
            }
        }
        return outcome;
    }

    private int touchedBy(String sql, int row) throws SQLException {
        if (parameters.isEmpty(row)) {
            try (Statement statement = gateway.connection.createStatement()) {
                gateway.started(statement).execute(sql);
                return statement.getUpdateCount();
            }
        }
        PreparedStatement statement = gateway.started(gateway.prepared(sql));
        parameters.bind(row, statement);
        if (!statement.execute()) return statement.getUpdateCount();
        statement.getResultSet().close();
        return 0;
    }

    private static void begin(RowWriter answers, int row) {
        answers.beginRow();
        answers.addLong(row);
    }

    /** A date gives its milliseconds, as in Kettle. */
    private void copyKey(ResultSet keys, String column, RowWriter answers) throws SQLException {
        ResultSetMetaData columns = keys.getMetaData();
        int place = placeOf(column, columns);
        int type = columns == null ? Types.BIGINT : columns.getColumnType(place);
        Form form = type == Types.DATE || type == Types.TIMESTAMP ? Form.DATE : Form.INTEGER;
        form.copy(keys, place, answers, gateway.calendar);
    }

    private static int placeOf(String column, ResultSetMetaData keys) throws SQLException {
        for (int place = 2; keys != null && place <= keys.getColumnCount(); place++) {
            if (keys.getColumnName(place).equalsIgnoreCase(column)) return place;
        }
        return 1;
    }
}
