"""Keyed SQL in a form that any database takes. A subclass states what its database can do better."""

import itertools
import re
from collections.abc import Sequence, Set
from contextlib import closing
from typing import Any, ClassVar, NamedTuple

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.db import databases
from pykitchen.db.catalogue import Catalogue
from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed import cells
from pykitchen.db.keyed.statements import Call, Statement, Where
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import Row, Session, generated
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field

_UNITED_QUERIES = 200
_UNITED_VALUES = 2000
"""The most in one UNION."""


class Answers(NamedTuple):
    """The rows that a query gave for many sets of values."""

    asked: pl.Series
    """For each row, the number of its set."""
    rows: Batch

    @classmethod
    def of(cls, fields: Sequence[Field], asked: Sequence[int], rows: Sequence[Row]) -> "Answers":
        columns = (Column.of(field, [row[n] for row in rows]) for n, field in enumerate(fields))
        return cls(pl.Series(asked, dtype=pl.UInt32), Batch.of(columns, len(rows)))

    @classmethod
    def numbered(cls, fields: Sequence[Field], result: Batch) -> "Answers":
        """From a result that has the number as its first column. A UNION may have changed the types."""
        number, *columns = result.columns
        rows = Batch.of(itertools.starmap(_restored, zip(fields, columns, strict=True)), len(result))
        return cls(number.values.cast(pl.Float64).cast(pl.UInt32), rows)

    @classmethod
    def concat(cls, parts: Sequence["Answers"]) -> "Answers":
        return cls(pl.concat([part.asked for part in parts]), Batch.concat([part.rows for part in parts]))


def _restored(field: Field, column: Column) -> Column:
    if field.is_unchecked:  # it has come as it is, or as a plain number
        return Column(field, column.stored.cast(pl.String).replace({"0": "N", "1": "Y"}))
    return Column(field, column.to(field.type))


