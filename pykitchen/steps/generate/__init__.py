"""Steps that make rows or values."""

TYPES = {
    "Constant": "constant.AddConstants",
    "DataGrid": "data_grid.DataGrid",
    "RowGenerator": "row_generator.GenerateRows",
}
