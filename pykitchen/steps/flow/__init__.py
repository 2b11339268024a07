"""Steps that route, hold and report rows."""

TYPES = {
    "Abort": "abort.Abort",
    "Dummy": "dummy.Dummy",
    "FilterRows": "filter_rows.FilterRows",
    "RowsToResult": "rows_to_result.CopyRowsToResult",
    "SwitchCase": "switch_case.SwitchCase",
    "WriteToLog": "write_to_log.WriteToLog",
}