class Dialect:
    has_limit: ClassVar[bool] = False
    """A query can end in `LIMIT n`."""
    has_sequences: bool = True
    has_auto_increment: bool = True
    numbered_unknown_key: int = 0
    """The key that a dimension gives for an unknown value, if the database numbers the rows."""
    numbered_unknown_row: int = 0
    """The key with which its unknown row is then inserted."""
    takes_zero_key: bool = True
    """An INSERT may name a column that the database numbers."""
    views_named: ClassVar[str] = ""
    """Gives the query of each view whose name in lower case is among `{names}`."""

    def __init__(self, session: Session) -> None:
        self.session = session
        self.zone = ""

    # The table

    def table(self, schema: str, name: str) -> Table:
        """A missing one does not spoil the transaction: it only matters once a row arrives."""
        with self.session.guarded(going_on=False):
            return self.session.table(schema, name)

    def catalogue(self, table: Table) -> Catalogue:
        return self.session.catalogue(table)

    def view_definitions(self, names: Set[str]) -> list[str]:
        """The queries of the views with these names, in any schema and case. One that cannot be read is blank."""
        if not self.views_named:
            return ["" for _, name in self.session.listing("views") if name.lower() in names]
        listed = ", ".join(map(self.session.string_literal, sorted(names)))
        return [query or "" for (query,) in self.session.fetch(self.views_named.format(names=listed)).text_rows()]

    def twins(self, table: Table, column: TableColumn, texts: pl.Series) -> pl.Series | None:
        """Values that are equal at least where the column takes the texts as equal; None if that is unknown."""
        letters = texts.str.normalize("NFKD").str.to_lowercase().str.replace_many({"ß": "ss", "æ": "ae", "œ": "oe"})
        return letters.str.replace_all(r"[^!-~\p{Han}]", "")

    # One row

    def rows(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int = 0) -> list[Row]:
        """A query's rows, with their values in column form."""
        rows = cells.read(fields, self._known_cells(sql, parameters, fields, limit), self.zone)
        if rows is None:
            columns = zip(fields, self.session.fetch(sql, parameters, limit).columns, strict=True)
            return list(zip(*(column.to(field.type).to_list() for field, column in columns), strict=True))
        return rows

    def _known_cells(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int) -> Sequence[Sequence[Any]]:
        """A dialect can save the work of describing the result."""
        return self._cells(sql, parameters, limit)

    def execute(self, sql: str, parameters: Row) -> None:
        self.session.execute(sql, parameters)

    def _cells(self, sql: str, parameters: Row, limit: int = 0) -> Sequence[Sequence[Any]]:
        return self.session.cells(sql, parameters, 0 if self.has_limit else limit).rows[: limit or None]

    def insert_numbered(self, statement: Statement, parameters: Row) -> int:
        """Run an INSERT for the key that the database gives the row."""
        with self.session.using(), closing(self.session.driver.cursor()) as cursor:
            key = self.session._insert_for_key(cursor, statement.table.columns[0], statement.sql, parameters)
        return generated(statement.table, [key], 1)[0]

    def limited(self, sql: str, limit: int) -> str:
        """The query, cut to `limit` rows if it can take one more clause."""
        takes_it = self.has_limit and not re.search(r"\b(LIMIT|FETCH|OFFSET|FOR|LOCK)\b|;", self.code(sql))
        return f"{sql}\nLIMIT {limit}" if limit and takes_it else sql

    def code(self, sql: str) -> str:
        return self.session.syntax.code(sql)

    def described(self, sql: str, parameters: Row, fields: Sequence[Field]) -> Sequence[Field]:
        """The `fields` of a query, with what only a prepared statement tells Kettle."""
        return fields

    def fields_of(self, table: Table, columns: Sequence[TableColumn]) -> Sequence[Field]:
        """As Kettle describes the columns when a step adds them to its rows."""
        names = ", ".join(f"{column.sql} AS c{n}" for n, column in enumerate(columns))
        fields = [column.field for column in columns]
        return self.described(f"SELECT {names} FROM {table.sql}", (), fields) if columns else fields

    # Many rows

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        """Run a query once for each row of `given`, in few round trips. None if it has to be done one by one.

        The answers to one row keep their order. Only the first `limit` of them, if that is not 0, are needed.
        `columns` are those that the markers are compared with, if known.
        """
        if "ORDER" in self.code(sql) or (limit and " = ?" not in self.code(sql)):  # too many rows might match
            return None
        return self._united(sql, given, fields)

    def each(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, going_on: bool
    ) -> tuple[Answers, list[Failure]] | None:
        """Run a query exactly once for each row, in their order. Unless `going_on`, the first refusal ends it.

        None if that is no quicker here than a call for each row.
        """
        return None

    def _united(self, sql: str, given: Batch, fields: Sequence[Field]) -> Answers:
        rows = self.session.parameters(given)
        fitting = _UNITED_VALUES // max(len(given.fields), 1)
        size = max(min(_UNITED_QUERIES, fitting), 1)
        parts = []
        for start in range(0, len(rows), size):
            some = rows[start : start + size]
            union = " UNION ALL ".join(
                f"SELECT {start + n} AS row_asked, q.* FROM (\n{sql}\n) q" for n in range(len(some))
            )
            parts.append(Answers.numbered(fields, self.session.fetch(union, tuple(itertools.chain(*some)))))
        return Answers.concat(parts)

    def join(
        self, table: Table, columns: Sequence[TableColumn], where: Where, keys: Batch, most: int
    ) -> Answers | None:
        """All matches of the keys, in any order. None if the database cannot join by them or finds over `most`."""
        return None

    def set_based(self, statement: Statement, batch: Batch) -> Send | None:
        """Make an UPDATE or DELETE ready for rows that address different rows of the table, if it can be done."""
        return None

    def in_order(self, calls: Sequence[Call]) -> None:
        """Bound values go as arrays, one for each run of the same statement."""
        if self.session.pipelines and not self.session.errors_abort:  # else it would nest a savepoint in the caller's
            in_turn = self.session.in_turn(lambda place: (calls[place].statement.sql, calls[place].parameters))
            if failure := in_turn(range(len(calls)), False):
                raise DatabaseError(failure.message)
            return
        with self.session.using(), closing(self.session.driver.cursor()) as cursor:
            for statement, run in itertools.groupby(calls, lambda call: call.statement):
                if isinstance(self.session, LiteralSession):
                    for call in run:
                        self.session._send(cursor, statement.sql, call.parameters)
                else:
                    self.session._send_many(cursor, statement.sql, [call.parameters for call in run])


def dialect_of(session: Session) -> Dialect:
    database = databases.of(session.connection)
    cls: type[Dialect] = database.load(database.keyed) if database.keyed else Dialect
    return cls(session)
