package kettle;

import java.util.*;

/** A hop into or out of the step. Without a step's name it stands for all the main ones. */
public class RowSet {
    final String step;
    private RowMetaInterface layout;
    private final Queue<Object[]> waiting = new ArrayDeque<>();
    private boolean ended;

    RowSet(String step) { this.step = step; }

    public String getName() { return step; }
    public String getOriginStepName() { return step; }
    public String getDestinationStepName() { return step; }
    public boolean isDone() { return !fill(); }
    public Object[] getRow() { return fill() ? waiting.remove() : null; }

    public RowMetaInterface getRowMeta() {
        if (layout == null) fill();
        return layout == null ? new RowMeta() : layout;
    }

    private boolean fill() {
        while (waiting.isEmpty() && !ended) {
            Run.current.flush();
            List<String[]> lines = Wire.ask("read", step);
            ended = lines.get(0)[0] == null;
            if (ended) break;
            int width = Integer.parseInt(lines.get(0)[0]);
            RowMetaInterface sent = Cells.layout(lines.subList(1, 1 + width));
            if (layout == null) layout = sent;
            for (String[] cells : lines.subList(1 + width, lines.size())) waiting.add(Cells.row(sent, cells));
        }
        return !waiting.isEmpty();
    }
}
