package kettle;

public class ValueMetaTimestamp extends ValueMeta {

    public ValueMetaTimestamp(String name) { this(name, -1, -1); }

    public ValueMetaTimestamp(String name, int length, int precision) {
        super(name, TYPE_TIMESTAMP, length, precision);
    }
}
