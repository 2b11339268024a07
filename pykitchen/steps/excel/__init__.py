"""Steps that read and write spreadsheets."""

TYPES = {
    "ExcelInput": "excel_input.ExcelInput",
}
