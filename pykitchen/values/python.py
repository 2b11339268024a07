"""Columns as ordinary Python values, and back. Dates are naive wall-clock times, by default in the system's zone."""

import functools
import operator
from collections.abc import Callable, Iterable, Sequence
from datetime import date, datetime, time, timedelta
from decimal import Decimal
from typing import Any

from pykitchen.core.zones import DAY, zone
from pykitchen.values.calendar import NANOS_PER_MILLI, from_days, to_days
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import plain


def python_values(column: Column, zone_id: str = "") -> list[Any]:
    """`str`, `int`, `float`, `Decimal`, `bool`, `bytes`, `datetime` or None."""
    readers: dict[Type, Callable[[Any], Any]] = {
        Type.BIGNUMBER: Decimal,
        Type.DATE: lambda millis: to_datetime(millis * NANOS_PER_MILLI, zone_id),
        Type.TIMESTAMP: lambda nanos: to_datetime(nanos, zone_id),
    }
    return _mapped(column.nulled().to_list(), readers.get(column.field.type))


def from_python(field: Field, values: Sequence[Any]) -> Column:
    writers: dict[Type, Callable[[Any], Any]] = {
        Type.NUMBER: float,
        Type.BIGNUMBER: lambda number: plain(Decimal(str(number))),
        Type.DATE: lambda moment: from_datetime(moment) // NANOS_PER_MILLI,
        Type.TIMESTAMP: from_datetime,
    }
    return Column.of(field, _mapped(list(values), writers.get(field.type)))


def to_datetime(nanos: int, zone_id: str = "") -> datetime:
    instant, rest = divmod(nanos, NANOS_PER_MILLI)
    days, millis = divmod(instant + zone(zone_id).offset(instant), DAY)
    return datetime(*from_days(days)) + timedelta(milliseconds=millis, microseconds=rest // 1000)


def from_datetime(moment: datetime | date | time) -> int:
    if isinstance(moment, time):
        moment = datetime.combine(date(1970, 1, 1), moment)
    elif not isinstance(moment, datetime):
        moment = datetime.combine(moment, time())
    seconds = (moment.hour * 60 + moment.minute) * 60 + moment.second
    wall = to_days(moment.year, moment.month, moment.day) * DAY + seconds * 1000
    offset = moment.utcoffset()
    instant = zone().instant(wall) if offset is None else wall - offset // timedelta(milliseconds=1)
    return instant * NANOS_PER_MILLI + moment.microsecond * 1000


def _mapped(values: list[Any], function: Callable[[Any], Any] | None) -> list[Any]:
    if function is None:
        return values
    return [None if value is None else function(value) for value in values]


def flattened(rows: Iterable[Sequence[Any]]) -> list[Any]:
    """All their cells. It takes half the time of a chain."""
    return functools.reduce(operator.iadd, rows, [])
