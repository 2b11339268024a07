package bridge;

import java.sql.*;
import java.util.*;
import java.util.function.IntUnaryOperator;
import pykitchen.RowReader;

/** Rows of values for the markers of statements. */
public final class Parameters {

    /** A `Form`, perhaps with a zone behind `@`. */
    private static final class Binding {
        final Form form;
        final Calendar calendar;

        Binding(String text) {
            String[] parts = text.split("@");
            form = Form.valueOf(parts[0]);
            calendar = parts.length == 1 ? Zones.ofRun() : new GregorianCalendar(TimeZone.getTimeZone(parts[1]));
        }
    }

    private final byte[] data;
    /** Where each row begins, and where the last one ends. */
    private final int[] starts;
    private final Binding[] ofColumns;
    private final Map<String, Binding> ofCells = new HashMap<>();

    /** Without `bindings`, each value has its own in the cell before it. */
    public Parameters(byte[] data, int count, String[] bindings) {
        this.data = data;
        starts = new int[count + 1];
        int row = 0;
        for (int at = 0; at < data.length; at++) {
            if (data[at] == '\n') starts[++row] = at + 1;
        }
        ofColumns = bindings == null ? null : Arrays.stream(bindings).map(Binding::new).toArray(Binding[]::new);
    }

    int count() { return starts.length - 1; }

    void bind(int row, PreparedStatement statement) throws SQLException { bind(row, statement, number -> number + 1); }

    /** `places` gives the marker for each value, by its number from 0. */
    void bind(int row, PreparedStatement statement, IntUnaryOperator places) throws SQLException {
        RowReader cells = new RowReader(Arrays.copyOfRange(data, starts[row], starts[row + 1]));
        cells.nextRow();
        for (int number = 0; cells.hasCell(); number++) {
            Binding binding = ofColumns == null ? stated(cells) : ofColumns[number];
            binding.form.bind(statement, places.applyAsInt(number), cells, binding.calendar);
        }
    }

    /** Whether the row has no values, so that a `?` in its statement is no marker. */
    boolean isEmpty(int row) { return data[starts[row] + 1] == '\n'; }

    private Binding stated(RowReader cells) { return ofCells.computeIfAbsent(cells.readText(), Binding::new); }
}
