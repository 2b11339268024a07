"""JSON values as the values of a field."""

from collections.abc import Sequence
from decimal import Decimal
from types import NoneType
from typing import Any

import polars as pl

from pykitchen.core.errors import BadRows, Failure
from pykitchen.formats.field_format import parsed
from pykitchen.formats.json.reading import TOO_DEEP
from pykitchen.formats.json.writing import as_text
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import double_text, double_texts, long, plain

_NUMBERS = {int, float, Decimal}
_NATIVE: dict[Type, set[type]] = {Type.INTEGER: {int}, Type.NUMBER: {int, float}, Type.BOOLEAN: {bool}}


def column(field: Field, cells: Sequence[Any] | pl.Series) -> Column:
    """A number goes into a numeric field as it is. All else is read from its text, under the field's mask."""
    held = cells if isinstance(cells, pl.Series) else packed(field, cells)
    if isinstance(held, pl.Series):
        return parsed(field, held) if held.dtype == pl.String else Column(field, held)
    kinds = _kinds(held)
    if field.type.is_numeric and kinds & _NUMBERS:
        return _with_numbers(field, held)
    return parsed(field, _texts(held, kinds))


def packed(field: Field, cells: Sequence[Any]) -> Sequence[Any] | pl.Series:
    """The cells as a series, if all are texts or all are of the field's own kind."""
    kinds = _kinds(cells)
    if field.type in _NATIVE and kinds <= _NATIVE[field.type]:
        try:
            return pl.Series(cells, dtype=field.dtype)
        except (TypeError, OverflowError):
            return cells  # a number is too large
    return pl.Series(cells, dtype=pl.String) if kinds <= {str} else cells


def _kinds(cells: Sequence[Any]) -> set[type]:
    return set(map(type, cells)) - {NoneType}


def _with_numbers(field: Field, cells: Sequence[Any]) -> Column:
    """Converts the numbers one by one, and puts them between the other cells' values."""
    numbers: dict[int, Any] = {}
    failures = []
    for row, cell in enumerate(cells):
        if type(cell) in _NUMBERS:
            try:
                numbers[row] = _number(cell, field.type)
            except (ValueError, ArithmeticError) as error:
                failures.append(Failure(row, str(error)))
    if failures:
        raise BadRows(failures)
    rest = column(field, [None if type(cell) in _NUMBERS else cell for cell in cells]).stored
    return Column(field, rest.scatter(list(numbers), pl.Series(list(numbers.values()), dtype=field.dtype)))


def _texts(cells: Sequence[Any], kinds: set[type]) -> pl.Series:
    if kinds == {float}:
        return double_texts(pl.Series(cells, dtype=pl.Float64))
    texts = []
    for row, cell in enumerate(cells):
        try:
            texts.append(as_text(cell))
        except RecursionError:
            raise BadRows([Failure(row, f"The value {TOO_DEEP}")]) from None
    return pl.Series(texts, dtype=pl.String)


def _number(value: int | float | Decimal, kind: Type) -> int | float | str:
    if kind == Type.BIGNUMBER:
        return plain(Decimal(double_text(value) if isinstance(value, float) else value))
    return long(value) if kind == Type.INTEGER else float(value)
