package kettle;

import java.util.*;

/** What `sources.py` puts into users' classes. `System`'s own methods would reach the whole process, not their run. */
public final class Surroundings {

    static final class Exit extends Error {
        Exit(int status) { super("The class called System.exit with the status " + status); }
    }

    /** Janino lets a block catch what it cannot throw, and javac does not. */
    public static <T extends Throwable> void mayThrow() throws T {}

    public static void exit(int status) { throw new Exit(status); }
    public static String getenv(String name) { return getenv().get(name); }

    public static Map<String, String> getenv() {
        boolean ignoresCase = java.io.File.separatorChar == '\\';
        Map<String, String> variables = new TreeMap<>(ignoresCase ? String.CASE_INSENSITIVE_ORDER : null);
        String[] entries = Wire.ofThread().ask("environment");
        for (int at = 0; at < entries.length; at += 2) variables.put(entries[at], entries[at + 1]);
        return variables;
    }
}
