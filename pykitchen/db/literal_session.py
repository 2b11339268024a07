"""Sessions whose values travel inside the SQL text, as literals that Polars writes a column at a time."""

from abc import abstractmethod
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl

from pykitchen.db.session import Row, Send, Session, filled, insert_into
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column

_FEW_TEXTS = 2000
"""Up to so many, Python joins them sooner than Polars does."""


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
        frame = pl.DataFrame({f"c{n}": self.literals(column) for n, column in enumerate(columns)})
        return frame.select("(" + pl.concat_str(pl.all(), separator=",") + ")").to_series()

    def joined(self, texts: pl.Series, separator: str = ",") -> Iterator[str]:
        """The texts joined, in as few parts as `statement_bytes` allows."""
        if 0 < len(texts) <= min(_FEW_TEXTS, self.statement_rows):
            whole = separator.join(texts.to_list())
            if len(whole.encode()) <= self.statement_bytes:
                yield whole
                return
        ends = (texts.str.len_bytes().cast(pl.Int64) + len(separator)).cum_sum()
        start, sent = 0, 0
        while start < len(texts):
            stop = max(ends.search_sorted(sent + self.statement_bytes, "right"), start + 1)
            stop = min(stop, start + self.statement_rows)
            yield texts[start:stop].str.join(separator).item()
            start, sent = stop, ends[stop - 1]

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        return self.writes(insert_into(table, columns), self.tuples(batch))

    def writes(self, head: str, tuples: pl.Series) -> Send:
        """Send each row's tuple behind `head`, many to a statement."""

        def send(rows: range) -> None:
            for values in self.joined(tuples[rows.start : rows.stop]):
                self.execute_text(head + values)

        return send

    def execute_text(self, sql: str) -> int:
        """Run SQL of our own making, which has no markers and may be too long to search for them."""
        with self.using(), self.driver.cursor() as cursor:
            cursor.execute(sql)
            return int(cursor.rowcount)

    def _bindable(self, column: Column) -> list[Any]:
        return self.literals(column).to_list()

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        cursor.execute(filled(self.syntax, sql, parameters) if parameters else sql)
