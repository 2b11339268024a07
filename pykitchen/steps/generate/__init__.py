"""Steps that make rows or values."""

TYPES = {
    "Constant": "constant.AddConstants",
    "DataGrid": "data_grid.DataGrid",
    "RandomCCNumberGenerator": "random_card_numbers.RandomCardNumbers",
    "RandomValue": "random_value.RandomValue",
    "RowGenerator": "row_generator.GenerateRows",
}
