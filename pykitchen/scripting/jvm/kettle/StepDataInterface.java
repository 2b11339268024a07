package kettle;

public interface StepDataInterface {}
