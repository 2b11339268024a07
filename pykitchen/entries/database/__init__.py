"""Entries that work on databases."""

TYPES = {
    "SQL": "sql.Sql",
}
