"""Sessions whose values travel inside the SQL text, as literals that Polars writes a column at a time."""

from abc import abstractmethod
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.db.row_texts import RowTexts, side_by_side
from pykitchen.db.session import Call, Row, Session, insert_into
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import InTurn, Send, Sweep, Swept
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column

STATEMENTS_A_TRIP = 500


class Turn(NamedTuple):
    """How far a round trip of statements got."""

    done: int
    refusal: str | None = None
    """Why the next one was refused."""
    keys: Sequence[int | None] = ()
    """Those that the rows have been given, where the server tells them unasked."""


Answer = int | str | None
"""To one statement of a sweep: why it was refused, or else the key that its row has been given."""


class LiteralSession(Session):
    statement_bytes = 1 << 20
    """Statements that carry many rows are cut at about this size."""
    statement_rows = 1 << 30
    statement_a_row = False
    statements_a_sweep = STATEMENTS_A_TRIP

    @abstractmethod
    def literals(self, column: Column) -> pl.Series:
        """The SQL for each value of a `storable` column, nulls included."""

    def tuples(self, batch: Batch) -> pl.Series:
        """Each row as `(1,'a')`."""
        return side_by_side([self.literals(self.storable(column)) for column in batch.columns], ",", "(", ")")

    def joined(self, texts: pl.Series, separator: str = ",") -> Iterator[str]:
        """The texts joined, in as few parts as `statement_bytes` allows."""
        parts = RowTexts.joined(texts, separator).parts(range(len(texts)), self.statement_bytes, self.statement_rows)
        return map(bytes.decode, parts)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        return self.writes(insert_into(table, columns), self.tuples(batch))

    def writes(self, head: str, tuples: pl.Series, separator: str = ",") -> Send:
        """Send each row's tuple behind `head`, many to a statement."""
        texts = RowTexts.joined(tuples, separator)

        def send(rows: range) -> None:
            for values in texts.parts(rows, self.statement_bytes, self.statement_rows):
                self._execute_encoded(head.encode() + values)

        return send

    def in_turn(self, call: Callable[[int], Call], keys: list[int | None] | None = None) -> InTurn:
        """Where the dialect `pipelines`, many statements go in a round trip.

        `keys` is filled in, for a server that tells them unasked.
        """

        def statement(row: int) -> str:
            return filled(self.syntax, *call(row))

        def send_one(rows: range) -> None:
            if keys is None:
                self.execute_text(statement(rows.start))
                return
            with self.using(), self.driver.cursor() as cursor:
                cursor.execute(statement(rows.start))
                keys[rows.start] = cursor.lastrowid or None

        singly = self.one_by_one(send_one)

        def in_turn(rows: range, going_on: bool) -> Failure | None:
            while rows:
                statements = self._fitting(map(statement, rows[:STATEMENTS_A_TRIP]))
                some = rows[: len(statements)]
                turn = self._pipelined(statements, going_on) if self.pipelines and len(some) > 1 else None
                if turn is None:
                    if failure := singly(some, going_on):
                        return failure
                elif turn.refusal is not None:
                    return Failure(some[turn.done], turn.refusal)
                elif keys is not None:
                    keys[some.start : some.stop] = turn.keys
                rows = rows[len(some) :]
            return None

        return in_turn

    def sweep(self, call: Callable[[int], Call], keys: list[int | None] | None = None) -> Sweep:
        """For the statement that `call` gives for each row. To fill in `keys`, it has to end in the `key_clause`."""

        def sweep(rows: range) -> Swept | None:
            statements = self._fitting(filled(self.syntax, *call(row)) for row in rows[: self.statements_a_sweep])
            answers = self._answers(statements, keys is not None) if len(statements) > 1 else None
            if answers is None:
                return None
            swept = Swept(rows[: len(statements)], [])
            for row, answer in zip(swept.rows, answers, strict=True):
                if isinstance(answer, str):
                    swept.refused.append(Failure(row, answer))
                elif keys is not None:
                    keys[row] = answer
            return swept

        return sweep

    def key_clause(self, table: Table) -> str | None:
        """What makes an INSERT in a sweep give its key, if anything does."""
        return None

    def _answers(self, statements: Sequence[str], with_keys: bool) -> list[Answer] | None:
        """Run them all, in order, whether or not some are refused. None if none can be run so."""
        return None

    def _fitting(self, statements: Iterator[str]) -> list[str]:
        """The first, and those that fit in its round trip. A character may take four bytes."""
        taken = [next(statements)]
        room = self.statement_bytes // 4 - len(taken[0])
        for statement in statements:
            room -= len(statement)
            if room < 0:
                break
            taken.append(statement)
        return taken

    def _pipelined(self, statements: Sequence[str], going_on: bool) -> Turn | None:
        """Run them in order, up to the first that is refused. None if the server has run none and blames none."""
        return None

    def _execute_encoded(self, sql: bytes) -> None:
        self.execute_text(sql.decode())

    def execute_text(self, sql: str) -> int:
        """Run SQL of our own making, which has no markers and may be too long to search for them."""
        with self.using(), self.driver.cursor() as cursor:
            cursor.execute(sql)
            return int(cursor.rowcount)

    def bound(self, sql: str, parameters: Row) -> str:
        """The statement with its values. Without any, a `?` in it is no marker."""
        return filled(self.syntax, sql, parameters) if parameters else sql

    def _bindable(self, column: Column) -> list[Any]:
        return self.literals(column).to_list()

    def integer_parameter(self, number: int) -> str:
        return str(number)

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        cursor.execute(self.bound(sql, parameters))
