package kettle;

import java.math.BigDecimal;
import java.util.*;

/** The layout of a row. */
public class RowMetaInterface implements Cloneable {

    final List<ValueMetaInterface> fields = new ArrayList<>();

    public int size() { return fields.size(); }
    public boolean isEmpty() { return fields.isEmpty(); }
    public List<ValueMetaInterface> getValueMetaList() { return new ArrayList<>(fields); }
    public ValueMetaInterface getValueMeta(int at) { return at >= 0 && at < size() ? fields.get(at) : null; }
    public ValueMetaInterface searchValueMeta(String name) { return getValueMeta(indexOfValue(name)); }

    public String[] getFieldNames() {
        return fields
            .stream()
            .map(ValueMetaInterface::getName)
            .toArray(String[]::new);
    }

    public String[] getFieldNamesAndTypes(int width) {
        return fields
            .stream()
            .map(field -> Const.rightPad(field.name, width) + "   (" + field.getTypeDesc() + ")")
            .toArray(String[]::new);
    }

    public void addValueMeta(ValueMetaInterface field) { fields.add(field); }
    public void addValueMeta(int at, ValueMetaInterface field) { fields.add(at, field); }
    public void setValueMeta(int at, ValueMetaInterface field) { fields.set(at, field); }
    public void addRowMeta(RowMetaInterface other) { fields.addAll(other.fields); }
    public void removeValueMeta(int at) { fields.remove(at); }
    public void removeValueMeta(String name) throws KettleValueException { fields.remove(position(name)); }
    public void clear() { fields.clear(); }
    public Object[] cloneRow(Object[] row) throws KettleValueException { return row.clone(); }
    public String toString() { return fields.toString(); }

    public int indexOfValue(String name) {
        for (int at = 0; at < size(); at++) if (fields.get(at).name.equalsIgnoreCase(name)) return at;
        return -1;
    }

    public RowMetaInterface clone() {
        RowMetaInterface copy = new RowMeta();
        for (ValueMetaInterface field : fields) copy.addValueMeta(field.clone());
        return copy;
    }

    public boolean isNull(Object[] row, int at) throws KettleValueException { return fields.get(at).isNull(row[at]); }

    public String getString(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getString(row[at]);
    }

    public Long getInteger(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getInteger(row[at]);
    }

    public Double getNumber(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getNumber(row[at]);
    }

    public Date getDate(Object[] row, int at) throws KettleValueException { return fields.get(at).getDate(row[at]); }

    public Boolean getBoolean(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getBoolean(row[at]);
    }

    public byte[] getBinary(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getBinary(row[at]);
    }

    public BigDecimal getBigNumber(Object[] row, int at) throws KettleValueException {
        return fields.get(at).getBigNumber(row[at]);
    }

    // As in Kettle, the fallback is for a field that is missing, not for a null.
    public String getString(Object[] row, String name, String fallback) throws KettleValueException {
        return indexOfValue(name) < 0 ? fallback : getString(row, indexOfValue(name));
    }

    public Long getInteger(Object[] row, String name, Long fallback) throws KettleValueException {
        return indexOfValue(name) < 0 ? fallback : getInteger(row, indexOfValue(name));
    }

    public Date getDate(Object[] row, String name, Date fallback) throws KettleValueException {
        return indexOfValue(name) < 0 ? fallback : getDate(row, indexOfValue(name));
    }

    public String getString(Object[] row) throws KettleValueException {
        StringJoiner cells = new StringJoiner(", ");
        for (int at = 0; at < size(); at++) cells.add("[" + getString(row, at) + "]");
        return cells.toString();
    }

    int position(String name) throws KettleValueException {
        if (indexOfValue(name) >= 0) return indexOfValue(name);
        throw new KettleValueException(
            "The field [" + name + "] is not in the rows, which have: " + String.join(", ", getFieldNames())
        );
    }
}
