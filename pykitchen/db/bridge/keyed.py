"""Keyed statements through JDBC. They are Kettle's own, one for each row, but Java does the going through the rows."""

from collections.abc import Sequence, Set

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.db.bridge import cells
from pykitchen.db.bridge.session import Bridge
from pykitchen.db.bridge.statements import Parameters, Run, Statements
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.keyed.statements import Call, Statement
from pykitchen.db.session import Row, generated
from pykitchen.db.table import TableColumn
from pykitchen.db.writes import Send
from pykitchen.jvm import columns
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field, Type

_NUMBER = Field("\0row", Type.INTEGER)
_FEW_NAMES = 3
"""Those of a table, with its schema and catalog."""


class BridgeDialect(Dialect):
    session: Bridge

    def __init__(self, session: Bridge) -> None:
        super().__init__(session)
        kind = session.kind
        self.has_sequences = bool(kind.next_value)
        self.has_auto_increment = kind.has_auto_increment
        self.numbered_unknown_key = kind.numbered_unknown_key
        self.numbered_unknown_row = kind.numbered_unknown_row
        self.takes_zero_key = kind.takes_zero_key

    def view_definitions(self, names: Set[str]) -> list[str]:
        """JDBC does not tell them. Asking for each word of a query would cost more than running it for each row."""
        if len(names) > _FEW_NAMES:
            return [""]
        with self.session.using():
            spellings = {spelling for name in names for spelling in self.session.spellings(name)}
            places = [place for name in spellings for place in self.session.objects.named("", name)]
        return [] if places and all(place.is_table for place in places) else [""]

    # One row

    def rows(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int = 0) -> list[Row]:
        found = []
        for run in self.session.asked(sql, Parameters.of_rows(self.session, [parameters]), fields, limit, False):
            if run.failure:
                raise DatabaseError(run.failure.message)
            found += cells.values(run.answers, [Type.INTEGER, *(field.type for field in fields)])
        return [row[1:] for row in found]

    def insert_numbered(self, statement: Statement, parameters: Row) -> int:
        crossed = Parameters.of_rows(self.session, [parameters])
        keys = self.session.keys_of(statement.sql, crossed, statement.table.columns[0], crossed.rows)
        return generated(statement.table, keys, 1)[0]

    # Many rows

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        answers, failures = self.each(sql, given, fields, limit, going_on=False)
        if failures and self.session.errors_abort:
            raise DatabaseError(failures[0].message)
        return None if failures else answers

    def each(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, going_on: bool
    ) -> tuple[Answers, list[Failure]]:
        runs: list[Run] = []
        for run in self.session.asked(sql, self.session.crossed(given), fields, limit, going_on):
            runs.append(run)
            if run.failure and not going_on:
                break
        failures = [run.failure for run in runs if run.failure]
        found = columns.unpacked(b"".join(run.answers for run in runs), [_NUMBER, *fields])
        if failures:  # a result may break off
            found = found.filter(~found[0].values.is_in([failure.row for failure in failures]))
        return Answers(found[0].values.cast(pl.UInt32), Batch.of(found.columns[1:], len(found))), failures

    def set_based(self, statement: Statement, batch: Batch) -> Send | None:
        """`batch` has the values that are set, and then those that are tested."""
        return Statements(self.session.crossed(batch), [statement.sql]).together

    def in_order(self, calls: Sequence[Call]) -> None:
        if calls:
            pairs = [(call.statement.sql, call.parameters) for call in calls]
            Statements.of(self.session, pairs).together(range(len(calls)))
