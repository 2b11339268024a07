"""Steps that read tables, load them and run SQL."""

TYPES = {
    "ColumnExists": "column_exists.ColumnExists",
    "DBProc": "call_procedure.CallProcedure",
    "DynamicSQLRow": "dynamic_sql_row.DynamicSqlRow",
    "ExecSQL": "exec_sql.ExecuteSql",
    "ExecSQLRow": "exec_sql_row.ExecuteRowSql",
    "GetTableNames": "table_names.TableNames",
    "MySQLBulkLoader": "mysql_bulk_loader.MySQLBulkLoader",
    "OraBulkLoader": "oracle_bulk_loader.OracleBulkLoader",
    "PGBulkLoader": "postgresql_bulk_loader.PostgreSQLBulkLoader",
    "SQLFileOutput": "sql_file_output.SqlFileOutput",
    "Sequence": "sequence.Sequence",
    "StepMetastructure": "metadata_structure.MetadataStructure",
    "TableCompare": "table_compare.TableCompare",
    "TableExists": "table_exists.TableExists",
    "TableInput": "table_input.TableInput",
    "TableOutput": "table_output.TableOutput",
    "VerticaBulkLoader": "vertica_bulk_loader.VerticaBulkLoader",
}
