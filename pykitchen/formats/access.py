"""Tables of Access 2000 and later, with the types that Kettle gives their columns. Needs the extra "access"."""

import struct
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from datetime import datetime, timedelta
from decimal import Decimal
from itertools import islice
from typing import Any

import polars as pl
from pyopenvba import AccessDatabase, PyOpenVBAError

from pykitchen.core.errors import KettleError
from pykitchen.storage import File
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.python import from_python

_ACCESS_97 = b"Standard Jet DB\0\0"
_ROWS_AT_ONCE = 10_000


def _single(value: float) -> Decimal | None:
    """With the digits that tell it from other 32-bit numbers."""
    number = Decimal(pl.Series([value], dtype=pl.Float32).cast(pl.String).item())
    return number if number.is_finite() else None


def _to_millisecond(moment: datetime) -> datetime:
    """Access counts in fractions of a day, which seldom hit a millisecond."""
    rounded = moment + timedelta(microseconds=500)
    return rounded.replace(microsecond=rounded.microsecond // 1000 * 1000)


_KINDS: dict[str, tuple[Type, Callable[[Any], Any]]] = {
    "Boolean": (Type.BOOLEAN, bool),
    "Byte": (Type.NUMBER, float),
    "Integer": (Type.NUMBER, float),
    "Long": (Type.INTEGER, int),
    "BigInt": (Type.INTEGER, int),
    "Single": (Type.BIGNUMBER, _single),
    "Double": (Type.NUMBER, float),
    "Currency": (Type.BIGNUMBER, Decimal),
    "Decimal": (Type.BIGNUMBER, Decimal),
    "DateTime": (Type.DATE, _to_millisecond),
    "Binary": (Type.BINARY, bytes),
    "OLE": (Type.BINARY, bytes),
    "Text": (Type.STRING, str),
    "Memo": (Type.STRING, str),
    "GUID": (Type.STRING, lambda value: f"{{{value}}}".upper()),
}
"""For each type of Access, Kettle's type and what makes a value of it."""


class Table:
    """The whole file is held in memory."""

    def __init__(self, file: File, name: str) -> None:
        self._file = file
        content = file.read_bytes()
        if content.startswith(_ACCESS_97, 4):
            raise KettleError(f"{file} has the format of Access 97, which is not read. Save it in a later one.")
        with self._explained():
            self._table = AccessDatabase(content).table(name)
        self.name: str = self._table.name

    def batches(self, names: Sequence[str]) -> Iterator[Batch]:
        """These columns, in at least one batch."""
        columns = [self._column(name) for name in names]
        with self._explained():
            rows = self._table.rows()
            while True:
                some = list(islice(rows, _ROWS_AT_ONCE))
                yield Batch.of((_values(column, some) for column in columns), len(some))
                if len(some) < _ROWS_AT_ONCE:
                    return

    def _column(self, name: str) -> Any:
        columns = self._table.columns
        found = next((each for each in columns if each.name.lower() == name.lower()), None)
        if found is None:
            known = ", ".join(each.name for each in columns)
            raise KettleError(f"The table [{self.name}] of {self._file} has no column [{name}], but: {known}")
        if found.type_name not in _KINDS:
            raise KettleError(f"The column [{name}] of {self._file} has the type {found.type_name}, which is not read")
        return found

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except (PyOpenVBAError, struct.error, IndexError, UnicodeError) as error:
            raise KettleError(f"{self._file} cannot be read as an Access database: {error}") from None


def _values(column: Any, rows: Sequence[dict[str, Any]]) -> Column:
    kind, convert = _KINDS[column.type_name]
    cells = (row[column.name] for row in rows)
    field = Field(column.name, kind, column.length, column.precision)
    return from_python(field, [None if cell is None else convert(cell) for cell in cells])
