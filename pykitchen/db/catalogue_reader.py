"""Asks a database about the effects of writing to a table. A dialect's subclass knows its catalogue."""

from collections.abc import Callable, Sequence
from typing import Any, ClassVar

from pykitchen.db.catalogue import Catalogue, Insertion
from pykitchen.db.link import Link
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table

Rows = Sequence[Sequence[Any]]


class CatalogueReader:
    """Inserting steps need only `insertion`, which is the quicker to read. In the queries, `?` is the table's name."""

    side_effects: ClassVar[str] = ""
    """Counts the table's triggers and cascading keys; more than 0 for a view."""
    numbered: ClassVar[str] = ""
    """Lists the columns that the database numbers."""

    def __init__(self, session: Link, rows_of: Callable[[str], Rows]) -> None:
        self.session = session
        self._rows_of = rows_of

    def catalogue(self, table: Table) -> Catalogue:
        if not self.side_effects:
            return Catalogue()
        count = self._about(table, self.side_effects)[0][0]
        return Catalogue(isolated=int(count) == 0)

    def insertion(self, table: Table) -> Insertion:
        if not self.catalogue(table).isolated:
            return Insertion()
        numbered = {name.lower(): "a sequence" for (name,) in self._about(table, self.numbered)}
        return Insertion(merges=True, runs_code=False, numbered=numbered)

    def _about(self, table: Table, sql: str) -> Rows:
        _, name = self._names(table)
        return self._ask(sql, *[name] * sql.count("?"))

    def _names(self, table: Table) -> tuple[str, str]:
        """Its schema, or nothing, and its name."""
        parts = [piece.text for piece in self.session.syntax.pieces(table.sql) if piece.text.strip(".")]
        *_, schema, name = ["", *map(self._unquoted, parts)]
        return schema.strip("."), name.strip(".")

    def _unquoted(self, part: str) -> str:
        quote = self.session.quotes[1]
        return part[1:-1].replace(quote * 2, quote) if part.endswith(quote) else part

    def _ask(self, sql: str, *texts: str) -> Rows:
        literals = tuple(map(self.session.string_literal, texts))
        return self._rows_of(filled(self.session.syntax, sql, literals))
