package kettle;

public class Job extends VariableSpace {
    Job(int depth) { super(depth); }

    public String getName() { return ask("name", null); }
    public String getJobname() { return getName(); }
    public Job getParentJob() { return "job".equals(ask("caller", null)) ? new Job(depth + 1) : null; }
}
