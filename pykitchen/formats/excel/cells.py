"""Turns the values of a field into cells."""

from typing import cast

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.formats.excel.book import LONGEST_TEXT, Cells, Kind
from pykitchen.formats.excel.cell_values import DAY_ZERO, FIRST_TRUE_DAY
from pykitchen.values import text
from pykitchen.values.calendar import POLARS_RANGE, to_wall
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where, without
from pykitchen.values.fields import Type

_WIDE = r"[\p{Han}\p{Hiragana}\p{Katakana}\p{Hangul}\u3000-\u303f\uff01-\uff60]"
_WIDEST = 250
_MOST_DIGITS = 15


def cells_of(column: Column) -> Cells:
    """Numbers, Dates and Booleans get cells of their kind. All else is text, whatever it starts with."""
    kind = column.field.type
    if kind == Type.BOOLEAN:
        return {Kind.BOOLEAN: column.values}
    if kind == Type.DATE:
        return _dates(column)
    if not kind.is_numeric:
        return texts_of(column)
    numbers = column.to(Type.NUMBER)
    texts = _too_long(column, numbers)
    if texts is not None:
        return {Kind.NUMBER: without(numbers, texts.is_not_null()), Kind.TEXT: texts}
    odd = ~numbers.is_finite()
    if odd.any():
        return {Kind.NUMBER: without(numbers, odd), Kind.ERROR: without(odd, ~odd)}
    return {Kind.NUMBER: numbers}


def texts_of(column: Column, kind: Kind = Kind.TEXT) -> Cells:
    texts = column.texts()
    if (texts.str.len_bytes() > LONGEST_TEXT).any():
        message = f"The text is longer than the {LONGEST_TEXT:,} characters that a cell can hold. Cut or split it."
        fail_where(text.lengths(texts) > LONGEST_TEXT, message, column.field.name)
    if kind == Kind.FORMULA:
        texts = text.empty_as_null(texts.str.strip_prefix("="))
    return {kind: texts}


def _dates(column: Column) -> Cells:
    """Serial numbers. A date that a workbook has no number for becomes text."""
    walls = to_wall(column.values, zone())
    days = (walls - DAY_ZERO) / DAY
    serials = days - (days < FIRST_TRUE_DAY).cast(pl.Float64)
    odd = (serials < 0) | (walls > POLARS_RANGE[1])
    if not odd.any():
        return {Kind.NUMBER: serials}
    return {Kind.NUMBER: without(serials, odd), Kind.TEXT: without(column.texts(), ~odd)}


def _too_long(column: Column, numbers: pl.Series) -> pl.Series | None:
    """The digits of the values whose whole part has more than a number cell keeps; null for the others."""
    if column.field.type == Type.NUMBER or not (numbers.abs() >= 10.0**_MOST_DIGITS).any():
        return None
    texts = column.values.cast(pl.String)
    digits = texts.str.replace(r"\..*", "").str.strip_chars("-0")
    return without(texts, digits.str.len_bytes() <= _MOST_DIGITS)


def width_of(cells: Cells, number_format: str) -> int:
    """About the characters that the widest cell shows."""
    widths = [pl.Series([0])]
    for kind, values in cells.items():
        if kind == Kind.TEXT:
            widths.append(values.str.len_chars() + values.str.count_matches(_WIDE))
        elif kind == Kind.NUMBER and number_format:
            digits = values.abs().clip(1).log10().floor() + 1
            with_groups = digits * 4 // 3
            decimals = len(number_format.partition(".")[2])
            widths.append((with_groups + decimals + 2).clip(len(number_format)))
        else:
            widths.append(values.cast(pl.String).str.len_chars().clip(0, 12))
    widest = pl.concat([width.cast(pl.Int64) for width in widths]).clip(0, _WIDEST).max()
    return cast(int, widest)
