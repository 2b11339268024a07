package kettle;

public class Utils {
    public static boolean isEmpty(CharSequence text) { return text == null || text.length() == 0; }
}
