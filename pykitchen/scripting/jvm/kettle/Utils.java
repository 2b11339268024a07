package kettle;

public class Utils {
    public static boolean isEmpty(CharSequence text) { return text == null || text.length() == 0; }
    public static boolean isEmpty(Object[] items) { return items == null || items.length == 0; }
    public static boolean isEmpty(java.util.List<?> items) { return items == null || items.isEmpty(); }
}
