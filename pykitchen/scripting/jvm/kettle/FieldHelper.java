package kettle;

import java.math.BigDecimal;
import java.sql.Timestamp;
import java.util.Date;

/** One field of a row, as `get(Fields.In, name)` gives it. */
public class FieldHelper {
    private final int at;
    private final ValueMetaInterface field;

    public FieldHelper(RowMetaInterface layout, String name) {
        try {
            at = layout.position(name);
        } catch (KettleValueException missing) {
            throw new IllegalArgumentException(missing.getMessage());
        }
        field = layout.getValueMeta(at);
    }

    public int indexOfValue() { return at; }
    public ValueMetaInterface getValueMeta() { return field; }
    public Object getObject(Object[] row) { return row[at]; }
    public void setValue(Object[] row, Object value) { row[at] = value; }
    public String getString(Object[] row) throws KettleValueException { return field.getString(row[at]); }
    public Long getInteger(Object[] row) throws KettleValueException { return field.getInteger(row[at]); }
    public Long getLong(Object[] row) throws KettleValueException { return getInteger(row); }
    public Double getNumber(Object[] row) throws KettleValueException { return field.getNumber(row[at]); }
    public Double getDouble(Object[] row) throws KettleValueException { return getNumber(row); }
    public BigDecimal getBigNumber(Object[] row) throws KettleValueException { return field.getBigNumber(row[at]); }
    public BigDecimal getBigDecimal(Object[] row) throws KettleValueException { return getBigNumber(row); }
    public Boolean getBoolean(Object[] row) throws KettleValueException { return field.getBoolean(row[at]); }
    public Date getDate(Object[] row) throws KettleValueException { return field.getDate(row[at]); }
    public byte[] getBinary(Object[] row) throws KettleValueException { return field.getBinary(row[at]); }

    public Timestamp getTimestamp(Object[] row) throws KettleValueException { return Cells.timestamp(getDate(row)); }
}
