"""Turns a column of cells, each with a type of its own, into the values of one field."""

from collections.abc import Iterator, Sequence
from datetime import date, datetime, time, timedelta
from functools import partial
from types import NoneType
from typing import Any, NamedTuple

import polars as pl

from pykitchen.api import Column, Failure, Field, Trim, Type
from pykitchen.steps.files.typed import convert
from pykitchen.values import text
from pykitchen.values.calendar import to_instants
from pykitchen.values.number_mask import number_mask
from pykitchen.zones import DAY, zone

DAY_ZERO = -25_569 * DAY
"""30 December 1899, from which workbooks count days."""
FIRST_TRUE_DAY = 61
"""Before it, serial numbers are off by one: Excel has a 29 February 1900."""

_LEAST_MILLIS = 1e11
"""From here on (March 1973) a number makes sense as milliseconds."""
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


class CellReader(NamedTuple):
    field: Field
    strict: bool
    as_jxl: bool
    """That engine rounds to seconds, and puts a time without a date one day earlier than the others."""

    def read(self, cells: Sequence[Any]) -> tuple[Column, list[Failure]]:
        """The values, with null for those that cannot be converted, and why."""
        field = self.field.but(trim=Trim.NONE)
        values, failures = None, list[Failure]()
        for part in self._by_type(cells):
            source = part.field.type
            if self.strict and field.type not in _STRICTLY_FITS[source]:
                found = zip(part.stored.is_not_null().arg_true(), part.java_texts().drop_nulls(), strict=True)
                reason = f"is a {source.value} cell, which strict types do not allow for {field.type.value} fields"
                failures += [Failure(row, f"[{value}] {reason}", field.name) for row, value in found]
            (column,), bad = convert([partial(_converted, part.field, field)], [part.stored])
            failures += [failure._replace(field=field.name) for failure in bad]
            values = column.stored if values is None else values.zip_with(values.is_not_null(), column.stored)
        return Column(field, pl.Series(dtype=field.dtype).clear(len(cells)) if values is None else values), failures

    def doubt(self, cells: Sequence[Any]) -> Failure | None:
        """The first cell that is read as Kettle reads it, but hardly as it is meant."""
        field = self.field
        if field.type.is_temporal and {int, float} & set(map(type, cells)):
            for row, cell in enumerate(cells):
                if type(cell) in (int, float) and cell < _LEAST_MILLIS:
                    remedy = "Format the cell as a date, or read it as a String with the mask # and convert that."
                    return Failure(row, f"the number {cell:.15g} is read as milliseconds since 1970. {remedy}")
        if field.type.is_numeric and str in set(map(type, cells)):
            mask = number_mask(field.mask or "#,##0.###", field.decimal, field.grouping, field.currency)
            texts = pl.Series([cell if type(cell) is str else None for cell in cells], dtype=pl.String)
            odd = texts.str.contains(rf"\d{pl.escape_regex(mask.grouping)}(\d\d?|\d{{4,}})\s*$").arg_true()
            if len(odd) and mask.grouping != mask.decimal:
                remedy = "If it is the decimal sign, set that in the field."
                return Failure(odd[0], f"in the text [{texts[odd[0]]}], [{mask.grouping}] only groups digits. {remedy}")
        return None

    def _by_type(self, cells: Sequence[Any]) -> Iterator[Column]:
        """For each type of cell, a column in which the other cells are null."""
        present = set(map(type, cells)) - {NoneType}
        for kind in sorted(present, key=list(_KINDS).index):
            source, dtype = _KINDS[kind]
            own = cells if len(present) == 1 else [cell if type(cell) is kind else None for cell in cells]
            values = pl.Series(own, dtype=dtype)
            if source == Type.STRING:
                values = text.trimmed(values, self.field.trim)
                values = (
                    values if self.field.type == source and not text.empty_is_null() else text.empty_as_null(values)
                )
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
    return Column(target, Column(source, values).to(target.type))
