package kettle;

import pykitchen.RowReader;

/** A hop into or out of the step. Without a step's name it stands for all the main ones. */
public class RowSet {
    final String step;
    private final Run run;
    private RowMetaInterface layout;
    /** Of the batch that is being read. */
    private RowMetaInterface sent;
    private RowReader reader;
    private boolean hasRow;
    private boolean ended;

    RowSet(Run run, String step) {
        this.run = run;
        this.step = step;
    }

    public String getName() { return step; }
    public String getOriginStepName() { return step; }
    public String getDestinationStepName() { return step; }
    public boolean isDone() { return !fill(); }

    public synchronized Object[] getRow() {
        if (!fill()) return null;
        Object[] row = Cells.row(sent, reader);
        hasRow = reader.nextRow();
        return row;
    }

    public RowMetaInterface getRowMeta() {
        if (layout == null) fill();
        return layout == null ? new RowMeta() : layout;
    }

    private synchronized boolean fill() {
        while (!hasRow && !ended) {
            run.flush();
            reader = run.wire.exchange(Wire.NOTHING, "read", step);
            sent = Cells.layout(reader);
            ended = sent == null;
            if (layout == null && !ended) layout = sent.clone();
            hasRow = !ended && reader.nextRow();
        }
        return hasRow;
    }
}
