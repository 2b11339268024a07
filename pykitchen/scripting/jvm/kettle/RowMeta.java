package kettle;

public class RowMeta extends RowMetaInterface {}
