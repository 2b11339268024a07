"""How Oracle spells SQL."""

from pykitchen.db.column_types import ColumnTypes, sized
from pykitchen.db.names import Names
from pykitchen.db.oracle.escapes import ESCAPES
from pykitchen.db.sql_text import Syntax

_LONGEST_VARCHAR = 2000


class _ColumnTypes(ColumnTypes):
    moment = "DATE"
    binary = "BLOB"
    boolean = "CHAR(1)"

    def number(self, length: int, scale: int) -> str:
        return sized("NUMBER", length, scale) if length > 0 else "NUMBER"

    def text(self, length: int) -> str:
        if length > _LONGEST_VARCHAR:
            return "CLOB"
        return f"VARCHAR2({length if length > 0 else _LONGEST_VARCHAR})"


class OracleNames(Names):
    syntax = Syntax(q_quotes=True)
    escapes = ESCAPES
    column_types = _ColumnTypes()
    date_function = ("TO_DATE('", "yyyy/MM/dd HH:mm:ss", "', 'YYYY/MM/DD HH24:MI:SS')")

    def _folded(self, name: str) -> str:
        return name.upper()
