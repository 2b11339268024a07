"""Steps that read tables, load them and run SQL."""

TYPES = {
    "ExecSQL": "exec_sql.ExecuteSql",
    "TableInput": "table_input.TableInput",
    "TableOutput": "table_output.TableOutput",
}
