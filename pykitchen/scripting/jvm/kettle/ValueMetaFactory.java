package kettle;

public class ValueMetaFactory {
    public static ValueMetaInterface createValueMeta(String name, int type) throws KettlePluginException {
        return new ValueMeta(name, type);
    }

    public static ValueMetaInterface createValueMeta(String name, int type, int length, int precision)
        throws KettlePluginException {
        return new ValueMeta(name, type, length, precision);
    }

    public static String getValueMetaName(int type) { return ValueMeta.getTypeDesc(type); }
    public static int getIdForValueMeta(String name) { return ValueMeta.getType(name); }
}
