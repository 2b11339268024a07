package kettle;

import java.io.*;
import java.lang.reflect.InvocationTargetException;
import java.util.*;

/** One run of the step. A JVM serves one run after another. */
class Run {

    private static final long LONGEST_HOLD = 1000;
    static Run current;

    final String className, stepName;
    final int copy, level, batchRows;
    final boolean clears, hasErrorHop;
    /** For "parameter", "info" and "target": the value of each tag. */
    final Map<String, Map<String, String>> tagged = new HashMap<>();
    final RowMetaInterface added;
    final UserDefinedJavaClassData data = new UserDefinedJavaClassData();
    final RowSet main = new RowSet(null);
    final Map<String, RowSet> hops = new HashMap<>();
    /** Answers about the step's own variables, until one is set. */
    final Map<List<String>, String> answers = new HashMap<>();
    long read, written, rejected, errors;
    boolean stopped;

    /** The rows that wait to be sent, by the head of their message. */
    private final Map<List<Object>, StringBuilder> held = new LinkedHashMap<>();
    private int heldRows;
    private long due;

    private Run(List<String[]> lines) {
        String[] about = lines.get(0);
        className = about[0];
        stepName = about[1];
        copy = Integer.parseInt(about[2]);
        level = Integer.parseInt(about[3]);
        batchRows = Integer.parseInt(about[4]);
        clears = Boolean.parseBoolean(about[5]);
        hasErrorHop = Boolean.parseBoolean(about[6]);
        int width = Integer.parseInt(about[7]);
        added = Cells.layout(lines.subList(1, 1 + width));
        for (String[] cells : lines.subList(1 + width, lines.size())) {
            if (cells[0].equals("property")) System.setProperty(cells[1], cells[2]);
            else tags(cells[0]).put(cells[1], cells[2]);
        }
        data.inputRowMeta = new RowMeta();
        data.outputRowMeta = added.clone();
    }

    public static void main(String[] unused) throws IOException {
        Wire.open();
        System.setOut(console("Basic"));
        System.setErr(console("Error"));
        for (;;) {
            current = new Run(Wire.receive());
            try {
                current.execute();
                Wire.tell("done", current.errors, current.stopped);
            } catch (Throwable thrown) {
                current.flush();
                Wire.tell(
                    "failed",
                    explained(thrown instanceof InvocationTargetException ? thrown.getCause() : thrown)
                );
            }
        }
    }

    private void execute() throws Exception {
        TransformClassBase step = (TransformClassBase) Class.forName(className).getConstructor().newInstance();
        try {
            if (!step.init(step.meta, data)) throw new KettleException("init() returned false");
            Wire.ask("ready");
            data.inputRowMeta = main.getRowMeta();
            data.outputRowMeta = clears ? new RowMeta() : data.inputRowMeta.clone();
            data.outputRowMeta.addRowMeta(added.clone());
            while (!stopped && step.processRow(step.meta, data));
            if (written == 0) lines("rows", null, data.outputRowMeta);
        } finally {
            step.dispose(step.meta, data);
        }
        flush();
    }

    Map<String, String> tags(String kind) { return tagged.computeIfAbsent(kind, key -> new LinkedHashMap<>()); }
    RowSet hop(String step) { return hops.computeIfAbsent(step, RowSet::new); }

    synchronized void put(String kind, String target, RowMetaInterface layout, Object[] row, Object... more)
        throws KettleStepException {
        Object[] cells = new Object[layout.size() + more.length];
        for (int at = 0; at < layout.size() && at < row.length; at++) cells[at] = Cells.cell(
            layout.getValueMeta(at),
            row[at]
        );
        System.arraycopy(more, 0, cells, layout.size(), more.length);
        Wire.line(lines(kind, target, layout), cells);
        if (++heldRows >= batchRows || System.currentTimeMillis() > due) flush();
    }

    synchronized void flush() {
        for (StringBuilder message : held.values()) Wire.send(message);
        held.clear();
        heldRows = 0;
    }

    private StringBuilder lines(String kind, String target, RowMetaInterface layout) {
        if (held.isEmpty()) due = System.currentTimeMillis() + LONGEST_HOLD;
        return held.computeIfAbsent(Arrays.asList(kind, target, layout.size()), key ->
            Cells.describe(Wire.line(new StringBuilder(), key.toArray()), layout)
        );
    }

    /** With the first line of the user's own classes. */
    private static String explained(Throwable thrown) {
        String text =
            thrown instanceof KettleException && thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
        if (thrown.getCause() != null && !text.contains(thrown.getCause().toString())) text += ": " + thrown.getCause();
        for (StackTraceElement place : thrown.getStackTrace()) {
            if (!place.getClassName().contains(".")) return (
                text + " (line " + place.getLineNumber() + " of the class " + place.getClassName() + ")"
            );
        }
        return text;
    }

    private static PrintStream console(String level) throws IOException {
        return new PrintStream(
            new ByteArrayOutputStream() {
                public void flush() throws IOException {
                    if (size() > 0) Wire.tell("print", level, toString("UTF-8"));
                    reset();
                }
            },
            true,
            "UTF-8"
        );
    }
}
