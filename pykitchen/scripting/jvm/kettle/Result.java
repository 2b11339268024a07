package kettle;

/** How many rows some statements have touched. */
public class Result {
    private final String[] counts;

    Result(String[] counts) { this.counts = counts; }

    public long getNrLinesOutput() { return Long.parseLong(counts[0]); }
    public long getNrLinesUpdated() { return Long.parseLong(counts[1]); }
    public long getNrLinesDeleted() { return Long.parseLong(counts[2]); }
    public long getNrLinesRead() { return Long.parseLong(counts[3]); }
    public long getNrErrors() { return 0; } // a failure is an exception
}
