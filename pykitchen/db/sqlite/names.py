"""How SQLite spells SQL."""

from pykitchen.db.column_types import ColumnTypes
from pykitchen.db.names import Names
from pykitchen.db.sql_text import Syntax


class _ColumnTypes(ColumnTypes):
    moment = "DATETIME"
    binary = "BLOB"
    boolean = "CHAR(1)"

    def number(self, length: int, scale: int) -> str:
        return "INTEGER" if scale == 0 and 0 <= length <= 18 else "NUMERIC"

    def text(self, length: int) -> str:
        return "TEXT"


class SQLiteNames(Names):
    syntax = Syntax(bracket_names=True)
    column_types = _ColumnTypes()
    truncation = "DELETE FROM {}"
