"""Steps that change a row's fields."""

TYPES = {
    "SelectValues": "select_values.SelectValues",
}
