package bridge;

import java.sql.*;
import java.util.Calendar;
import pykitchen.*;

/** How a value is read from a driver and bound for it. `forms.py` chooses among these. */
enum Form {
    STRING(Types.VARCHAR),
    INTEGER(Types.INTEGER),
    NUMBER(Types.DOUBLE),
    BIGNUMBER(Types.DECIMAL),
    BOOLEAN(Types.BOOLEAN),
    BINARY(Types.BINARY),
    BLOB(Types.BLOB),
    DATE(Types.TIMESTAMP),
    DAY(Types.DATE),
    TIME(Types.TIME),
    TIMESTAMP(Types.TIMESTAMP),
    INET(Types.OTHER);

    final int sqlType;

    Form(int sqlType) { this.sqlType = sqlType; }

    /** `names` are separated by blanks. */
    static Form[] listed(String names) {
        String[] each = names.isEmpty() ? new String[0] : names.split(" ");
        Form[] forms = new Form[each.length];
        for (int at = 0; at < forms.length; at++) forms[at] = valueOf(each[at]);
        return forms;
    }

    /** `calendar` is null for the driver's own zone, here and below. */
    void bind(PreparedStatement statement, int place, RowReader row, Calendar calendar) throws SQLException {
        if (row.skipNull()) {
            statement.setNull(place, sqlType);
            return;
        }
        switch (this) {
            case INTEGER: statement.setLong(place, row.readLong()); break;
            case NUMBER: statement.setDouble(place, row.readDouble()); break;
            case BIGNUMBER: statement.setBigDecimal(place, row.readDecimal()); break;
            case BOOLEAN: statement.setBoolean(place, row.readBoolean()); break;
            case BINARY: statement.setBytes(place, row.readBytes()); break;
            case INET: statement.setObject(place, row.readText(), Types.OTHER); break;
            case DATE:
            case TIMESTAMP:
                Timestamp moment = this == DATE ? new Timestamp(row.readLong()) : row.readTimestamp();
                if (calendar == null) statement.setTimestamp(place, moment);
                else statement.setTimestamp(place, moment, calendar);
                break;
            case DAY:
                if (calendar == null) statement.setDate(place, new Date(row.readLong()));
                else statement.setDate(place, new Date(row.readLong()), calendar);
                break;
            default: statement.setString(place, row.readText());
        }
    }

    void copy(ResultSet result, int place, RowWriter row, Calendar calendar) throws SQLException {
        switch (this) {
            case INTEGER:
                long whole = result.getLong(place);
                if (result.wasNull()) row.addNull();
                else row.addLong(whole);
                break;
            case NUMBER:
                double number = result.getDouble(place);
                if (result.wasNull()) row.addNull();
                else row.addDouble(number);
                break;
            case BOOLEAN:
                boolean flag = result.getBoolean(place);
                if (result.wasNull()) row.addNull();
                else row.addBoolean(flag);
                break;
            case BIGNUMBER: row.addDecimal(result.getBigDecimal(place)); break;
            case BINARY: row.addBytes(result.getBytes(place)); break;
            case BLOB: row.addBytes(content(result.getBlob(place))); break;
            case DATE:
                addDate(calendar == null ? result.getTimestamp(place) : result.getTimestamp(place, calendar), row);
                break;
            case DAY:
                addDate(calendar == null ? result.getDate(place) : result.getDate(place, calendar), row);
                break;
            case TIME:
                addDate(calendar == null ? result.getTime(place) : result.getTime(place, calendar), row);
                break;
            case TIMESTAMP:
                row.addTimestamp(calendar == null ? result.getTimestamp(place) : result.getTimestamp(place, calendar));
                break;
            default: row.addText(result.getString(place));
        }
    }

    void register(CallableStatement call, int place) throws SQLException {
        if (this == INTEGER) call.registerOutParameter(place, Types.BIGINT);
        else call.registerOutParameter(place, this == DAY ? Types.TIMESTAMP : sqlType);
    }

    /** A null number or Boolean comes as 0 or false, as in Kettle. */
    void copy(CallableStatement call, int place, RowWriter row, Calendar calendar) throws SQLException {
        switch (this) {
            case INTEGER: row.addLong(call.getLong(place)); break;
            case NUMBER: row.addDouble(call.getDouble(place)); break;
            case BOOLEAN: row.addBoolean(call.getBoolean(place)); break;
            case BIGNUMBER: row.addDecimal(call.getBigDecimal(place)); break;
            case BINARY: row.addBytes(call.getBytes(place)); break;
            case DATE:
                addDate(calendar == null ? call.getTimestamp(place) : call.getTimestamp(place, calendar), row);
                break;
            case DAY:
                addDate(calendar == null ? call.getDate(place) : call.getDate(place, calendar), row);
                break;
            case TIMESTAMP:
                row.addTimestamp(calendar == null ? call.getTimestamp(place) : call.getTimestamp(place, calendar));
                break;
            default: row.addText(call.getString(place));
        }
    }

    private static void addDate(java.util.Date date, RowWriter row) {
        if (date == null) row.addNull();
        else row.addLong(date.getTime());
    }

    private static byte[] content(Blob blob) throws SQLException {
        if (blob == null) return null;
        int length = Math.toIntExact(blob.length());
        return length == 0 ? new byte[0] : blob.getBytes(1, length);
    }
}
