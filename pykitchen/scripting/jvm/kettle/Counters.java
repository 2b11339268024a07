package kettle;

import java.util.*;

/** The step's line counters. Python counts the rows that move, and is told what the class itself adds. */
final class Counters {

    enum Kind { input, output, read, written, updated, rejected, skipped }

    private final long[] totals = new long[Kind.values().length];
    private final long[] unreported = new long[totals.length];

    synchronized long get(Kind kind) { return totals[kind.ordinal()]; }
    synchronized void countRow(Kind kind) { totals[kind.ordinal()]++; }
    synchronized void set(Kind kind, long total) { add(kind, total - get(kind)); }

    synchronized long add(Kind kind, long change) {
        unreported[kind.ordinal()] += change;
        return totals[kind.ordinal()] += change;
    }

    /** No log shows the skipped lines. */
    synchronized void report(Wire wire) {
        for (Kind kind : Kind.values()) {
            long change = unreported[kind.ordinal()];
            if (change != 0 && kind != Kind.skipped) wire.send(Wire.NOTHING, "count", kind, change);
        }
        Arrays.fill(unreported, 0);
    }
}
