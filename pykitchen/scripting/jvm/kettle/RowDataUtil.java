package kettle;

import java.util.Arrays;

/** As in Kettle, rows have room to spare, on which some classes rely. */
public class RowDataUtil {

    public static final int OVER_ALLOCATE_SIZE = 10;

    public static Object[] allocateRowData(int size) { return new Object[size + OVER_ALLOCATE_SIZE]; }

    public static Object[] resizeArray(Object[] row, int size) {
        return row != null && row.length >= size ? row : createResizedCopy(row, size);
    }

    public static Object[] createResizedCopy(Object[] row, int size) {
        return row == null
            ? allocateRowData(size)
            : Arrays.copyOf(row, Math.max(size + OVER_ALLOCATE_SIZE, row.length));
    }

    public static Object[] addValueData(Object[] row, int length, Object value) {
        return addRowData(row, length, new Object[] { value });
    }

    public static Object[] addRowData(Object[] row, int length, Object[] values) {
        Object[] longer = resizeArray(row, length + values.length);
        System.arraycopy(values, 0, longer, length, values.length);
        return longer;
    }
}
