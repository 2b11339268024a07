package kettle;

public class ValueMetaInteger extends ValueMeta {
    public ValueMetaInteger(String name) { this(name, -1, -1); }
    public ValueMetaInteger(String name, int length, int precision) { super(name, TYPE_INTEGER, length, precision); }
}
