"""Database join: runs a query for each row, and adds each result to the row.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> query = "select name from city where id = ?"
>>> join = step("DBJoin", connection="db", sql=query, parameter={"field": {"name": "id"}})
>>> show(grid("id:Integer", [1, 2]), join, connections=[db.connection()])
id | name
1 | Köln
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, ConnectionName, Effects, Fields, Operator, Output, Rejected, SqlText, Tags, tag
from pykitchen.db.keyed.dialect import Answers, dialect_of
from pykitchen.db.keyed.query import Query
from pykitchen.db.session import Session
from pykitchen.values import sizes

RESULT_ROWS = 20_000
"""As many rows are asked for at a time as are likely to give this many results."""


class Parameter(Tags):
    field: str = tag("name", "The field for the next `?`.", code="parameter_field")
    no_effect = ("type",)


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    sql: str = tag("sql", "The query.")
    expand: bool = tag("replace_vars", "Replace variables in it.")
    limit: int = tag("rowlimit", "The most results for one row; 0 for all.")
    outer: bool = tag("outer_join", "Pass on a row without results, with nulls.")
    parameters: tuple[Parameter, ...] = tag("parameter/field", "The values for the `?` markers.")


class DatabaseJoin(Operator[Settings]):
    error_code = "DBJOIN001"

    session: Session
    sql: str
    query: Query
    stride = 1
    """How many rows to ask for next."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(queries=[SqlText(settings.connection, settings.sql, settings.expand)])

    def start(self) -> None:
        settings = self.settings
        self.session = self.connect(settings.connection)
        self.sql = self.session.native(self.variables.expand(settings.sql) if settings.expand else settings.sql)
        self.query = Query(dialect_of(self.session), self.sql, settings.limit)

    def bind(self, fields: Fields) -> None:
        self.session.expect(self.sql, with_parameters=True)

    def process(self, batch: Batch) -> Iterator[Output]:
        given = batch.select(parameter.field for parameter in self.settings.parameters).settled()
        if not len(batch) and self.query.only_reads:
            self.query.run(Batch.nulls(given.fields, 1), going_on=True)
            yield batch.add(*Batch.nulls(self.query.fields or ()).columns).cloned()
        start = 0
        while start < len(batch):
            rows = batch.slice(start, self.stride)
            answers, failures = self.query.run(given.slice(start, self.stride), self.copy.has_error_hop)
            reached = failures[0].row if failures and not self.copy.has_error_hop else len(rows)
            answered = pl.int_range(reached, dtype=pl.UInt32, eager=True)
            answered = answered.filter(~answered.is_in([failure.row for failure in failures]))
            self._count(answers, len(answered))
            if len(answered):
                yield self._joined(rows, answered, answers).cloned()
            if failures:
                yield Rejected(batch, [failure._replace(row=start + failure.row) for failure in failures])
            start += len(rows)
            likely_to_fit = RESULT_ROWS * len(rows) // max(len(answers.asked), len(rows))
            self.stride = max(min(32 * self.stride, likely_to_fit, sizes.fitting(len(rows), answers.rows.bytes)), 1)

    def _count(self, answers: Answers, queries: int) -> None:
        """Kettle counts each attempt to fetch a result, and makes none beyond the limit."""
        at_limit = (answers.asked.unique_counts() == self.settings.limit).sum()
        self.counts.input += queries + len(answers.asked) - int(at_limit)

    def _joined(self, rows: Batch, answered: pl.Series, answers: Answers) -> Batch:
        if not self.settings.outer:
            return rows.take(answers.asked).add(*answers.rows.columns)
        found = answers.asked.to_frame("row").with_row_index("place")
        pairs = answered.to_frame("row").join(found, "row", "left").sort("row", "place")
        return rows.take(pairs["row"]).add(*answers.rows.take(pairs["place"]).columns)
