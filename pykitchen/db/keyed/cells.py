"""Single values as drivers give them, read without Polars."""

import functools
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from typing import Any

from pykitchen.db.session import Row
from pykitchen.db.sql_moments import nanos_of
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import plain

_FLAGS = {"t": True, "1": True, "\1": True, 1: True, "f": False, "0": False, "\0": False, 0: False}
_ZERO_DATE = re.compile(r"0000|\d{4}-(00|\d\d-00)")


def read(fields: Sequence[Field], rows: Sequence[Sequence[Any]], zone: str = "") -> list[Row] | None:
    """The rows with their values in column form. None if a value is so unusual that the session has to read it."""
    try:
        readers = [_readers(field.zone or zone)[field.type] for field in fields] if rows else []
        return [converted(row, readers) for row in rows]
    except (ValueError, TypeError, LookupError, ArithmeticError):
        return None


def converted(row: Sequence[Any], readers: Sequence[Callable[[Any], Any]]) -> Row:
    """Nulls stay."""
    return tuple([cell if cell is None else reader(cell) for reader, cell in zip(readers, row, strict=True)])


def _nanos(cell: Any, zone: str) -> int:
    if isinstance(cell, int):
        return cell * 10**6
    if _ZERO_DATE.match(str(cell)):
        raise ValueError(cell)
    return nanos_of(str(cell), zone)


def _bytes(cell: Any) -> bytes:
    """PostgreSQL spells them in hexadecimal."""
    return bytes.fromhex(cell[2:]) if isinstance(cell, str) and cell.startswith("\\x") else bytes(memoryview(cell))


@functools.cache
def _readers(zone: str) -> dict[Type, Callable[[Any], Any]]:
    return {
        Type.STRING: str.__str__,
        Type.INET: str.__str__,
        Type.INTEGER: lambda cell: int(str(cell)),
        Type.NUMBER: float,
        Type.BIGNUMBER: lambda cell: plain(Decimal(str(cell))),
        Type.BOOLEAN: _FLAGS.__getitem__,
        Type.BINARY: _bytes,
        Type.DATE: lambda cell: _nanos(cell, zone) // 10**6,
        Type.TIMESTAMP: lambda cell: _nanos(cell, zone),
    }
