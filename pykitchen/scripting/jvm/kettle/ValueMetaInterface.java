package kettle;

import java.math.BigDecimal;
import java.nio.charset.StandardCharsets;
import java.sql.PreparedStatement;
import java.sql.Timestamp;
import java.text.*;
import java.util.*;

/** A field. Its conversions use the JDK's formats under the field's mask. */
public class ValueMetaInterface implements Cloneable {

    public static final int TYPE_NONE = 0,
        TYPE_NUMBER = 1,
        TYPE_STRING = 2,
        TYPE_DATE = 3,
        TYPE_BOOLEAN = 4;
    public static final int TYPE_INTEGER = 5,
        TYPE_BIGNUMBER = 6,
        TYPE_SERIALIZABLE = 7,
        TYPE_BINARY = 8;
    public static final int TYPE_TIMESTAMP = 9,
        TYPE_INET = 10;
    static final List<String> TYPES = Arrays.asList(
        "None",
        "Number",
        "String",
        "Date",
        "Boolean",
        "Integer",
        "BigNumber",
        "Serializable",
        "Binary",
        "Timestamp",
        "Internet Address"
    );

    String name, mask, decimal, grouping;
    int type,
        length = -1,
        precision = -1;
    /** The number under which Python keeps the rest of the field's metadata. */
    String number;
    /** The mask that writes the field if it has none of its own. */
    String usualMask;
    /** Of the database column that the values come from: "Date", "Time", "Timestamp", "Decimal" and so on. */
    String sqlType;
    private Format format;

    public String getName() { return name; }
    public void setName(String name) { this.name = name; }
    public int getType() { return type; }
    public String getTypeDesc() { return TYPES.get(type); }
    public int getLength() { return length; }
    public void setLength(int length) { this.length = length; }

    public void setLength(int length, int precision) {
        this.length = length;
        this.precision = precision;
    }

    public int getPrecision() { return precision; }
    public void setPrecision(int precision) { this.precision = precision; }
    public String getConversionMask() { return mask; }

    public void setConversionMask(String mask) {
        this.mask = mask;
        format = null;
    }

    public String getDecimalSymbol() { return decimal; }
    public String getGroupingSymbol() { return grouping; }
    public String toStringMeta() { return getTypeDesc() + size(); }

    public void setOrigin(String step) {} // only Spoon shows it

    public boolean isString() { return type == TYPE_STRING; }
    public boolean isNumber() { return type == TYPE_NUMBER; }
    public boolean isInteger() { return type == TYPE_INTEGER; }
    public boolean isBigNumber() { return type == TYPE_BIGNUMBER; }
    public boolean isNumeric() { return isNumber() || isInteger() || isBigNumber(); }
    public boolean isBoolean() { return type == TYPE_BOOLEAN; }
    public boolean isBinary() { return type == TYPE_BINARY; }
    public boolean isDate() { return type == TYPE_DATE || type == TYPE_TIMESTAMP; }
    public boolean isNull(Object value) throws KettleValueException { return value == null || "".equals(value); }
    public Object convertToNormalStorageType(Object value) throws KettleValueException { return value; }
    public String toString() { return name + " " + toStringMeta(); }

    public String getString(Object value) throws KettleValueException {
        if (value instanceof Boolean) return length >= 3 ? value.toString() : (Boolean) value ? "Y" : "N";
        if (value instanceof byte[]) return new String((byte[]) value, StandardCharsets.UTF_8);
        if (value instanceof Timestamp && type == TYPE_TIMESTAMP) return written((Timestamp) value);
        if (value instanceof Number || value instanceof Date) return format(value instanceof Date).format(value);
        return value == null ? null : value.toString();
    }

    public Long getInteger(Object value) throws KettleValueException {
        Number found = number(value);
        return found == null ? null : (Long) (value instanceof Double ? Math.round((Double) value) : found.longValue());
    }

    public Double getNumber(Object value) throws KettleValueException {
        return isNull(value) ? null : (Double) number(value).doubleValue();
    }

    public BigDecimal getBigNumber(Object value) throws KettleValueException {
        return isNull(value) ? null : new BigDecimal(number(value).toString());
    }

