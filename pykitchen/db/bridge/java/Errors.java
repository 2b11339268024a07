package bridge;

import java.sql.*;
import java.util.*;

/** What drivers' exceptions say. */
public final class Errors {

    private Errors() {}

    /** With those of its causes that say more. For a batch, the cause alone is what the server said. */
    public static String message(Throwable error) {
        SQLException next = error instanceof BatchUpdateException ? ((SQLException) error).getNextException() : null;
        StringBuilder text = new StringBuilder();
        Set<Throwable> seen = new HashSet<>();
        Throwable first = next == null ? error : next;
        for (Throwable cause = first; cause != null && seen.add(cause); cause = cause.getCause()) {
            boolean speaksForItself = cause instanceof SQLException && cause.getMessage() != null;
            String said = cause.getMessage() == null ? cause.toString() : cause.getMessage().trim();
            if (text.indexOf(said) >= 0) continue;
            text.append(text.length() == 0 ? "" : ": ").append(speaksForItself ? said : cause.toString());
        }
        return text.toString().replaceAll("\\s+", " ");
    }

    /** Its SQLSTATE begins with one of these classes. */
    static boolean isOf(Throwable error, String... classes) {
        String state = error instanceof SQLException ? ((SQLException) error).getSQLState() : null;
        return state != null && Arrays.stream(classes).anyMatch(state::startsWith);
    }
}
