"""Dynamic SQL row: joins each row to the result of the query that it carries.

>>> join = step("DynamicSQLRow", connection="db", sql_fieldname="query", sql="select 0 as answer")
>>> show(grid("query", ["select 6 * 7"]), join, connections=[db.connection()])
query | answer
select 6 * 7 | 42
"""

from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.api import (
    UNKNOWN,
    Batch,
    ConnectionName,
    Effects,
    Failure,
    Field,
    Fields,
    KettleError,
    Operator,
    Output,
    Rejected,
    SqlText,
    Tags,
    tag,
)
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import FETCH_ROWS, Cells, Session
from pykitchen.values import sizes


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    field: str = tag("sql_fieldname", "The field with the query.")
    template: str = tag("sql", "A query that gives the names and types of the new fields.")
    expand: bool = tag("replace_vars", "Replace variables in the queries.")
    limit: int = tag("rowlimit", "The most rows of each query; 0 for all.")
    outer: bool = tag("outer_join", "Keep a row whose query finds nothing.")
    on_change: bool = tag("query_only_on_change", "Reuse the result while the query stays the same.")


class DynamicSqlRow(Operator[Settings]):
    error_code = "DynamicSQLRow001"

    session: Session
    added: Sequence[Field]
    last_sql: str | None = None
    last_rows: Sequence[Sequence[Any]] = ()

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(queries=[SqlText(settings.connection, settings.template), SqlText(settings.connection, UNKNOWN)])

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)

    def bind(self, fields: Fields) -> None:
        if not self.settings.template.strip():
            raise KettleError("The template SQL is empty")
        self.added = self.session.cells(self._expanded(self.settings.template), limit=1).fields

    def process(self, batch: Batch) -> Iterator[Output]:
        owners: list[int] = []
        rows: list[Sequence[Any]] = []
        size = 0
        failures: list[Failure] = []
        nothing = [[None] * len(self.added)] if self.settings.outer else []
        queries = [self._expanded(sql or "") for sql in batch[self.settings.field].texts()]
        outcomes = self._outcomes(queries)
        for number, sql in enumerate(queries):
            try:
                found = self._result(sql, outcomes) or nothing
            except DatabaseError as error:
                failures.append(Failure(number, str(error)))
                if self.copy.has_error_hop:
                    continue
                break
            owners += [number] * len(found)
            rows += found
            size += sizes.weight(found)
            if len(rows) >= FETCH_ROWS or size >= sizes.GATHERED_BYTES:
                yield self._joined(batch, owners, rows)
                owners = []
                rows = []
                size = 0
        yield self._joined(batch, owners, rows)
        yield Rejected(batch, failures)

    def _joined(self, batch: Batch, owners: list[int], rows: list[Sequence[Any]]) -> Batch:
        return batch.take(owners).add(*self.session.batch(Cells(self.added, rows)).columns).cloned()

    def _expanded(self, sql: str) -> str:
        return self.session.native(self.variables.expand(sql) if self.settings.expand else sql)

    def _outcomes(self, queries: Sequence[str]) -> Iterator[Cells | DatabaseError]:
        """Nothing runs until the first is taken."""
        return self.session.cells_each(queries, self.added, self.settings.limit)

    def _result(self, sql: str, outcomes: Iterator[Cells | DatabaseError]) -> Sequence[Sequence[Any]]:
        """`outcomes` are those of all rows, which only serve if each row runs its query."""
        settings = self.settings
        self.counts.input += 1
        if settings.on_change and sql == self.last_sql:
            return self.last_rows
        outcome = next(self._outcomes([sql]) if settings.on_change else outcomes)
        if isinstance(outcome, DatabaseError):
            raise outcome
        fields, rows = outcome
        if rows and _types(fields) != _types(self.added):
            raise DatabaseError(f"The query gives ({_types(fields)}), but the template has ({_types(self.added)})")
        is_cut = 0 < settings.limit == len(rows)  # Kettle then does not try to fetch another
        self.counts.input += len(rows) - 1 if is_cut else len(rows)
        self.last_sql = sql
        self.last_rows = rows
        return rows


def _types(fields: Sequence[Field]) -> str:
    return ", ".join(field.type.value for field in fields)
