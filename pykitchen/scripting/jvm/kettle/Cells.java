package kettle;

import static kettle.ValueMetaInterface.*;

import java.math.*;
import java.sql.Timestamp;
import java.util.*;

/** Fields and values as the cells of messages. */
class Cells {

    static RowMetaInterface layout(List<String[]> lines) {
        RowMetaInterface layout = new RowMeta();
        for (String[] cells : lines) {
            ValueMeta field = new ValueMeta(
                cells[1],
                ValueMeta.getType(cells[2]),
                Integer.parseInt(cells[3]),
                Integer.parseInt(cells[4])
            );
            field.number = cells[0];
            field.mask = cells[5];
            field.usualMask = cells[6];
            field.decimal = cells[7];
            field.grouping = cells[8];
            layout.addValueMeta(field);
        }
        return layout;
    }

    static StringBuilder describe(StringBuilder text, RowMetaInterface layout) {
        for (ValueMetaInterface each : layout.fields) {
            Wire.line(text, each.number, each.name, each.getTypeDesc(), each.length, each.precision, each.mask);
        }
        return text;
    }

    static Object[] row(RowMetaInterface layout, String[] cells) {
        Object[] row = RowDataUtil.allocateRowData(layout.size());
        for (int at = 0; at < layout.size(); at++) row[at] =
            cells[at] == null ? null : value(layout.getValueMeta(at).type, cells[at]);
        return row;
    }

    private static Object value(int type, String cell) {
        switch (type) {
            case TYPE_NUMBER: return Double.valueOf(cell.replace("inf", "Infinity"));
            case TYPE_INTEGER: return Long.valueOf(cell);
            case TYPE_BIGNUMBER: return new BigDecimal(cell);
            case TYPE_BOOLEAN: return Boolean.valueOf(cell);
            case TYPE_DATE: return new Date(Long.parseLong(cell));
            case TYPE_BINARY: return Base64.getDecoder().decode(cell);
            case TYPE_TIMESTAMP:
                BigDecimal exact = new BigDecimal(cell).movePointLeft(9),
                    seconds = exact.setScale(0, RoundingMode.FLOOR);
                Timestamp timestamp = new Timestamp(seconds.longValue() * 1000);
                timestamp.setNanos(exact.subtract(seconds).movePointRight(9).intValue());
                return timestamp;
            default: return cell;
        }
    }

    static Object cell(ValueMetaInterface field, Object value) throws KettleStepException {
        if (value == null) return null;
        try {
            switch (field.type) {
                case TYPE_NUMBER: return ((Number) value).doubleValue();
                case TYPE_INTEGER: return value instanceof Integer ? value : (Long) value;
                case TYPE_BIGNUMBER: return ((BigDecimal) value).toPlainString();
                case TYPE_BOOLEAN: return (Boolean) value;
                case TYPE_DATE: return ((Date) value).getTime();
                case TYPE_BINARY: return Base64.getEncoder().encodeToString((byte[]) value);
                case TYPE_SERIALIZABLE: return (String) value;
                case TYPE_TIMESTAMP:
                    int rest = value instanceof Timestamp ? ((Timestamp) value).getNanos() % 1000000 : 0;
                    return BigDecimal.valueOf(((Date) value).getTime(), -6)
                        .add(BigDecimal.valueOf(rest))
                        .toPlainString();
                default:
                    return value instanceof java.net.InetAddress
                        ? ((java.net.InetAddress) value).getHostAddress()
                        : value;
            }
        } catch (ClassCastException misfit) {
            throw new KettleStepException(
                "A " +
                    value.getClass().getName() +
                    " does not fit the " +
                    field.getTypeDesc() +
                    " field [" +
                    field.name +
                    "]"
            );
        }
    }
}
