package kettle;

public class StepMeta {
    private final Run run;

    StepMeta(Run run) { this.run = run; }

    public String getName() { return run.stepName; }
    public int getCopies() { return run.copies; }
    public boolean isDoingErrorHandling() { return run.hasErrorHop; }
    public TransMeta getParentTransMeta() { return new Trans(); }
    public String toString() { return getName(); }
}
