package kettle;

public class ValueMetaDate extends ValueMeta {
    public ValueMetaDate(String name) { this(name, -1, -1); }
    public ValueMetaDate(String name, int length, int precision) { super(name, TYPE_DATE, length, precision); }
}
