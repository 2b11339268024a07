package kettle;

import java.math.BigDecimal;
import java.util.Date;

/** A row with its layout. Here a fallback stands in for a null. */
public class RowMetaAndData {
    private final RowMetaInterface layout;
    private Object[] row;

    public RowMetaAndData() { this(new RowMeta()); }

    public RowMetaAndData(RowMetaInterface layout, Object... row) {
        this.layout = layout;
        this.row = row;
    }

    public int size() { return layout.size(); }
    public RowMetaInterface getRowMeta() { return layout; }
    public ValueMetaInterface getValueMeta(int at) { return layout.getValueMeta(at); }
    public Object[] getData() { return row; }
    public void addValue(String name, int type, Object value) { addValue(new ValueMeta(name, type), value); }

    public void addValue(ValueMetaInterface field, Object value) {
        row = RowDataUtil.addValueData(row, size(), value);
        layout.addValueMeta(field);
    }

    public boolean isEmptyValue(String name) throws KettleValueException {
        return layout.isNull(row, layout.position(name));
    }

    public Long getInteger(int at) throws KettleValueException { return layout.getInteger(row, at); }
    public Long getInteger(String name) throws KettleValueException { return getInteger(layout.position(name)); }

    public String getString(int at, String fallback) throws KettleValueException {
        return either(layout.getString(row, at), fallback);
    }

    public String getString(String name, String fallback) throws KettleValueException {
        return getString(layout.position(name), fallback);
    }

    public long getInteger(int at, long fallback) throws KettleValueException {
        return either(layout.getInteger(row, at), fallback);
    }

    public long getInteger(String name, long fallback) throws KettleValueException {
        return getInteger(layout.position(name), fallback);
    }

    public double getNumber(int at, double fallback) throws KettleValueException {
        return either(layout.getNumber(row, at), fallback);
    }

    public double getNumber(String name, double fallback) throws KettleValueException {
        return getNumber(layout.position(name), fallback);
    }

    public boolean getBoolean(int at, boolean fallback) throws KettleValueException {
        return either(layout.getBoolean(row, at), fallback);
    }

    public boolean getBoolean(String name, boolean fallback) throws KettleValueException {
        return getBoolean(layout.position(name), fallback);
    }

    public BigDecimal getBigNumber(int at, BigDecimal fallback) throws KettleValueException {
        return either(layout.getBigNumber(row, at), fallback);
    }

    public BigDecimal getBigNumber(String name, BigDecimal fallback) throws KettleValueException {
        return getBigNumber(layout.position(name), fallback);
    }

    public Date getDate(int at, Date fallback) throws KettleValueException {
        return either(layout.getDate(row, at), fallback);
    }

    public Date getDate(String name, Date fallback) throws KettleValueException {
        return getDate(layout.position(name), fallback);
    }

    public byte[] getBinary(int at, byte[] fallback) throws KettleValueException {
        return either(layout.getBinary(row, at), fallback);
    }

    public byte[] getBinary(String name, byte[] fallback) throws KettleValueException {
        return getBinary(layout.position(name), fallback);
    }

    private static <T> T either(T value, T fallback) { return value == null ? fallback : value; }
}
