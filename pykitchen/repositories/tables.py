"""The rows of a repository's tables, alike on every database."""

from collections.abc import Iterable, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

from pykitchen.db.session import Session
from pykitchen.model.xml import Node
from pykitchen.values.python import python_values

_MOST_IN_LIST = 1000


class Row(dict[str, Any]):
    """By column names in upper case."""

    def text(self, column: str) -> str:
        """As a file would have it."""
        value = self.get(column)
        if isinstance(value, float | Decimal) and value == int(value):
            return str(int(value))
        if isinstance(value, datetime):
            return f"{value:%Y/%m/%d %H:%M:%S}.{value.microsecond // 1000:03}"
        return "" if value is None else str(value)

    def number(self, column: str) -> int:
        """Null is 0, which no row has for its id."""
        return int(self.get(column) or 0)

    def flag(self, column: str, default: bool = False) -> str:
        """`Y` or `N`, whether the column is a boolean, a number or a letter."""
        return "Y" if Node("", self.text(column)).flag(".", default) else "N"

    def moment(self, column: str) -> datetime | None:
        value = self.get(column)
        return value if isinstance(value, datetime) else None


class Tables:
    def __init__(self, session: Session, spellings: Iterable[str] = ()) -> None:
        self._session = session
        self._spellings = {name.upper(): name for name in spellings}

    def rows(
        self, table: str, where: str = "", *values: str, columns: Sequence[str] = (), order: str = ""
    ) -> list[Row]:
        """Without an `order`, in that of their ids. The `where` has its names from `table` and `column`."""
        wanted = ", ".join(map(self.column, columns)) or "*"
        condition = f" WHERE {where}" if where else ""
        ordering = self.column(order or key_of(table))
        sql = f"SELECT {wanted} FROM {self.table(table)}{condition} ORDER BY {ordering}"
        batch = self._session.fetch(sql, self._session.text_parameters(*values))
        names = [name.upper() for name in batch.fields.names]
        return [Row(zip(names, cells, strict=True)) for cells in zip(*map(python_values, batch.columns), strict=True)]

    def among(self, column: str, ids: Iterable[int]) -> str:
        numbers = list(map(str, ids))
        lists = (", ".join(numbers[start : start + _MOST_IN_LIST]) for start in range(0, len(numbers), _MOST_IN_LIST))
        return "(" + " OR ".join(f"{self.column(column)} IN ({each})" for each in lists) + ")"

    def table(self, name: str) -> str:
        return self._session.readable(name, schema="")

    def column(self, name: str) -> str:
        if name in self._spellings:
            return self._session.delimited(self._spellings[name])
        return self._session.readable(name)


def key_of(table: str) -> str:
    return "ID_" + table.removeprefix("R_")


def by_id(rows: Iterable[Row], table: str) -> dict[int, Row]:
    key = key_of(table)
    return {row.number(key): row for row in rows}


def grouped(rows: Iterable[Row], column: str) -> dict[int, list[Row]]:
    groups: dict[int, list[Row]] = {}
    for row in rows:
        groups.setdefault(row.number(column), []).append(row)
    return groups
