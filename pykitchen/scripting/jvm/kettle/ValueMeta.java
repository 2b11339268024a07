package kettle;

public class ValueMeta extends ValueMetaInterface {
    public ValueMeta(String name, int type) { this(name, type, -1, -1); }

    public ValueMeta(String name, int type, int length, int precision) {
        this.name = name;
        this.type = type;
        setLength(length, precision);
    }

    public static String getTypeDesc(int type) { return TYPES.get(type); }
    public static int getType(String name) { return Math.max(TYPES.indexOf(name), TYPE_NONE); }
}
