package kettle;

public class UserDefinedJavaClassData implements StepDataInterface {
    public RowMetaInterface inputRowMeta;
    public RowMetaInterface outputRowMeta;
}
