package kettle;

public class ValueMetaNumber extends ValueMeta {
    public ValueMetaNumber(String name) { this(name, -1, -1); }
    public ValueMetaNumber(String name, int length, int precision) { super(name, TYPE_NUMBER, length, precision); }
}
