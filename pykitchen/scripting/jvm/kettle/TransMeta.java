package kettle;

public class TransMeta extends VariableSpace {
    TransMeta() { super(1); }

    public String getName() { return ask("name", null); }
    public String getFilename() { return ask("filename", null); }

    public DatabaseMeta findDatabase(String name) {
        String[] about = name == null ? new String[0] : run.wire.ask("database", "find", name);
        return about.length == 0 ? null : new DatabaseMeta(run.wire, about);
    }
}
