package kettle;

public class Trans extends TransMeta {
    Trans() {}

    public TransMeta getTransMeta() { return this; }
    public Job getParentJob() { return new Job(depth).getParentJob(); }
    public boolean isStopped() { return run.isStopped(); }
    public void stopAll() { run.stopped = true; }
}
