"""Steps that route, hold and report rows."""

TYPES = {
    "Abort": "abort.Abort",
    "Append": "append.Append",
    "BlockUntilStepsFinish": "block_until_steps_finish.BlockUntilStepsFinish",
    "BlockingStep": "blocking_step.BlockingStep",
    "Delay": "delay.Delay",
    "DetectEmptyStream": "detect_empty_stream.DetectEmptyStream",
    "DetectLastRow": "detect_last_row.DetectLastRow",
    "Dummy": "dummy.Dummy",
    "FilesFromResult": "files_from_result.GetFilesFromResult",
    "FilesToResult": "files_to_result.SetFilesInResult",
    "FilterRows": "filter_rows.FilterRows",
    "PrioritizeStreams": "append.PrioritizeStreams",
    "RecordsFromStream": "rows_from_result.GetRowsFromResult",
    "RowsFromResult": "rows_from_result.GetRowsFromResult",
    "RowsToResult": "rows_to_result.CopyRowsToResult",
    "StepsMetrics": "steps_metrics.StepsMetrics",
    "SwitchCase": "switch_case.SwitchCase",
    "WriteToLog": "write_to_log.WriteToLog",
}
