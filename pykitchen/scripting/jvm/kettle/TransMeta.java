package kettle;

public class TransMeta extends VariableSpace {
    TransMeta() { super(1); }

    public String getName() { return ask("name", null); }
}
