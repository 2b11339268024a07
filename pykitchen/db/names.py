"""How a database spells names, strings and types. None of it needs a server, or a driver."""

import re
from collections.abc import Callable

from pykitchen.db.column_types import ColumnTypes
from pykitchen.db.jdbc_escapes import Escapes
from pykitchen.db.keywords import RESERVED
from pykitchen.db.sql_text import Syntax
from pykitchen.model.connection import Connection

_NEEDS_QUOTES = re.compile(r"[ /\-+,*(){}\[\]%@?.]")


class Names:
    syntax: Syntax = Syntax()
    escapes: Escapes = Escapes()
    quotes: tuple[str, str] = ('"', '"')
    reserved: frozenset[str] = RESERVED
    reserved_case: Callable[[str], str] = staticmethod(str.upper)
    """What Kettle makes of a reserved word, unless the connection preserves its case."""
    column_types: ColumnTypes = ColumnTypes()
    truncation: str = "TRUNCATE TABLE {}"
    date_function: tuple[str, str, str] | None = None
    """For a date in a script that has no mask: the SQL before its text, the mask for that, and the SQL behind it."""
    system_prefixes: tuple[str, ...] = ()
    """Kettle takes the tables whose names start so for the system's."""

    def __init__(self, connection: Connection) -> None:
        self.connection = connection

    def native(self, sql: str) -> str:
        """A user's SQL as the JDBC driver would hand it to the server."""
        return self.escapes.translated(sql, self.syntax)

    def string_literal(self, text: str) -> str:
        escaped = text.replace("\\", "\\\\") if self.syntax.backslash_escapes else text
        return "'" + escaped.replace("'", "''") + "'"

    def inside_literal(self, value: str, quote: str) -> str:
        """A value to paste behind this opening quote, which it cannot close. Quotes that are doubled already stay."""
        if self.syntax.backslash_escapes or quote in "eE":
            value = value.replace("\\", "\\\\")
        sign = '"' if quote == '"' else "'"
        return value.replace(sign * 2, sign).replace(sign, sign * 2)

    def delimited(self, name: str) -> str:
        """Exactly this name."""
        opening, closing_quote = self.quotes
        return opening + name.replace(closing_quote, closing_quote * 2) + closing_quote

    def spellings(self, name: str) -> list[str]:
        """What a name typed into a step may stand for, the likeliest first. Kettle only quotes where it must."""
        name = self._forced(name)
        if name.startswith(self.quotes[0]) and name.endswith(self.quotes[1]) and len(name) > 2:
            return [name[1:-1]]
        if self.is_reserved(name) and not self.connection.flag("PRESERVE_RESERVED_WORD_CASE", True):
            return [self.reserved_case(name)]
        return [name] if self._is_exact(name) else list(dict.fromkeys([self._folded(name), name]))

    def _forced(self, name: str) -> str:
        """In the case that the connection asks for."""
        if self.connection.flag("FORCE_IDENTIFIERS_TO_LOWERCASE"):
            return name.lower()
        return name.upper() if self.connection.flag("FORCE_IDENTIFIERS_TO_UPPERCASE") else name

    def _folded(self, name: str) -> str:
        """What the database makes of a name without quotes."""
        return name

    def quote(self, name: str) -> str:
        return name if self.quotes[0] in name and self._is_quoted(name) else self.delimited(self.spellings(name)[0])

    def _is_quoted(self, name: str) -> bool:
        opening, closing_quote = map(re.escape, self.quotes)
        part = rf"(?:{opening}[^{closing_quote}]+{closing_quote}|\w+)"
        return bool(re.fullmatch(rf"{part}(?:\.{part})*", name))

    def qualified(self, schema: str, name: str) -> str:
        return self._combined(self.quote, schema, name)

    def readable(self, name: str, schema: str | None = None) -> str:
        """A name as Kettle writes it into scripts, with quotes only where it needs them."""
        if schema is not None:
            return self._combined(self.readable, schema, name)
        spelled = self.spellings(name)[-1]
        if self.is_reserved(name):
            return self.delimited(spelled)
        return self.quote(name) if self._is_exact(name) or self.quotes[0] in name else spelled

    def is_reserved(self, name: str) -> bool:
        return name.lower() in self.reserved

    def _is_exact(self, name: str) -> bool:
        return bool(self.connection.flag("QUOTE_ALL_FIELDS") or _NEEDS_QUOTES.search(name))

    def _combined(self, quote: Callable[[str], str], schema: str, name: str) -> str:
        schema = schema or self.connection.attribute("PREFERRED_SCHEMA_NAME")
        dots = ".." if self.connection.flag("MSSQL_DOUBLE_DECIMAL_SEPARATOR") else "."
        return dots.join(quote(part) for part in (schema, name) if part)
