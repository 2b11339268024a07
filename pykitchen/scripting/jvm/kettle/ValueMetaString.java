package kettle;

public class ValueMetaString extends ValueMeta {
    public ValueMetaString(String name) { this(name, -1, -1); }
    public ValueMetaString(String name, int length, int precision) { super(name, TYPE_STRING, length, precision); }
}
