package kettle;

import java.io.File;
import java.lang.reflect.InvocationTargetException;
import java.net.*;
import java.util.*;
import pykitchen.*;

/** One run of the step. `steps/scripts/java_class.py` is the other side. */
public class Run implements Runnable {

    private static final long LONGEST_HOLD = 1000;
    private static final int MOST_HELD_CHARACTERS = 16 << 20;
    private static final InheritableThreadLocal<Run> OF_THREAD = new InheritableThreadLocal<>();

    final Wire wire;
    String stepName;
    int copy, copies, level;
    boolean clears, hasErrorHop;
    final UserDefinedJavaClassData data = new UserDefinedJavaClassData();
    final RowSet main = new RowSet(this, null);
    final Counters counters = new Counters();
    /** Answers about the step's own variables, until one is set. */
    final Map<List<String>, String> answers = Collections.synchronizedMap(new HashMap<>());
    volatile long errors;
    volatile boolean stopped;

    private final ClassLoader loader;
    private String className;
    private int batchRows;
    private RowMetaInterface added;
    /** For "parameter", "info" and "target": the value of each tag. */
    private final Map<String, Map<String, String>> tagged = new HashMap<>();
    private final Map<String, RowSet> hops = new HashMap<>();
    /** The rows that wait to be sent, by their kind, target and width. */
    private final Map<List<Object>, RowWriter> held = new LinkedHashMap<>();
    private int heldRows;
    private long due;
    private boolean hasWritten;

    public Run(ClassLoader loader, Channel channel) {
        this.loader = loader;
        this.wire = new Wire(channel);
    }

    /** For the user's compiled classes. Their static fields live as long as it does. */
    public static ClassLoader loaderFor(String folder) throws MalformedURLException {
        return new URLClassLoader(new URL[] { new File(folder).toURI().toURL() }, Run.class.getClassLoader());
    }

    static Run ofThread() { return OF_THREAD.get(); }

    public void run() {
        OF_THREAD.set(this);
        wire.adopt();
        try {
            learn(wire.receive());
            execute();
            end("done", errors, stopped);
        } catch (Throwable thrown) {
            end("failed", explained(thrown instanceof InvocationTargetException ? thrown.getCause() : thrown));
        }
    }

    private void learn(RowReader introduction) {
        String[] about = Wire.nextLine(introduction);
        className = about[0];
        stepName = about[1];
        copy = Integer.parseInt(about[2]);
        copies = Integer.parseInt(about[3]);
        level = Integer.parseInt(about[4]);
        batchRows = Integer.parseInt(about[5]);
        clears = Boolean.parseBoolean(about[6]);
        hasErrorHop = Boolean.parseBoolean(about[7]);
        added = Cells.layout(introduction);
        for (String[] cells; (cells = Wire.nextLine(introduction)) != null;) {
            if (cells[0].equals("property")) System.setProperty(cells[1], cells[2]);
            else tags(cells[0]).put(cells[1], cells[2]);
        }
        data.inputRowMeta = new RowMeta();
        data.outputRowMeta = added.clone();
    }

    private void execute() throws Exception {
        TransformClassBase step = (TransformClassBase) loader.loadClass(className).getConstructor().newInstance();
        wire.channel.onAbandon(() -> tellToStop(step));
        try {
            if (!step.init(step.meta, data)) throw new KettleException("init() returned false");
            wire.exchange(Wire.NOTHING, "ready");
            data.inputRowMeta = main.getRowMeta();
            data.outputRowMeta = clears ? new RowMeta() : data.inputRowMeta.clone();
            data.outputRowMeta.addRowMeta(added.clone());
            while (!isStopped() && step.processRow(step.meta, data));
            if (!hasWritten) writer("rows", null, data.outputRowMeta);
        } finally {
            wire.channel.onAbandon(null);
            step.dispose(step.meta, data);
        }
    }

    private void tellToStop(TransformClassBase step) {
        try {
            step.stopRunning(step.meta, data);
        } catch (KettleException failure) {
            System.err.println(explained(failure));
        }
    }

    private void end(Object... message) {
        flush();
        wire.send(Wire.NOTHING, message);
    }

    boolean isStopped() { return stopped || wire.channel.isClosed(); }
    Map<String, String> tags(String kind) { return tagged.computeIfAbsent(kind, key -> new LinkedHashMap<>()); }
    RowSet hop(String step) { return hops.computeIfAbsent(step, name -> new RowSet(this, name)); }

    synchronized void put(String kind, String target, RowMetaInterface layout, Object[] row, String... more)
        throws KettleStepException {
        if (wire.channel.isClosed()) return;
        RowWriter writer = writer(kind, target, layout);
        Cells.begin(writer, layout, row);
        for (String cell : more) writer.addText(cell);
        writer.endRow();
        hasWritten |= kind.equals("rows");
        boolean isFull = ++heldRows >= batchRows || writer.characters() > MOST_HELD_CHARACTERS;
        if (isFull || System.currentTimeMillis() > due) flush();
    }

    synchronized void flush() {
        held.forEach((key, writer) -> wire.send(writer.take(), key.get(0), key.get(1)));
        held.clear();
        heldRows = 0;
        counters.report(wire);
    }

    private RowWriter writer(String kind, String target, RowMetaInterface layout) {
        if (held.isEmpty()) due = System.currentTimeMillis() + LONGEST_HOLD;
        return held.computeIfAbsent(Arrays.asList(kind, target, layout.size()), key -> Cells.describing(layout));
    }

    /** With the first line of the user's own classes. */
    private static String explained(Throwable thrown) {
        boolean speaksForItself = thrown instanceof KettleException || thrown instanceof Surroundings.Exit;
        String text = speaksForItself && thrown.getMessage() != null ? thrown.getMessage() : thrown.toString();
        Throwable cause = thrown.getCause();
        if (cause != null && !text.contains(String.valueOf(cause.getMessage()))) text += ": " + cause;
        if (thrown instanceof OutOfMemoryError) text += ". Give Java more with -Xmx in PENTAHO_DI_JAVA_OPTIONS";
        for (StackTraceElement place : thrown.getStackTrace()) {
            if (!place.getClassName().contains(".")) {
                return text + " (line " + place.getLineNumber() + " of the class " + place.getClassName() + ")";
            }
        }
        return text;
    }
}
