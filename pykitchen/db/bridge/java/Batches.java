package bridge;

import java.sql.*;

/** Writes rows in JDBC batches, one for each run of the same statement. */
public final class Batches {

    private static final int MOST_ROWS = 50_000;

    private Batches() {}

    /**
     * Ends with the first batch in which a row is refused, and tells which the driver blames. Drivers differ in
     * whether they go on behind such a row. `chosen` has each row's statement, unless there is only one.
     */
    public static Outcome write(
        Gateway gateway, String[] statements, int[] chosen, Parameters parameters, int start, int stop
    ) throws SQLException {
        Outcome outcome = new Outcome(start);
        while (outcome.reached < stop) {
            int first = outcome.reached;
            int end = first + 1;
            while (end < stop && end - first < MOST_ROWS && (chosen == null || chosen[end] == chosen[first])) end++;
            PreparedStatement statement = gateway.prepared(statements[chosen == null ? 0 : chosen[first]]);
            if (!send(gateway, statement, parameters, end, outcome)) break;
        }
        return outcome;
    }

    /** A value that the driver will not bind ends the batch before its row. */
    private static boolean send(
        Gateway gateway, PreparedStatement statement, Parameters parameters, int end, Outcome outcome
    ) throws SQLException {
        int first = outcome.reached;
        try {
            SQLException unbound = gateway.refusal(false, () -> {
                for (; outcome.reached < end; outcome.reached++) {
                    parameters.bind(outcome.reached, statement);
                    statement.addBatch();
                }
            });
            Gateway.Work sending = () -> gateway.started(statement).executeBatch();
            SQLException error = outcome.reached > first ? gateway.refusal(false, sending) : null;
            if (error != null) blame(error, first, outcome);
            else if (unbound != null) outcome.refuse(outcome.reached++, unbound);
            return error == null && unbound == null;
        } finally {
            Gateway.ifPossible(statement::clearBatch);
        }
    }

    /** An error that names no row is thrown. */
    private static void blame(SQLException error, int first, Outcome outcome) throws SQLException {
        int[] counts = error instanceof BatchUpdateException ? ((BatchUpdateException) error).getUpdateCounts() : null;
        if (counts == null) throw error;
        SQLException reason = error;
        for (int at = 0; at < counts.length; at++) {
            if (counts[at] != Statement.EXECUTE_FAILED) continue;
            if (reason.getNextException() != null) reason = reason.getNextException();
            outcome.refuse(first + at, reason);
        }
        boolean blamesLast = counts.length > 0 && counts[counts.length - 1] == Statement.EXECUTE_FAILED;
        if (first + counts.length < outcome.reached) {
            outcome.reached = first + counts.length;
            if (!blamesLast) outcome.refuse(outcome.reached++, error);
        }
        if (outcome.refused().length == 0) throw error;
    }
}
