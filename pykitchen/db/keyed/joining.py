"""Dialects that send many rows as a derived table and join it with the table `t`."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable, Sequence
from typing import ClassVar, NamedTuple

import polars as pl

from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.keyed.statements import Call, Statement, Where
from pykitchen.db.literal_session import STATEMENTS_A_TRIP, LiteralSession
from pykitchen.db.session import Row
from pykitchen.db.sql_text import filled
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_NUMBER = Field("number", Type.INTEGER)


class Source(NamedTuple):
    """A batch as a derived table."""

    references: Sequence[str]
    """The SQL for each of its columns."""
    sql: Callable[[range], Iterable[str]]
    """Some of its rows, in as many parts as need a statement each."""


class JoiningDialect(Dialect, ABC):
    session: LiteralSession
    has_limit = True
    update: ClassVar[str]
    delete: ClassVar[str]
    assigned: ClassVar[str] = ""
    """The prefix of the columns that an UPDATE sets."""

    @abstractmethod
    def source(
        self, table: Table, batch: Batch, columns: Sequence[TableColumn | None], assigned: int = 0
    ) -> Source | None:
        """None unless each value would act as it does in a statement of its own.

        The first `assigned` values are stored in their columns, and the others are compared with theirs.
        """

    def join(
        self, table: Table, columns: Sequence[TableColumn], where: Where, keys: Batch, most: int
    ) -> Answers | None:
        source = self.source(table, with_numbers(keys), [*(column for column, _ in where.operands), None])
        if source is None:
            return None
        selected = ", ".join([source.references[-1], *(f"t.{column.sql}" for column in columns)])
        on = where.sql(source.references.__getitem__, "t.")
        fields = [column.field for column in columns]
        parts = []
        for part in source.sql(range(len(keys))):
            sql = f"SELECT {selected} FROM {part} JOIN {table.sql} t ON {on} LIMIT {most + 1}"
            result = self._fetch(sql, [_NUMBER, *fields])
            most -= len(result)
            if most < 0:
                return None
            parts.append(Answers.numbered(fields, result))
        return Answers.concat(parts)

    def _fetch(self, sql: str, fields: Sequence[Field]) -> Batch:
        """A dialect can save the work of describing the result."""
        return self.session.fetch(sql)

    def set_based(self, statement: Statement, batch: Batch) -> Send | None:
        columns = [*statement.columns, *(column for column, _ in statement.where.operands)]
        source = self.source(statement.table, batch, columns, len(statement.sets))
        if source is None:
            return None
        pairs = zip(statement.columns, source.references, strict=False)
        words = {
            "table": statement.table.sql,
            "sets": ", ".join(f"{self.assigned}{column.sql} = {reference}" for column, reference in pairs),
            "on": statement.where.renumbered(len(statement.sets)).sql(source.references.__getitem__, "t."),
        }
        template = self.update if statement.verb == "UPDATE" else self.delete

        def send(rows: range) -> None:
            for part in source.sql(rows):
                self.session.execute_text(template.format(source=part, **words))

        return send

    def execute(self, sql: str, parameters: Row) -> None:
        self.session.execute_text(filled(self.session.syntax, sql, parameters))

    def in_order(self, calls: Sequence[Call]) -> None:
        if self._script is None or len(calls) < 2:
            super().in_order(calls)
            return
        texts = [filled(self.session.syntax, call.statement.sql, call.parameters) for call in calls]
        fitting = self.session.statement_bytes // (4 * max(map(len, texts)))
        most = max(min(STATEMENTS_A_TRIP, fitting), 1)
        for start in range(0, len(texts), most):
            self.session.execute_text(self._script.format(";".join(texts[start : start + most])))

    @property
    def _script(self) -> str | None:
        """How several statements go in one round trip, if they can."""
        return "{}"


def with_numbers(batch: Batch) -> Batch:
    return batch.add(Column(_NUMBER, pl.int_range(len(batch), eager=True)))
