"""Keyed statements. They name their values by position in a batch, and can be spelled for one row or for many."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, NamedTuple

import polars as pl

from pykitchen.db.session import Row, Session, insert_one
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch

EQUAL = "="
NULL_SAFE = "= ~NULL"
BETWEEN = "BETWEEN"
IS_NULL = "IS NULL"
IS_NOT_NULL = "IS NOT NULL"
OPEN_START = "IS NULL OR <="

Marker = Callable[[int], str]
"""The SQL that stands for the value at a position."""


class Term(NamedTuple):
    column: TableColumn
    test: str
    """One of the constants here, or else an operator."""
    positions: tuple[int, ...] = ()

    @property
    def is_equality(self) -> bool:
        return self.test in (EQUAL, NULL_SAFE)

    def sql(self, column: str, marker: Marker) -> str:
        if self.test == NULL_SAFE:
            one = marker(self.positions[0])
            again = marker(self.positions[0])
            if self.column.casts_null_tests:
                again = f"CAST({again} AS VARCHAR(256))"
            return f"({column} = {one} OR {column} IS NULL AND {again} IS NULL)"
        if self.test == OPEN_START:
            return f"({column} IS NULL OR {column} <= {marker(self.positions[0])})"
        return f"{column} {self.test} {' AND '.join(map(marker, self.positions))}".rstrip()


class Where(tuple[Term, ...]):
    """Terms that must all hold."""

    __slots__ = ()

    @property
    def operands(self) -> list[tuple[TableColumn, int]]:
        """Each value that is tested, with its column."""
        return [(term.column, position) for term in self for position in term.positions]

    @property
    def positions(self) -> list[int]:
        """Those of the `operands`."""
        return [position for term in self for position in term.positions]

    def sql(self, marker: Marker, prefix: str = "") -> str:
        return " AND ".join(term.sql(prefix + term.column.sql, marker) for term in self)

    def marked(self) -> tuple[str, list[int]]:
        """The SQL with `?` markers, and the position of the value for each."""
        positions: list[int] = []

        def marker(position: int) -> str:
            positions.append(position)
            return "?"

        return self.sql(marker), positions

    def renumbered(self, first: int = 0) -> "Where":
        """For a batch that holds the `operands` in their order, from the position `first` on."""
        numbers = iter(range(first, first + len(self.operands)))
        return Where(term._replace(positions=tuple(next(numbers) for _ in term.positions)) for term in self)

    def without_null_safety(self, batch: Batch, session: Session) -> Iterator[tuple["Where", pl.Series]]:
        """Conditions with only `=` or `IS NULL`, which a database can join by, each with the rows that it is for."""
        safe = [n for n, term in enumerate(self) if term.test == NULL_SAFE]
        if not safe:
            yield self, pl.int_range(len(batch), dtype=pl.UInt32, eager=True)
            return
        nulls = pl.DataFrame({str(n): session.storable(batch[self[n].positions[0]]).values.is_null() for n in safe})
        for pattern, rows in nulls.with_row_index().group_by(nulls.columns):
            terms = list(self)
            for n, is_null in zip(safe, pattern, strict=True):
                terms[n] = Term(self[n].column, IS_NULL) if is_null else self[n]._replace(test=EQUAL)
            yield Where(terms), rows["index"]


@dataclass(frozen=True, eq=False)
class Statement:
    verb: Literal["INSERT", "UPDATE", "DELETE"]
    table: Table
    sets: Sequence[tuple[TableColumn, int]] = ()
    """The columns that it writes, each with the position of its value."""
    where: Where = Where()  # noqa: RUF009
    generates: int | None = None
    """For an INSERT whose row the database numbers, in the first column of `table`: the position for that number."""

    @property
    def columns(self) -> list[TableColumn]:
        return [column for column, _ in self.sets]

    @cached_property
    def positions(self) -> list[int]:
        """Of the values for the markers of `sql`."""
        return [position for _, position in self.sets] + self.where.marked()[1]

    @cached_property
    def sql(self) -> str:
        if self.verb == "INSERT":
            return insert_one(self.table, self.columns)
        if self.verb == "DELETE":
            return f"DELETE FROM {self.table.sql} WHERE {self.where.marked()[0]}"
        assignments = ", ".join(f"{column.sql} = ?" for column in self.columns)
        return f"UPDATE {self.table.sql} SET {assignments} WHERE {self.where.marked()[0]}"


class Call(NamedTuple):
    """A statement for one row."""

    statement: Statement
    parameters: Row
