package kettle;

import static kettle.ScriptValue.Kind.*;

import java.lang.ref.*;
import java.math.*;
import java.sql.Time;
import java.sql.Timestamp;
import java.util.*;

/**
 * Values as they cross: a letter for the kind, then text. Java's simple values are copied. Its other objects stay here
 * under a handle, until the script has let go of each time that it was given it.
 */
final class ScriptValues {

    private static final class Handle {

        final Object object;
        final String number;
        long given;

        Handle(Object object, String number) {
            this.object = object;
            this.number = number;
        }
    }

    private final ScriptCalls script;
    private final Map<Object, Handle> byObject = new IdentityHashMap<>();
    private final Map<String, Handle> byNumber = new HashMap<>();
    private long handles;
    private final List<Class<?>> classes = new ArrayList<>();
    private final Map<Class<?>, Integer> classNumbers = new HashMap<>();
    private final Map<Reference<Lent>, String> borrowed = new HashMap<>();
    private final ReferenceQueue<Lent> unused = new ReferenceQueue<>();

    ScriptValues(ScriptCalls script) { this.script = script; }
    Class<?> classAt(String number) { return classes.get(Integer.parseInt(number)); }

    int numberOf(Class<?> type) {
        if (classNumbers.putIfAbsent(type, classes.size()) == null) classes.add(type);
        return classNumbers.get(type);
    }

    /** Handles, each with a count. */
    void release(String listed) {
        StringTokenizer words = new StringTokenizer(listed);
        while (words.hasMoreTokens()) {
            Handle handle = byNumber.get(words.nextToken());
            handle.given -= Long.parseLong(words.nextToken());
            if (handle.given == 0) byObject.remove(byNumber.remove(handle.number).object);
        }
    }

    /** The numbers of the script's objects that Java has no more use for. */
    String unused() {
        StringJoiner numbers = new StringJoiner(" ");
        for (Reference<?> gone; (gone = unused.poll()) != null; ) numbers.add(borrowed.remove(gone));
        return numbers.toString();
    }

    List<ScriptValue> decoded(String[] message, int start) {
        List<ScriptValue> values = new ArrayList<>();
        for (int at = start; at < message.length; at++) values.add(
            decoded(message[at].charAt(0), message[at].substring(1))
        );
        return values;
    }

    private ScriptValue decoded(char letter, String text) {
        switch (letter) {
            case 'u': return new ScriptValue(UNDEFINED, null, "undefined");
            case 'n': return new ScriptValue(NULL, null, null);
            case 'b': return new ScriptValue(BOOLEAN, Boolean.valueOf(text), null);
            case 'd': return new ScriptValue(NUMBER, Double.valueOf(text), text);
            case 'L': return new ScriptValue(NUMBER, Long.valueOf(text), null);
            case 's': return new ScriptValue(STRING, text, null);
            case 'B': return new ScriptValue(WRAPPER, Boolean.valueOf(text), null);
            case 'D': return new ScriptValue(WRAPPER, Double.valueOf(text), text);
            case 'S': return new ScriptValue(WRAPPER, text, null);
            case 'T': return new ScriptValue(DATE, new Date(Long.parseLong(text)), null);
            case 'c': return new ScriptValue(CLASS, classAt(text), null);
            case 'a': return new ScriptValue(ARRAY, borrow(text).new AsList(), null);
            case 'o': return new ScriptValue(OBJECT, borrow(text).new AsMap(), null);
            case 'f': return new ScriptValue(FUNCTION, borrow(text).new AsFunction(), null);
            default: return new ScriptValue(JAVA, javaObject(letter, text), null);
        }
    }

    private Object javaObject(char letter, String text) {
        switch (letter) {
            case 't': return text;
            case 'z': return Boolean.valueOf(text);
            case 'i': return Integer.valueOf(text);
            case 'l': return Long.valueOf(text);
            case 'x': return Double.valueOf(text);
            case 'm': return new BigDecimal(text);
            case 'I': return new BigInteger(text);
            case 'y': return Wire.bytes(text);
            case 'w': return new Date(Long.parseLong(text));
            case 'q': return new java.sql.Date(Long.parseLong(text));
            case 'Q': return new Time(Long.parseLong(text));
            case 'W':
                String[] parts = text.split(" ");
                Timestamp timestamp = new Timestamp(Long.parseLong(parts[0]));
                timestamp.setNanos(Integer.parseInt(parts[1]));
                return timestamp;
            default: return byNumber.get(text).object;
        }
    }

    private Lent borrow(String number) {
        Lent lent = new Lent(script, number);
        borrowed.put(new WeakReference<>(lent, unused), number);
        return lent;
    }

    /** Only what is declared as primitive becomes one of the script's own values. */
    String encoded(Object value, Class<?> declared) {
        if (declared == void.class) return "u";
        if (value == null) return "n";
        if (declared == boolean.class) return "b" + value;
        if (declared == char.class) return "d" + (int) (Character) value;
        if (declared == long.class) return "L" + value;
        if (declared.isPrimitive()) return "d" + ((Number) value).doubleValue();
        if (value instanceof ScriptValue.Wrapped) return "D" + value;
        if (value instanceof Lent.Holder) return "o" + ((Lent.Holder) value).lent().number;
        String copy = copied(value);
        if (copy != null) return copy;
        Handle handle = byObject.computeIfAbsent(value, object -> new Handle(object, Long.toString(handles++)));
        byNumber.put(handle.number, handle);
        handle.given++;
        return "h" + handle.number + " " + numberOf(value.getClass());
    }

    private static String copied(Object value) {
        Class<?> type = value.getClass();
        if (type == String.class) return "t" + value;
        if (type == Boolean.class) return "z" + value;
        if (type == Integer.class) return "i" + value;
        if (type == Long.class) return "l" + value;
        if (type == Double.class) return "x" + value;
        if (type == BigDecimal.class) return "m" + value;
        if (type == BigInteger.class) return "I" + value;
        if (type == byte[].class) return "y" + Wire.hex((byte[]) value, 0, ((byte[]) value).length);
        if (type == Date.class) return "w" + ((Date) value).getTime();
        if (type == java.sql.Date.class) return "q" + ((Date) value).getTime();
        if (type == Time.class) return "Q" + ((Date) value).getTime();
        if (type == Timestamp.class) return "W" + ((Date) value).getTime() + " " + ((Timestamp) value).getNanos();
        return null;
    }
}
