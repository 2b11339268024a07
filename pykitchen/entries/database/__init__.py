"""Entries that work on databases."""

TYPES = {
    "CHECK_DB_CONNECTIONS": "check_connections.CheckConnections",
    "COLUMNS_EXIST": "columns_exist.ColumnsExist",
    "EVAL_TABLE_CONTENT": "evaluate_rows.EvaluateRows",
    "MYSQL_BULK_FILE": "mysql_export.MySQLExport",
    "MYSQL_BULK_LOAD": "mysql_load.MySQLLoad",
    "SQL": "sql.Sql",
    "TABLE_EXISTS": "table_exists.TableExists",
    "TRUNCATE_TABLES": "truncate_tables.TruncateTables",
    "WAIT_FOR_SQL": "wait_for_sql.WaitForSql",
}
