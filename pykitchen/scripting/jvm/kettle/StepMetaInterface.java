package kettle;

public interface StepMetaInterface {}
