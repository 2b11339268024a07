package kettle;

import java.util.*;

/** What the user's main class extends. */
public abstract class TransformClassBase extends UserDefinedJavaClass {

    public enum Fields {
        In,
        Out,
        Info,
    }

    protected final UserDefinedJavaClass parent = new UserDefinedJavaClass();
    protected final StepMetaInterface meta = new StepMetaInterface() {};
    protected final UserDefinedJavaClassData data = run.data;
    private final Map<Fields, Map<String, FieldHelper>> helpers = new EnumMap<>(Fields.class);

    public abstract boolean processRow(StepMetaInterface meta, StepDataInterface data) throws KettleException;

    public boolean init(StepMetaInterface meta, StepDataInterface data) { return true; }

    public void dispose(StepMetaInterface meta, StepDataInterface data) {}

    public void stopRunning(StepMetaInterface meta, StepDataInterface data) throws KettleException {}

    public String getParameter(String tag) { return environmentSubstitute(run.tags("parameter").get(tag)); }
    public RowSet findInfoRowSet(String tag) throws KettleException { return tagged("info", tag); }
    public RowSet findTargetRowSet(String tag) throws KettleException { return tagged("target", tag); }

    public Object[] createOutputRow(Object[] row, int size) {
        return RowDataUtil.createResizedCopy(run.clears ? null : row, size);
    }

    public FieldHelper get(Fields side, String name) throws KettleStepException {
        Map<String, FieldHelper> known = helpers.computeIfAbsent(side, key -> new HashMap<>());
        try {
            if (!known.containsKey(name)) known.put(name, new FieldHelper(layout(side), name));
        } catch (IllegalArgumentException missing) {
            throw new KettleStepException(missing.getMessage());
        }
        return known.get(name);
    }

    private RowMetaInterface layout(Fields side) {
        if (side != Fields.Info) return side == Fields.In ? data.inputRowMeta : data.outputRowMeta;
        return run
            .tags("info")
            .values()
            .stream()
            .findFirst()
            .map(step -> run.hop(step).getRowMeta())
            .orElse(new RowMeta());
    }

    private RowSet tagged(String kind, String tag) throws KettleException {
        if (!run.tags(kind).containsKey(tag)) throw new KettleException(
            "No " + kind + " step has the tag [" + tag + "]"
        );
        return run.hop(run.tags(kind).get(tag));
    }
}
