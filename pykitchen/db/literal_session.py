"""Sessions whose values travel inside the SQL text, as literals that Polars writes a column at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from pykitchen.db.row_texts import RowTexts, side_by_side
from pykitchen.db.session import Row, Send, Session, filled, insert_into
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column


class LiteralSession(Session):
    statement_bytes = 1 << 20
    """Statements that carry many rows are cut at about this size."""
    statement_rows = 1 << 30

    @abstractmethod
    def literals(self, column: Column) -> pl.Series:
        """The SQL for each value of a `storable` column, nulls included."""

    def tuples(self, batch: Batch) -> pl.Series:
        """Each row as `(1,'a')`."""
        return self.tuples_of([self.storable(column) for column in batch.columns])

    def tuples_of(self, columns: Sequence[Column]) -> pl.Series:
        return side_by_side(list(map(self.literals, columns)), ",", "(", ")")

    def joined(self, texts: pl.Series, separator: str = ",") -> Iterator[str]:
        """The texts joined, in as few parts as `statement_bytes` allows."""
        parts = RowTexts(texts, separator).parts(range(len(texts)), self.statement_bytes, self.statement_rows)
        return map(bytes.decode, parts)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        return self.writes(insert_into(table, columns), self.tuples(batch))

    def writes(self, head: str, tuples: pl.Series) -> Send:
        """Send each row's tuple behind `head`, many to a statement."""
        texts = RowTexts(tuples, ",")

        def send(rows: range) -> None:
            for values in texts.parts(rows, self.statement_bytes, self.statement_rows):
                self._execute_encoded(head.encode() + values)

        return send

    def _execute_encoded(self, sql: bytes) -> None:
        self.execute_text(sql.decode())

    def execute_text(self, sql: str) -> int:
        """Run SQL of our own making, which has no markers and may be too long to search for them."""
        with self.using(), self.driver.cursor() as cursor:
            cursor.execute(sql)
            return int(cursor.rowcount)

    def _bindable(self, column: Column) -> list[Any]:
        return self.literals(column).to_list()

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        cursor.execute(filled(self.syntax, sql, parameters) if parameters else sql)
