"""A user's query, run once for each row."""

from collections.abc import Sequence
from contextlib import suppress

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.asking import one_by_one
from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.keyed.identity import first_alike
from pykitchen.db.keyed.joining import JoiningDialect
from pykitchen.db.keyed.repeatable import is_repeatable
from pykitchen.db.keyed.writes import is_worth_sets
from pykitchen.db.session import Cells, Row
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field


class Query:
    def __init__(self, dialect: Dialect, sql: str, limit: int) -> None:
        self._dialect = dialect
        self._session = dialect.session
        self._limit = max(limit, 0)
        statements = self._session.syntax.statements(sql)
        self._sql = statements[0] if len(statements) == 1 else sql
        self.fields: Sequence[Field] | None = None
        """Those of the first result."""

    @cached_property
    def only_reads(self) -> bool:
        """Then it does not matter how often it runs. Any other query runs exactly once for each row."""
        is_query = self._session.syntax.first_word(self._sql) in ("SELECT", "WITH")
        return is_query and is_repeatable(self._dialect, self._sql)

    @property
    def is_cut_by_server(self) -> bool:
        """Whether it is a server that answers, and with no more rows than the limit."""
        return isinstance(self._dialect, JoiningDialect) and self._dialect.limited(self._sql, 1) != self._sql

    def run(self, given: Batch, going_on: bool) -> tuple[Answers, list[Failure]]:
        """The answers in the order of the rows, and the rows that are refused. Unless `going_on`, one ends it."""
        if answers := self.at_once(given):
            return answers, []
        if self.fields and (outcome := self._dialect.each(self._sql, given, self.fields, self._limit, going_on)):
            return outcome
        parameters = self._session.parameters(given)
        asked, found, failures = one_by_one(self._session, len(given), lambda row: self._one(parameters[row]), going_on)
        rows = self._session.batch(Cells(self.fields or (), found))
        return Answers(pl.Series(asked, dtype=pl.UInt32), rows), failures

    def at_once(self, given: Batch) -> Answers | None:
        """The answers in the order of the rows, if the `fields` are known and the rows need not go one by one."""
        if self.fields and is_worth_sets(len(given)) and self.only_reads:
            with suppress(DatabaseError, BadRows), self._session.attempt():
                return self._together(given, self.fields)
        return None

    def _one(self, parameters: Row) -> Sequence[Sequence[object]]:
        with self._session.lock:
            result = self._session.cells(self._sql, parameters, self._limit)
            if self.fields is None:
                self.fields = self._dialect.described(self._sql, parameters, result.fields)
        return result.rows

    def _together(self, given: Batch, fields: Sequence[Field]) -> Answers | None:
        firsts = first_alike([column.values for column in given.columns], len(given))
        rows = firsts.to_frame("first").with_row_index("row")
        distinct = rows["first"].unique().sort()
        answers = self._dialect.answers(self._sql, given.take(distinct), fields, self._limit)
        if answers is None:
            return None
        found = distinct.gather(answers.asked).to_frame("first").with_row_index("place")
        if self._limit:
            found = found.filter(pl.col("place").rank("ordinal").over("first") <= self._limit)
        pairs = rows.join(found, "first").sort("row", "place")
        return Answers(pairs["row"], answers.rows.take(pairs["place"]))
