"""How SQL Server spells SQL."""

from pykitchen.db.column_types import ColumnTypes, whole_number
from pykitchen.db.jdbc_escapes import Escapes
from pykitchen.db.names import Names
from pykitchen.db.sql_text import Syntax


class _ColumnTypes(ColumnTypes):
    moment = "DATETIME"
    binary = "VARBINARY(MAX)"
    boolean = "BIT"
    fine_moment = "DATETIME"
    wide_text = "NVARCHAR({})"

    def number(self, length: int, scale: int) -> str:
        if scale == 0:
            return whole_number(length, "INT")
        return f"DECIMAL({length},{scale})" if scale > 0 and length > 0 else "FLOAT(53)"

    def text(self, length: int) -> str:
        if length >= 8000:
            return "TEXT"
        return f"VARCHAR({length if length > 0 else 100})"


class SQLServerNames(Names):
    syntax = Syntax(bracket_names=True)
    escapes = Escapes(calls={"call": "EXEC {name} {arguments}"})
    """The server reads the others itself."""
    quotes = ("[", "]")
    column_types = _ColumnTypes()
