package kettle;

public class ValueMetaBinary extends ValueMeta {
    public ValueMetaBinary(String name) { this(name, -1, -1); }
    public ValueMetaBinary(String name, int length, int precision) { super(name, TYPE_BINARY, length, precision); }
}
