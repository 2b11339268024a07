package kettle;

public class Const extends Utils {
    public static final String CR = System.lineSeparator();
    public static final String FILE_SEPARATOR = java.io.File.separator;

    public static String NVL(String text, String fallback) { return isEmpty(text) ? fallback : text; }
    public static String trim(String text) { return text == null ? null : text.trim(); }

    public static String rightPad(String text, int width) {
        StringBuilder padded = new StringBuilder(text == null ? "" : text);
        while (padded.length() < width) padded.append(' ');
        return padded.substring(0, width);
    }

    public static String replace(String text, String old, String other) {
        return text == null || old == null || other == null ? null : text.replace(old, other);
    }

    public static int toInt(String text, int fallback) {
        long value = toLong(text, fallback);
        return value == (int) value ? (int) value : fallback;
    }

    public static long toLong(String text, long fallback) {
        try {
            return Long.parseLong(text);
        } catch (NumberFormatException notANumber) {
            return fallback;
        }
    }

    public static double toDouble(String text, double fallback) {
        try {
            return text == null ? fallback : Double.parseDouble(text);
        } catch (NumberFormatException notANumber) {
            return fallback;
        }
    }

    public static String getStackTracker(Throwable thrown) {
        java.io.StringWriter text = new java.io.StringWriter();
        thrown.printStackTrace(new java.io.PrintWriter(text));
        return text.toString();
    }
}
