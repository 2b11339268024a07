"""What a session knows of a table."""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from pykitchen.core.errors import KettleError
from pykitchen.values.column import Column
from pykitchen.values.fields import Field


class NoSuchColumn(KettleError):
    """The table lacks a column that a step names."""


class TableColumn(NamedTuple):
    sql: str
    """The quoted name."""
    field: Field
    """What reading it gives."""
    type: str
    """The database's name for its type, where the dialect needs that."""
    casts_null_tests: bool = False
    """Its database cannot test a marker for null unless that is given a type."""

    def takes(self, values: Column) -> Column:
        """The values as they are meant for this column: days stay days where the server's times have another zone."""
        return values.but(zone=self.field.zone) if self.field.zone and not values.field.zone else values


@dataclass(frozen=True)
class Table:
    sql: str
    """The quoted name, with its schema."""
    columns: tuple[TableColumn, ...]
    plain: bool = False
    """A bulk load acts as INSERT would: it is no view, and has no rules or row security."""
    inert: bool = False
    """It plainly has nothing that acts on an INSERT, so the catalogue need not be asked."""

    def column(self, *spellings: str) -> TableColumn:
        """The column with the first of these names that one has, or else with one of them in another case."""
        for spelling in spellings:
            if spelling in self._by_name:
                return self._by_name[spelling]
        for spelling in spellings:
            if spelling.lower() in self._by_lower_name:
                return self._by_lower_name[spelling.lower()]
        names = ", ".join(column.field.name for column in self.columns)
        raise NoSuchColumn(f"The table {self.sql} has no column [{spellings[-1]}]; it has: {names}")

    @cached_property
    def _by_name(self) -> dict[str, TableColumn]:
        return {column.field.name: column for column in reversed(self.columns)}

    @cached_property
    def _by_lower_name(self) -> dict[str, TableColumn]:
        return {column.field.name.lower(): column for column in reversed(self.columns)}
