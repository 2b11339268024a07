package kettle;

public class TransMeta extends VariableSpace {
    TransMeta() { super(1); }

    public String getName() { return ask("name", null); }
    public String getFilename() { return ask("filename", null); }
    public DatabaseMeta findDatabase(String name) { return DatabaseMeta.find(depth, name); }
}
