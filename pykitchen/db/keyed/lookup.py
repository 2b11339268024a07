"""The first row of a table that matches each key. The database does the matching."""

from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.db.cached import cached_property
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.asking import one_by_one
from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.keyed.identity import exact_key, first_alike
from pykitchen.db.keyed.repeatable import has_no_effect, is_repeatable
from pykitchen.db.keyed.statements import Where
from pykitchen.db.keyed.values import Values
from pykitchen.db.keyed.writes import WINDOW, is_worth_sets
from pykitchen.db.session import Row
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type


class Matches(NamedTuple):
    """One row for each row that was looked up."""

    hits: pl.Series
    """0 for no match. It is only above 1 if the look-up is `counting`."""
    rows: Batch
    """Nulls where there is none."""

    @classmethod
    def first(cls, answers: Answers, height: int) -> "Matches":
        frame = answers.asked.to_frame("asked").with_row_index()
        firsts = frame.group_by("asked").agg(pl.col("index").min(), pl.len())
        places = pl.repeat(None, height, dtype=pl.UInt32, eager=True).scatter(firsts["asked"], firsts["index"])
        count = pl.zeros(height, pl.UInt32, eager=True).scatter(firsts["asked"], firsts["len"])
        return cls(count, answers.rows.take(places))

    def take(self, rows: pl.Series) -> "Matches":
        return Matches(self.hits.gather(rows), self.rows.take(rows))


class Lookup:
    def __init__(
        self,
        dialect: Dialect,
        table: Table,
        columns: Sequence[TableColumn],
        where: Where,
        *,
        order: str = "",
        aliases: Sequence[str] = (),
        counting: bool = False,
    ) -> None:
        """`order` is the user's SQL, which may use the `aliases` of the columns."""
        self.dialect = dialect
        self.table = table
        self.where = where
        self.fields = [column.field for column in columns]
        self._columns = list(columns) or [where[0].column if where else table.columns[0]]
        self._limit = 2 if counting else 1
        names = aliases if order and aliases else [f"c{n}" for n in range(len(self._columns))]
        pairs = zip(self._columns, map(dialect.session.quote, names), strict=True)
        selected = ", ".join(f"{column.sql} AS {name}" for column, name in pairs)
        self._head = f"SELECT {selected} FROM {table.sql}"
        self._tail = f" ORDER BY {dialect.session.native(order)}" if order else ""
        self._read = [column.field for column in self._columns]
        self._single = dialect.limited(self._sql(where), self._limit)
        self._positions = where.marked()[1]
        self._joins = any(term.is_equality for term in where)
        if any(field.type == Type.NUMBER for field in self.fields):
            dialect.session.expect(self._single, with_parameters=True)

    def one(self, values: Values, row: int) -> list[Row]:
        """The first match of one row, and the second if `counting`."""
        return self.dialect.rows(self._single, values.parameters(self._positions, row), self._read, self._limit)

    def many(self, batch: Batch) -> Matches | None:
        """None if the rows have to be looked up one by one, as when the database refuses one of them."""
        if not self._is_repeatable:
            return None
        session = self.dialect.session
        keys = Batch.of((session.storable(batch[position]) for position in self.where.positions), len(batch))
        first = first_alike(list(map(exact_key, keys.columns)), len(keys))
        is_first = first == pl.int_range(len(keys), dtype=pl.UInt32, eager=True)
        keys = keys.filter(is_first)
        parts: list[Answers] = []
        with suppress(DatabaseError, BadRows), session.attempt():
            for where, rows in self.where.renumbered().without_null_safety(keys, session):
                some = keys.take(rows).select(where.positions)
                if (answers := self._answers(where.renumbered(), some)) is None:
                    return None
                parts.append(Answers(rows.gather(answers.asked), answers.rows))
            matches = self._matches(Answers.concat(parts), len(keys))
            return matches if len(keys) == len(batch) else matches.take((is_first.cum_sum() - 1).gather(first))
        return None

    def all(self, batch: Batch, going_on: bool) -> tuple[Matches, list[Failure]]:
        """Also gives the rows that the database refuses. Unless `going_on`, the first of them ends it."""
        parts = []
        failures: list[Failure] = []
        for start in range(0, len(batch) or 1, WINDOW):
            some = batch.slice(start, WINDOW)
            refused: list[Failure] = []
            matches = self.many(some) if is_worth_sets(len(some)) else None
            if matches is None:
                matches, refused = self._each(some, going_on)
            parts.append(matches)
            failures += [failure._replace(row=start + failure.row) for failure in refused]
        return Matches(pl.concat([part.hits for part in parts]), Batch.concat([part.rows for part in parts])), failures

    def everything(self, first: Sequence[TableColumn]) -> Batch:
        """All rows of the table: the columns `first`, then those that are looked up."""
        columns = [*first, *self._columns[: len(self.fields)]]
        names = ", ".join(column.sql for column in columns)
        content = self.dialect.session.fetch(f"SELECT {names} FROM {self.table.sql}{self._tail}")
        pairs = zip(columns, content.columns, strict=True)
        return Batch.of(Column(column.field, read.values) for column, read in pairs)

    @cached_property
    def _is_repeatable(self) -> bool:
        """Reads the catalogue, which has to be done first since attempts cannot be nested."""
        is_table = self.dialect.catalogue(self.table).isolated
        return has_no_effect(self.dialect, self._tail) and (is_table or is_repeatable(self.dialect, self.table.sql))

    def _each(self, batch: Batch, going_on: bool) -> tuple[Matches, list[Failure]]:
        if is_worth_sets(len(batch)):
            given = batch.select(self._positions)
            if outcome := self.dialect.each(self._single, given, self._read, self._limit, going_on):
                return self._matches(outcome[0], len(batch)), outcome[1]
        values = Values(self.dialect.session, batch)
        asked, found, failures = one_by_one(
            self.dialect.session, len(batch), lambda row: self.one(values, row), going_on
        )
        return self._matches(Answers.of(self._read, asked, found), len(batch)), failures

    def _matches(self, answers: Answers, height: int) -> Matches:
        return Matches.first(Answers(answers.asked, answers.rows.select(range(len(self.fields)))), height)

    def _answers(self, where: Where, keys: Batch) -> Answers | None:
        """A join is quickest, but gives no first match: keys with several are asked for as a single row would be."""
        joined = None
        if self._joins and keys.fields:
            joined = self.dialect.join(self.table, self._columns, where, keys, 2 * len(keys) + 1000)
            self._joins = joined is not None
        if joined is None:
            return self._ask(where, keys)
        doubtful = joined.asked.is_duplicated()
        if not doubtful.any():
            return joined
        again = joined.asked.filter(doubtful).unique()
        if (answers := self._ask(where, keys.take(again))) is None:
            return None
        certain = Answers(joined.asked.filter(~doubtful), joined.rows.filter(~doubtful))
        return Answers.concat([certain, Answers(again.gather(answers.asked), answers.rows)])

    def _ask(self, where: Where, keys: Batch) -> Answers | None:
        compared = [column for column, _ in where.operands]
        return self.dialect.answers(self._sql(where), keys, self._read, self._limit, compared)

    def _sql(self, where: Where) -> str:
        condition = f" WHERE {where.marked()[0]}" if where else ""
        return self._head + condition + self._tail