    public Boolean getBoolean(Object value) throws KettleValueException {
        if (isNull(value)) return null;
        return value instanceof String ? ((String) value).matches("(?i)y|yes|true|1") : number(value).intValue() != 0;
    }

    public Date getDate(Object value) throws KettleValueException {
        if (isNull(value) || value instanceof Date) return isNull(value) ? null : (Date) value;
        return value instanceof String ? (Date) parsed((String) value, true) : new Date(number(value).longValue());
    }

    public byte[] getBinary(Object value) throws KettleValueException {
        return value == null || value instanceof byte[]
            ? (byte[]) value
            : getString(value).getBytes(StandardCharsets.UTF_8);
    }

    /** A value of the other field as this field's type. */
    public Object convertData(ValueMetaInterface other, Object value) throws KettleValueException {
        switch (type) {
            case TYPE_NUMBER: return other.getNumber(value);
            case TYPE_INTEGER: return other.getInteger(value);
            case TYPE_BIGNUMBER: return other.getBigNumber(value);
            case TYPE_BOOLEAN: return other.getBoolean(value);
            case TYPE_BINARY: return other.getBinary(value);
            case TYPE_DATE:
            case TYPE_TIMESTAMP: return other.getDate(value);
            default: return other.getString(value);
        }
    }

    public void setPreparedStatementValue(DatabaseMeta database, PreparedStatement statement, int at, Object value)
        throws KettleDatabaseException {
        new Database(database).setValue(statement, this, value, at);
    }

    public ValueMetaInterface clone() {
        try {
            ValueMetaInterface copy = (ValueMetaInterface) super.clone();
            copy.format = null;
            return copy;
        } catch (CloneNotSupportedException impossible) {
            throw new AssertionError(impossible);
        }
    }

    private String size() {
        if (length <= 0 || !(isString() || isNumeric())) return "";
        return "(" + length + (precision > 0 && isNumeric() && !isInteger() ? ", " + precision : "") + ")";
    }

    private Number number(Object value) throws KettleValueException {
        if (isNull(value)) return null;
        if (value instanceof Date) return ((Date) value).getTime();
        if (value instanceof Boolean) return (Boolean) value ? 1 : 0;
        return (Number) (value instanceof Number ? value : parsed(value.toString(), false));
    }

    private Object parsed(String text, boolean asDate) throws KettleValueException {
        ParsePosition end = new ParsePosition(0);
        Object found = format(asDate).parseObject(text, end);
        if (found != null && (asDate || end.getIndex() == text.length())) return found;
        throw new KettleValueException(
            "[" + text + "] in the field [" + name + "] is not a " + (asDate ? "date" : "number")
        );
    }

    private String written(Timestamp value) {
        String digits = String.format("%09d", value.getNanos()),
            pattern = pattern(true);
        int from = pattern.indexOf('S'),
            to = pattern.lastIndexOf('S') + 1;
        if (from >= 0) pattern =
            pattern.substring(0, from) + digits.substring(0, Math.min(to - from, 9)) + pattern.substring(to);
        return new SimpleDateFormat(pattern).format(value);
    }

    private String pattern(boolean forDates) {
        String fallback = forDates
            ? "yyyy/MM/dd HH:mm:ss.SSS"
            : isString()
              ? "#,##0.###"
              : isInteger()
                ? "0"
                : "0.0#########";
        return Const.NVL(mask, Const.NVL(usualMask, fallback));
    }

    private Format format(boolean forDates) {
        if (format != null && format instanceof DateFormat == forDates) return format;
        if (forDates) {
            SimpleDateFormat dates = new SimpleDateFormat(pattern(true));
            dates.setLenient(false);
            return (format = dates);
        }
        DecimalFormatSymbols signs = new DecimalFormatSymbols();
        if (!Const.isEmpty(decimal)) signs.setDecimalSeparator(decimal.charAt(0));
        if (!Const.isEmpty(grouping)) signs.setGroupingSeparator(grouping.charAt(0));
        DecimalFormat numbers = new DecimalFormat(pattern(false), signs);
        numbers.setParseBigDecimal(true);
        return (format = numbers);
    }
}
