"""The keys that Dimension lookup and Combination lookup give to new rows, and their cache."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, Generic, TypeVar

from pykitchen.api import Field, KettleError, StepContext, Type
from pykitchen.db.keyed.dialect import Dialect
from pykitchen.db.keyed.statements import Statement
from pykitchen.db.session import Row
from pykitchen.db.table import Table, TableColumn

V = TypeVar("V")


class _Counter:
    def __init__(self) -> None:
        self.last = 0
        self.lock = threading.Lock()


class TechnicalKeys:
    """A method that the database lacks gives way to the table's maximum, as in Kettle."""

    def __init__(
        self,
        dialect: Dialect,
        table: Table,
        column: TableColumn,
        method: str,
        sequence: tuple[str, str],
        context: StepContext,
    ) -> None:
        """`sequence` is its schema and name."""
        self._session = dialect.session
        self._table = table
        self._column = column
        self._sequence = sequence
        self._counter: _Counter = context.shared((_Counter, table.sql, column.sql), _Counter())
        self._has_read = False
        self.take: Callable[[int], Sequence[int]] | None = self._from_maximum
        """Gives so many new keys. None if the database numbers the rows."""
        if method == "autoinc" and dialect.has_auto_increment:
            self.take = None
        elif method == "sequence" and dialect.has_sequences:
            self.take = self._from_sequence

    def insert(self, sets: Sequence[tuple[TableColumn, int]], position: int) -> Statement:
        """The INSERT of these values and a new key, which is kept at `position`."""
        if self.take is None:
            return Statement("INSERT", replace(self._table, columns=(self._column,)), sets, generates=position)
        return Statement("INSERT", self._table, [(self._column, position), *sets])

    def _from_sequence(self, count: int) -> Sequence[int]:
        return self._session.next_values(*self._sequence, count).to_list()

    def _from_maximum(self, count: int) -> Sequence[int]:
        most = 0
        if not self._has_read:
            found = self._session.fetch(f"SELECT max({self._column.sql}) FROM {self._table.sql}")
            most = found[0].to(Type.INTEGER)[0] or 0
            self._has_read = True
        with self._counter.lock:
            first = max(self._counter.last, most) + 1
            self._counter.last = first + count - 1
        return range(first, first + count)


class KeyCache(Generic[V]):
    """A size of 0 has no limit, and one below 0 keeps nothing."""

    def __init__(self, size: int) -> None:
        self._entries: OrderedDict[Row, V] = OrderedDict()
        self._most = size + size // 10
        self.get = self._entries.get

    def put(self, key: Row, value: V) -> None:
        if self._most >= 0:
            self._entries[key] = value
            if 0 < self._most < len(self._entries):
                self._entries.popitem(last=False)


def whole(field: Field, value: Any) -> int | None:
    """A key, a version's number, or a date in milliseconds, from a value in column form."""
    if value is None:
        return None
    if field.type == Type.TIMESTAMP:
        return int(value // 10**6)
    try:
        return int(Decimal(value))
    except ArithmeticError:
        raise KettleError(f"The column [{field.name}] holds [{value}], where a number or a date is needed") from None
