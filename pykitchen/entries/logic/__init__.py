"""Entries that steer a job."""

TYPES = {
    "ABORT": "abort.Abort",
    "CONNECTED_TO_REPOSITORY": "repository.ConnectedToRepository",
    "DELAY": "delay.Delay",
    "EXPORT_REPOSITORY": "export_repository.ExportRepository",
    "MSGBOX_INFO": "message_box.MessageBox",
    "SET_VARIABLES": "set_variables.SetVariables",
    "SIMPLE_EVAL": "simple_evaluation.SimpleEvaluation",
    "SPECIAL": "start.StartOrDummy",
    "SUCCESS": "success.Success",
    "WRITE_TO_LOG": "write_to_log.WriteToLog",
}
