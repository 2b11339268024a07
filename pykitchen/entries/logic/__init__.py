"""Entries that steer a job."""

TYPES = {
    "ABORT": "abort.Abort",
    "SIMPLE_EVAL": "simple_evaluation.SimpleEvaluation",
    "SPECIAL": "start.StartOrDummy",
    "SUCCESS": "success.Success",
    "WRITE_TO_LOG": "write_to_log.WriteToLog",
}
