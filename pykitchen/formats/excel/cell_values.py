"""Turns a column of cells, each with a type of its own, into the values of one field."""

from collections.abc import Callable, Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from itertools import zip_longest
from types import NoneType
from typing import Any, NamedTuple

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.core.zones import DAY, zone
from pykitchen.formats.text.typed import convert
from pykitchen.values import text
from pykitchen.values.calendar import to_instants
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where
from pykitchen.values.fields import Field, Trim, Type
from pykitchen.values.numbered_dates import dates_of

DAY_ZERO = -25_569 * DAY
"""30 December 1899, from which workbooks count days."""
FIRST_TRUE_DAY = 61
"""Before it, serial numbers are off by one: Excel has a 29 February 1900."""

_LEAST_MILLIS = 1e10
"""Below this (April 1970), a number that is no whole second is a serial number, a day or a count of seconds."""
_LEAST_TIME_MILLIS = 100_000
"""Serial numbers stay below this."""
_EXACT_WHOLES = 2.0**53
_LONGEST_KEY = 1e20
_KINDS: dict[type, tuple[Type, pl.DataType]] = {
    str: (Type.STRING, pl.String()),
    float: (Type.NUMBER, pl.Float64()),
    int: (Type.NUMBER, pl.Float64()),
    bool: (Type.BOOLEAN, pl.Boolean()),
    datetime: (Type.DATE, pl.Datetime("us")),
    date: (Type.DATE, pl.Date()),
    time: (Type.DATE, pl.Time()),
    timedelta: (Type.DATE, pl.Duration("us")),
}
_STRICTLY_FITS = {
    Type.STRING: set(Type) - {Type.BOOLEAN, Type.DATE, Type.INTEGER, Type.NUMBER},
    Type.NUMBER: {Type.STRING, Type.INTEGER, Type.NUMBER, Type.BIGNUMBER},
    Type.BOOLEAN: {Type.STRING, Type.BOOLEAN},
    Type.DATE: {Type.STRING, Type.DATE},
}

EarlyDates = Callable[[], Sequence[datetime | None]]
"""Gives, for cells that look like a time of day, the days before 1900 that they are. That takes a second reading."""


class CellReader(NamedTuple):
    field: Field
    strict: bool
    as_jxl: bool
    """That engine rounds to seconds, and puts a time without a date one day earlier than the others."""

    def read(self, cells: Sequence[Any], early_dates: EarlyDates = list) -> tuple[Column, list[Failure]]:
        """The values, with null for those that cannot be converted, and why."""
        field = self.field.but(trim=Trim.NONE)
        values: pl.Series | None = None
        failures: list[Failure] = []
        for part in self._by_type(cells, early_dates):
            source = part.field.type
            if self.strict and field.type not in _STRICTLY_FITS[source]:
                found = zip(part.stored.is_not_null().arg_true(), part.java_texts().drop_nulls(), strict=True)
                reason = f"is a {source.value} cell, which strict types do not allow for {field.type.value} fields"
                failures += [Failure(row, f"[{value}] {reason}", field.name) for row, value in found]
            (column,), bad = convert([partial(_converted, part.field, field)], [part.stored])
            failures += [failure._replace(field=field.name) for failure in bad]
            values = column.stored if values is None else values.zip_with(values.is_not_null(), column.stored)
        if values is None:
            values = pl.Series(dtype=field.dtype).clear(len(cells))
        return Column(field, values), failures

    def _by_type(self, cells: Sequence[Any], early_dates: EarlyDates) -> Iterator[Column]:
        """For each type of cell, a column in which the other cells are null."""
        present = set(map(type, cells)) - {NoneType}
        if time in present and (present & {date, datetime} or time() in cells):
            pairs = zip_longest(cells, early_dates())
            cells = [early if early and type(cell) is time else cell for cell, early in pairs]
            present = set(map(type, cells)) - {NoneType}
        for kind in sorted(present, key=list(_KINDS).index):
            source, dtype = _KINDS[kind]
            own = cells
            if len(present) > 1:
                own = [cell if type(cell) is kind else None for cell in cells]
            values = pl.Series(own, dtype=dtype)
            if source == Type.STRING:
                values = text.trimmed(values, self.field.trim)
                if self.field.type != Type.STRING or text.empty_is_null():
                    values = text.empty_as_null(values)
            elif source == Type.DATE:
                values = to_instants(self._walls(values), zone())
            yield Column(self.field.but(type=source, length=-1, precision=-1, trim=Trim.NONE), values)

    def _walls(self, moments: pl.Series) -> pl.Series:
        if moments.dtype in (pl.Time, pl.Duration):
            millis = moments.cast(pl.Duration("ms")).cast(pl.Int64)
            early = millis.is_between(DAY if self.as_jxl else 0, FIRST_TRUE_DAY * DAY, closed="left")
            walls = millis + DAY_ZERO + early.cast(pl.Int64) * DAY
        else:
            walls = moments.cast(pl.Datetime("ms")).cast(pl.Int64)
        return (walls + 500) // 1000 * 1000 if self.as_jxl else walls


def _converted(source: Field, target: Field, values: pl.Series) -> Column:
    column = Column(source, values)
    if source.type == Type.NUMBER and target.type.is_temporal:
        return Column(target, _dates(column, target.type))
    if source.type == Type.NUMBER and target.type in (Type.INTEGER, Type.BIGNUMBER, Type.STRING):
        _refuse_cut_keys(values)
    return Column(target, column.to(target.type))


def _dates(numbers: Column, kind: Type) -> pl.Series:
    dates = dates_of(numbers, kind)
    values = numbers.stored
    are_millis = dates == numbers.to(kind)
    is_time = (values >= _LEAST_TIME_MILLIS) & (values % 1000 == 0)
    fail_where(
        are_millis & values.is_between(0, _LEAST_MILLIS, "none") & ~is_time,
        "The cell is a plain number, which would be read as milliseconds since 1970. "
        "Format it as a date, or set a mask that its digits fill, such as yyyyMMdd.",
    )
    return dates


def _refuse_cut_keys(values: pl.Series) -> None:
    """A long whole number that uses nearly all 15 digits of its cell has most likely had more."""
    is_long = values.abs().is_between(_EXACT_WHOLES, _LONGEST_KEY, "none")
    if is_long.any():
        digits = values.cast(pl.String).str.replace_all(r"e.*|\D", "").str.strip_chars("0")
        message = "The number has lost its last digits, since a number cell keeps only 15. Save the column as text."
        fail_where(is_long & (digits.str.len_bytes() >= 14), message)
