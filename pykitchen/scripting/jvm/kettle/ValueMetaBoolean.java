package kettle;

public class ValueMetaBoolean extends ValueMeta {
    public ValueMetaBoolean(String name) { this(name, -1, -1); }
    public ValueMetaBoolean(String name, int length, int precision) { super(name, TYPE_BOOLEAN, length, precision); }
}
