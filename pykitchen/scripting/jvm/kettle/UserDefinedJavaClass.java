package kettle;

import static kettle.Counters.Kind.*;

import java.util.*;

/** The running step: both the base of a user's class and its `parent`. */
public class UserDefinedJavaClass extends VariableSpace {

    public boolean first = true;

    UserDefinedJavaClass() { super(0); }
    public boolean initImpl(StepMetaInterface meta, StepDataInterface data) { return true; }

    public void disposeImpl(StepMetaInterface meta, StepDataInterface data) {}

    public void stopRunningImpl(StepMetaInterface meta, StepDataInterface data) throws KettleException {}

    public String getStepname() { return run.stepName; }
    public int getCopy() { return run.copy; }
    public int getUniqueStepNrAcrossSlaves() { return run.copy; }
    public int getUniqueStepCountAcrossSlaves() { return run.copies; }
    public Trans getTrans() { return new Trans(); }
    public TransMeta getTransMeta() { return new Trans(); }
    public StepMeta getStepMeta() { return new StepMeta(run); }
    public long getErrors() { return run.errors; }
    public void setErrors(long count) { run.errors = count; }
    public boolean isStopped() { return run.isStopped(); }
    public void stopAll() { run.stopped = true; }
    public void setOutputDone() { run.flush(); }
    public boolean checkFeedback(long lines) { return lines > 0 && lines % 50000 == 0; }

    public void addResultFile(ResultFile file) {
        run.wire.send(Wire.NOTHING, "result file", file.getFile(), file.getTypeCode(), file.getComment());
    }

    public long getLinesInput() { return run.counters.get(input); }
    public void setLinesInput(long count) { run.counters.set(input, count); }
    public long incrementLinesInput() { return run.counters.add(input, 1); }
    public long getLinesOutput() { return run.counters.get(output); }
    public void setLinesOutput(long count) { run.counters.set(output, count); }
    public long incrementLinesOutput() { return run.counters.add(output, 1); }
    public long getLinesRead() { return run.counters.get(read); }
    public void setLinesRead(long count) { run.counters.set(read, count); }
    public long incrementLinesRead() { return run.counters.add(read, 1); }
    public long getLinesWritten() { return run.counters.get(written); }
    public void setLinesWritten(long count) { run.counters.set(written, count); }
    public long incrementLinesWritten() { return run.counters.add(written, 1); }
    public long getLinesUpdated() { return run.counters.get(updated); }
    public void setLinesUpdated(long count) { run.counters.set(updated, count); }
    public long incrementLinesUpdated() { return run.counters.add(updated, 1); }
    public long getLinesRejected() { return run.counters.get(rejected); }
    public void setLinesRejected(long count) { run.counters.set(rejected, count); }
    public long incrementLinesRejected() { return run.counters.add(rejected, 1); }
    public long getLinesSkipped() { return run.counters.get(skipped); }
    public void setLinesSkipped(long count) { run.counters.set(skipped, count); }
    public long incrementLinesSkipped() { return run.counters.add(skipped, 1); }
    public long decrementLinesRead() { return run.counters.add(read, -1); }
    public long decrementLinesWritten() { return run.counters.add(written, -1); }

    public RowMetaInterface getInputRowMeta() { return run.data.inputRowMeta; }
    public Object[] getRow() throws KettleException { return getRowFrom(run.main); }
    public RowSet findInputRowSet(String step) throws KettleStepException { return run.hop(step); }
    public RowSet findOutputRowSet(String step) throws KettleStepException { return run.hop(step); }

    public Object[] getRowFrom(RowSet hop) throws KettleStepException {
        Object[] row = hop.getRow();
        if (row != null) run.counters.countRow(read);
        return row;
    }

    public void putRow(RowMetaInterface layout, Object[] row) throws KettleStepException {
        putRowTo(layout, row, run.main);
    }

    public void putRowTo(RowMetaInterface layout, Object[] row, RowSet hop) throws KettleStepException {
        run.put("rows", hop.step, layout, row);
        run.counters.countRow(written);
    }

    public void putError(RowMetaInterface layout, Object[] row, long count, String message, String field, String code)
        throws KettleStepException {
        run.put("rejects", null, layout, row, message, field, code, String.valueOf(count));
        run.counters.countRow(rejected);
    }
}
