"""Asks a database about the effects of writing to a table. A dialect's subclass knows its catalogue."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, ClassVar

from pykitchen.db.catalogue import Catalogue, Insertion
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table

if TYPE_CHECKING:
    from pykitchen.db.session import Session


class CatalogueReader:
    """Inserting steps need only `insertion`, which is the quicker to read. In the queries, `?` is the table's name."""

    side_effects: ClassVar[str] = ""
    """Counts the table's triggers and cascading keys; more than 0 for a view."""
    numbered: ClassVar[str] = ""
    """Lists the columns that the database numbers."""

    def __init__(self, session: "Session") -> None:
        self.session = session

    def catalogue(self, table: Table) -> Catalogue:
        return Catalogue(isolated=bool(self.side_effects) and not int(self._about(table, self.side_effects)[0][0]))

    def insertion(self, table: Table) -> Insertion:
        if not self.catalogue(table).isolated:
            return Insertion()
        numbered = {name.lower(): "a sequence" for (name,) in self._about(table, self.numbered)}
        return Insertion(merges=True, runs_code=False, numbered=numbered)

    def _about(self, table: Table, sql: str) -> Sequence[Sequence[Any]]:
        return self._ask(sql, *[self._names(table)[1]] * sql.count("?"))

    def _names(self, table: Table) -> tuple[str, str]:
        """Its schema, or nothing, and its name."""
        parts = [piece.text for piece in self.session.syntax.pieces(table.sql) if piece.text.strip(".")]
        quote = self.session.quotes[1]
        *_, schema, name = "", *(part[1:-1].replace(quote * 2, quote) if part[-1] == quote else part for part in parts)
        return schema.strip("."), name.strip(".")

    def _ask(self, sql: str, *texts: str) -> Sequence[Sequence[Any]]:
        literals = tuple(map(self.session.string_literal, texts))
        return self.session.cells(filled(self.session.syntax, sql, literals)).rows
