"""Steps that read and write spreadsheets."""

TYPES = {
    "ExcelInput": "excel_input.ExcelInput",
    "ExcelOutput": "excel_output.ExcelOutput",
    "TypeExitExcelWriterStep": "excel_writer.ExcelWriter",
}
