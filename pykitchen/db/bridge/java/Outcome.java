package bridge;

import java.sql.SQLException;
import java.util.*;
import pykitchen.RowWriter;

/** What the statements for some rows gave, and which of them were refused. */
public final class Outcome {

    final RowWriter answers = new RowWriter();
    private final List<Integer> refused = new ArrayList<>();
    private final List<String> reasons = new ArrayList<>();
    int reached;

    Outcome(int start) { reached = start; }

    void refuse(int row, SQLException error) {
        refused.add(row);
        reasons.add(Errors.message(error));
    }

    public byte[] answers() { return answers.take(); }
    public int[] refused() { return refused.stream().mapToInt(Integer::intValue).toArray(); }
    public String reason(int number) { return reasons.get(number); }

    /** The first row that has not been dealt with. */
    public int reached() { return reached; }
}
