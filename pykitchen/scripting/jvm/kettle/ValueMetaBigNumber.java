package kettle;

public class ValueMetaBigNumber extends ValueMeta {

    public ValueMetaBigNumber(String name) { this(name, -1, -1); }

    public ValueMetaBigNumber(String name, int length, int precision) {
        super(name, TYPE_BIGNUMBER, length, precision);
    }
}
