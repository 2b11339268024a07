package kettle;

import static kettle.ValueMetaInterface.*;

import java.math.*;
import java.sql.*;

/** Kettle's values to and from JDBC's objects, whether those are a driver's or ours. */
class JdbcValues {

    static int typeOf(Object value) {
        if (value instanceof Long || value instanceof Integer || value instanceof Short || value instanceof Byte) {
            return TYPE_INTEGER;
        }
        if (value instanceof Double || value instanceof Float) return TYPE_NUMBER;
        if (value instanceof BigDecimal) return TYPE_BIGNUMBER;
        if (value instanceof Boolean) return TYPE_BOOLEAN;
        if (value instanceof Timestamp) return TYPE_TIMESTAMP;
        if (value instanceof java.util.Date) return TYPE_DATE;
        return value instanceof byte[] ? TYPE_BINARY : TYPE_STRING;
    }

    /** The constant of `java.sql.Types`. */
    static int sqlTypeOf(ValueMetaInterface field) {
        if ("Date".equals(field.sqlType)) return Types.DATE;
        if ("Time".equals(field.sqlType)) return Types.TIME;
        if ("Decimal".equals(field.sqlType) || field.isBigNumber()) return Types.DECIMAL;
        if (field.isInteger()) return field.length > 0 && field.length < 10 ? Types.INTEGER : Types.BIGINT;
        if (field.isNumber()) return Types.DOUBLE;
        if (field.isDate()) return Types.TIMESTAMP;
        if (field.isBoolean()) return Types.BOOLEAN;
        return field.isBinary() ? Types.VARBINARY : Types.VARCHAR;
    }

    static RowMeta layout(ResultSetMetaData columns) throws SQLException {
        RowMeta layout = new RowMeta();
        JdbcColumns ours = JdbcFacade.behind(columns, JdbcColumns.class);
        if (ours != null) layout.addRowMeta(ours.layout.clone());
        else for (int at = 1; at <= columns.getColumnCount(); at++) layout.addValueMeta(field(columns, at));
        return layout;
    }

    private static ValueMeta field(ResultSetMetaData columns, int at) throws SQLException {
        String name = columns.getColumnLabel(at);
        int digits = columns.getPrecision(at);
        int decimals = columns.getScale(at);
        switch (columns.getColumnType(at)) {
            case Types.BIGINT: return new ValueMeta(name, columns.isSigned(at) ? TYPE_INTEGER : TYPE_BIGNUMBER, 15, 0);
            case Types.INTEGER: return new ValueMeta(name, TYPE_INTEGER, 9, 0);
            case Types.SMALLINT: return new ValueMeta(name, TYPE_INTEGER, 4, 0);
            case Types.TINYINT: return new ValueMeta(name, TYPE_INTEGER, 2, 0);
            case Types.DOUBLE:
            case Types.FLOAT:
            case Types.REAL: return new ValueMeta(name, TYPE_NUMBER);
            case Types.DECIMAL:
            case Types.NUMERIC: return new ValueMeta(name, decimalType(digits, decimals), digits, decimals);
            case Types.TIMESTAMP: return new ValueMeta(name, TYPE_TIMESTAMP);
            case Types.DATE:
            case Types.TIME: return new ValueMeta(name, TYPE_DATE);
            case Types.BIT:
            case Types.BOOLEAN: return new ValueMeta(name, TYPE_BOOLEAN);
            case Types.BINARY:
            case Types.VARBINARY:
            case Types.LONGVARBINARY:
            case Types.BLOB: return new ValueMeta(name, TYPE_BINARY);
            default: return new ValueMeta(name, TYPE_STRING, columns.getColumnDisplaySize(at), -1);
        }
    }

    private static int decimalType(int digits, int decimals) {
        if (decimals == 0 && digits > 0 && digits <= 18) return TYPE_INTEGER;
        return digits <= 0 || digits > 15 ? TYPE_BIGNUMBER : TYPE_NUMBER;
    }

    static Object read(ResultSet result, int at, ValueMetaInterface field) throws SQLException {
        Object value = readOrZero(result, at, field.type);
        return result.wasNull() ? null : value;
    }

    private static Object readOrZero(ResultSet result, int at, int type) throws SQLException {
        switch (type) {
            case TYPE_INTEGER: return result.getLong(at);
            case TYPE_NUMBER: return result.getDouble(at);
            case TYPE_BIGNUMBER: return result.getBigDecimal(at);
            case TYPE_BOOLEAN: return result.getBoolean(at);
            case TYPE_BINARY: return result.getBytes(at);
            case TYPE_DATE:
            case TYPE_TIMESTAMP: return result.getTimestamp(at);
            default: return result.getString(at);
        }
    }

    /** As Kettle binds it: empty text is null, a Number is rounded to its precision, and a Boolean may be a letter. */
    static void bind(PreparedStatement statement, int at, ValueMetaInterface field, Object value, boolean hasBooleans)
        throws SQLException, KettleValueException {
        boolean asLetter = field.isBoolean() && !hasBooleans;
        if (field.isNull(value)) statement.setNull(at, asLetter ? Types.CHAR : sqlTypeOf(field));
        else if (asLetter) statement.setString(at, field.getBoolean(value) ? "Y" : "N");
        else if (field.isDate()) statement.setTimestamp(at, Cells.timestamp(field.getDate(value)));
        else if (field.isNumber()) statement.setDouble(at, rounded(field.getNumber(value), field.precision));
        else statement.setObject(at, field.convertData(field, value));
    }

    private static double rounded(double value, int decimals) {
        if (decimals < 0 || !Double.isFinite(value)) return value;
        return BigDecimal.valueOf(value).setScale(decimals, RoundingMode.HALF_EVEN).doubleValue();
    }
}
