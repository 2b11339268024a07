package kettle;

public class ValueMetaAndData {
    private ValueMetaInterface field;
    private Object value;

    public ValueMetaAndData() {}

    public ValueMetaAndData(ValueMetaInterface field, Object value) {
        this.field = field;
        this.value = value;
    }

    public ValueMetaAndData(String name, Object value) throws KettleValueException {
        this(new ValueMeta(name, JdbcValues.typeOf(value)), value);
    }

    public ValueMetaInterface getValueMeta() { return field; }
    public void setValueMeta(ValueMetaInterface field) { this.field = field; }
    public Object getValueData() { return value; }
    public void setValueData(Object value) { this.value = value; }
}
