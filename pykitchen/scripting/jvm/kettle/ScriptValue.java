package kettle;

import java.lang.reflect.Array;
import java.util.*;

/** A value that a script gives to Java, and what Rhino would make of it for each type. */
final class ScriptValue {

    /** `WRAPPER` is a script's object around a text, number or Boolean, as fields are. */
    enum Kind {
        UNDEFINED,
        NULL,
        BOOLEAN,
        NUMBER,
        STRING,
        CLASS,
        JAVA,
        WRAPPER,
        DATE,
        ARRAY,
        OBJECT,
        FUNCTION,
    }

    static final int INSTANCE = 0;
    static final int NO_WAY = 99;

    private static final List<Class<?>> PRIMITIVES = Arrays.asList(
        double.class,
        float.class,
        long.class,
        int.class,
        short.class,
        char.class,
        byte.class
    );
    private static final List<Class<?>> BOXES = Arrays.asList(
        Double.class,
        Float.class,
        Long.class,
        Integer.class,
        Short.class,
        Character.class,
        Byte.class
    );

    final Kind kind;
    final Object value;
    /** As the script would write it. Null if `toString` gives that. */
    private final String text;

    ScriptValue(Kind kind, Object value, String text) {
        this.kind = kind;
        this.value = value;
        this.text = text;
    }

    static Object array(List<ScriptValue> items, Class<?> type) {
        Object array = Array.newInstance(type.getComponentType(), items.size());
        for (int at = 0; at < items.size(); at++) Array.set(array, at, items.get(at).as(type.getComponentType()));
        return array;
    }

    String typeName() { return kind == Kind.JAVA ? value.getClass().getName() : kind.name().toLowerCase(Locale.ROOT); }
    byte[] copyOfBytes() { return value instanceof byte[] ? ((byte[]) value).clone() : null; }

    /** The smaller, the better a parameter of the type suits the value. It only orders the types for one value. */
    int distanceTo(Class<?> type) {
        int narrowness = PRIMITIVES.indexOf(type);
        switch (kind) {
            case UNDEFINED: return type == String.class || type == Object.class ? 1 : NO_WAY;
            case NULL: return type.isPrimitive() ? NO_WAY : 1;
            case BOOLEAN: return placeIn(type, boolean.class, Boolean.class, Object.class, String.class);
            case CLASS: return placeIn(type, Class.class, Object.class, String.class);
            case NUMBER:
                if (narrowness >= 0) return narrowness == 0 ? 1 : 2 + narrowness;
                if (type == String.class || type == Object.class) return type == String.class ? 9 : 10;
                return Number.class.isAssignableFrom(type) ? 2 : NO_WAY;
            case STRING:
                if (type.isInstance(value)) return type == String.class ? 1 : 2;
                if (narrowness >= 0) return type == char.class ? 3 : 4;
                return NO_WAY;
            case JAVA:
                if (type.isInstance(value)) return INSTANCE;
                if (type == String.class) return 2;
                if (type == boolean.class && value instanceof Boolean) return 10;
                return narrowness >= 0 && !value.getClass().isArray() ? 3 + narrowness : NO_WAY;
            default: return narrowness >= 0 ? 4 + narrowness : distanceOfObjectTo(type);
        }
    }

    private int distanceOfObjectTo(Class<?> type) {
        if (type == Object.class || type == String.class) return type == Object.class ? 2 : 3;
        if (kind == Kind.WRAPPER) return type.isInstance(value) || (type == boolean.class && value instanceof Boolean)
            ? 11
            : NO_WAY;
        if (type.isArray()) return kind == Kind.ARRAY ? 1 : NO_WAY;
        if (type == Date.class) return kind == Kind.DATE ? 1 : NO_WAY;
        if (!type.isInterface()) return NO_WAY;
        return kind == Kind.FUNCTION || (kind != Kind.DATE && type.isInstance(value)) ? 1 : 11;
    }

    private static int placeIn(Class<?> type, Class<?>... order) {
        int place = Arrays.asList(order).indexOf(type);
        return place < 0 ? NO_WAY : 1 + place;
    }

    Object as(Class<?> type) {
        if (kind == Kind.NULL && !type.isPrimitive()) return null;
        if (type == String.class) return toString();
        if (kind == Kind.UNDEFINED && type == Object.class) return toString();
        if (kind == Kind.WRAPPER && value instanceof Double && type == Object.class) return new Wrapped(
            (Double) value,
            text
        );
        if (type.isInstance(value) || (type == boolean.class && value instanceof Boolean)) return value;
        int narrowness = Math.max(PRIMITIVES.indexOf(type), BOXES.indexOf(type));
        if (narrowness >= 0 && value != null) return number(PRIMITIVES.get(narrowness));
        if (kind == Kind.ARRAY && type.isArray()) return array(((Lent.Holder) value).lent().items(), type);
        if (value instanceof Lent.Holder && type.isInterface()) return ((Lent.Holder) value).lent().implementing(type);
        throw misfit(type);
    }

    public String toString() { return text == null ? String.valueOf(value) : text; }

    private Object number(Class<?> type) {
        boolean isLetter = value instanceof Character || (value instanceof String && ((String) value).length() == 1);
        if (type == char.class && isLetter) return toString().charAt(0);
        double number = asDouble(type);
        if (type == double.class) return number;
        if (type == float.class) return (float) number;
        long whole = value instanceof Long ? (Long) value : (long) number;
        if (!(Math.abs(number) <= 0x1p63)) throw misfit(type);
        if (type == long.class) return whole;
        if (type == int.class && whole == (int) whole) return (int) whole;
        if (type == short.class && whole == (short) whole) return (short) whole;
        if (type == char.class && whole == (char) whole) return (char) whole;
        if (type == byte.class && whole == (byte) whole) return (byte) whole;
        throw misfit(type);
    }

    private double asDouble(Class<?> wanted) {
        if (value instanceof Number) return ((Number) value).doubleValue();
        if (value instanceof Boolean) return (Boolean) value ? 1 : 0;
        if (kind == Kind.DATE) return ((Date) value).getTime();
        if (kind == Kind.JAVA && !(value instanceof String)) throw misfit(wanted);
        String written = toString().trim();
        if (written.isEmpty()) return 0;
        return written.matches("[+-]?(Infinity|(\\d+\\.?\\d*|\\.\\d+)([eE][+-]?\\d+)?)")
            ? Double.parseDouble(written)
            : Double.NaN;
    }

    private RuntimeException misfit(Class<?> type) {
        return new ScriptCalls.Misuse("Cannot convert " + this + " to " + type.getName());
    }

    /** A numeric field where Java takes any object. As in Rhino it is written as by the script: `1`, not `1.0`. */
    static final class Wrapped {

        private final double number;
        private final String text;

        Wrapped(double number, String text) {
            this.number = number;
            this.text = text;
        }

        public boolean equals(Object other) { return other instanceof Wrapped && text.equals(other.toString()); }
        public int hashCode() { return Double.hashCode(number); }
        public String toString() { return text; }
    }
}
