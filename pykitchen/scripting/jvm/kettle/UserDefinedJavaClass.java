package kettle;

/** The running step: both the base of a user's class and its `parent`. */
public class UserDefinedJavaClass extends VariableSpace {

    public boolean first = true;

    UserDefinedJavaClass() { super(0); }
    public boolean initImpl(StepMetaInterface meta, StepDataInterface data) { return true; }

    public void disposeImpl(StepMetaInterface meta, StepDataInterface data) {}

    public void stopRunningImpl(StepMetaInterface meta, StepDataInterface data) throws KettleException {}

    public String getStepname() { return run.stepName; }
    public int getCopy() { return run.copy; }
    public Trans getTrans() { return new Trans(); }
    public TransMeta getTransMeta() { return new Trans(); }
    public UserDefinedJavaClass getStepMeta() { return this; }
    public String getName() { return run.stepName; }
    public boolean isDoingErrorHandling() { return run.hasErrorHop; }
    public long getLinesRead() { return run.read; }
    public long getLinesWritten() { return run.written; }
    public long getLinesRejected() { return run.rejected; }
    public long getErrors() { return run.errors; }
    public void setErrors(long count) { run.errors = count; }
    public boolean isStopped() { return run.stopped; }
    public void stopAll() { run.stopped = true; }
    public void setOutputDone() { run.flush(); }
    public boolean checkFeedback(long lines) { return lines > 0 && lines % 50000 == 0; }
    public void incrementLinesInput() { Wire.tell("count", "input"); }
    public void incrementLinesOutput() { Wire.tell("count", "output"); }
    public void incrementLinesUpdated() { Wire.tell("count", "updated"); }
    public RowMetaInterface getInputRowMeta() { return run.data.inputRowMeta; }
    public Object[] getRow() throws KettleException { return getRowFrom(run.main); }
    public RowSet findInputRowSet(String step) throws KettleStepException { return run.hop(step); }
    public RowSet findOutputRowSet(String step) throws KettleStepException { return run.hop(step); }

    public Object[] getRowFrom(RowSet hop) throws KettleStepException {
        Object[] row = hop.getRow();
        if (row != null) run.read++;
        return row;
    }

    public void putRow(RowMetaInterface layout, Object[] row) throws KettleStepException {
        putRowTo(layout, row, run.main);
    }

    public void putRowTo(RowMetaInterface layout, Object[] row, RowSet hop) throws KettleStepException {
        run.put("rows", hop.step, layout, row);
        run.written++;
    }

    public void putError(RowMetaInterface layout, Object[] row, long count, String message, String field, String code)
        throws KettleStepException {
        run.put("rejects", null, layout, row, message, field, code, count);
        run.rejected++;
    }
}
