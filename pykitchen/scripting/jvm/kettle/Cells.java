package kettle;

import static kettle.ValueMetaInterface.*;

import java.math.BigDecimal;
import java.net.InetAddress;
import java.sql.Timestamp;
import java.util.*;
import pykitchen.*;

/** Fields and values as the cells of messages. */
class Cells {

    /** Null if Python sends that in place of rows. */
    static RowMetaInterface layout(RowReader message) {
        String width = Wire.nextLine(message)[0];
        if (width == null) return null;
        RowMetaInterface layout = new RowMeta();
        for (int left = Integer.parseInt(width); left > 0; left--) layout.fields.add(field(Wire.nextLine(message)));
        return layout;
    }

    private static ValueMeta field(String[] cells) {
        ValueMeta field = new ValueMeta(cells[1], ValueMeta.getType(cells[2]));
        field.setLength(Integer.parseInt(cells[3]), Integer.parseInt(cells[4]));
        field.number = cells[0];
        field.mask = cells[5];
        field.usualMask = cells[6];
        field.decimal = cells[7];
        field.grouping = cells[8];
        field.sqlType = cells[9];
        return field;
    }

    /** A writer for rows of the layout. */
    static RowWriter describing(RowMetaInterface layout) {
        RowWriter writer = new RowWriter();
        Wire.addLine(writer, layout.size());
        for (ValueMetaInterface each : layout.fields) {
            Wire.addLine(writer, each.number, each.name, each.getTypeDesc(), each.length, each.precision, each.mask);
        }
        return writer;
    }

    /** The reader's current row. */
    static Object[] row(RowMetaInterface layout, RowReader reader) {
        Object[] row = RowDataUtil.allocateRowData(layout.size());
        for (int at = 0; at < layout.size(); at++) {
            if (!reader.skipNull()) row[at] = value(layout.fields.get(at), reader);
        }
        return row;
    }

    private static Object value(ValueMetaInterface field, RowReader reader) {
        switch (field.type) {
            case TYPE_NUMBER: return reader.readDouble();
            case TYPE_INTEGER: return reader.readLong();
            case TYPE_BIGNUMBER: return reader.readDecimal();
            case TYPE_BOOLEAN: return reader.readBoolean();
            case TYPE_DATE:
                return field.sqlType == null ? new Date(reader.readLong()) : new Timestamp(reader.readLong());
            case TYPE_BINARY: return reader.readBytes();
            case TYPE_TIMESTAMP: return reader.readTimestamp();
            default: return reader.readText();
        }
    }

    /** Begins a row with these cells. The caller ends it. */
    static void begin(RowWriter writer, RowMetaInterface layout, Object[] row) throws KettleStepException {
        writer.beginRow();
        for (int at = 0; at < layout.size(); at++) {
            ValueMetaInterface field = layout.fields.get(at);
            try {
                if (at >= row.length || row[at] == null) writer.addNull();
                else add(writer, field.type, row[at]);
            } catch (ClassCastException misfit) {
                String kind = row[at].getClass().getName();
                throw new KettleStepException(
                    "A " + kind + " does not fit the " + field.getTypeDesc() + " field [" + field.name + "]"
                );
            }
        }
    }

    private static void add(RowWriter writer, int type, Object value) {
        switch (type) {
            case TYPE_NUMBER:
                writer.addDouble(((Number) value).doubleValue());
                break;
            case TYPE_INTEGER:
                writer.addLong(value instanceof Integer ? (Integer) value : (Long) value);
                break;
            case TYPE_BIGNUMBER:
                writer.addDecimal((BigDecimal) value);
                break;
            case TYPE_BOOLEAN:
                writer.addBoolean((Boolean) value);
                break;
            case TYPE_DATE:
                writer.addLong(((Date) value).getTime());
                break;
            case TYPE_BINARY:
                writer.addBytes((byte[]) value);
                break;
            case TYPE_SERIALIZABLE:
                writer.addText((String) value);
                break;
            case TYPE_TIMESTAMP:
                writer.addTimestamp(timestamp((Date) value));
                break;
            default:
                writer.addText(
                    value instanceof InetAddress ? ((InetAddress) value).getHostAddress() : value.toString()
                );
        }
    }

    static Timestamp timestamp(Date date) {
        return date == null || date instanceof Timestamp ? (Timestamp) date : new Timestamp(date.getTime());
    }
}
