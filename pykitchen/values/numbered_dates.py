"""Numbers that are made into dates. Kettle takes each for milliseconds since 1970, even 20240229."""

import re

import polars as pl

from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where, without
from pykitchen.values.fields import Type

_ONLY_DIGITS = re.compile("[MdDHmsS]*y[yMdDHmsS]*")
_TIME_OF_DAY = re.compile("[^yMd]*[Hhms][^yMd]*")
_LONGEST_DAY_NUMBER = 10
"""Digits. Longer numbers are often true milliseconds, so they spell a date only if they start like a year."""


def dates_of(column: Column, kind: Type) -> pl.Series:
    """Numbers that fill a mask such as `yyyyMMdd` are read under it. Others count milliseconds, or raise `BadRows`."""
    field = column.field
    if _TIME_OF_DAY.fullmatch(field.mask):
        return column.to(kind)
    numbers = column.to(Type.DATE)
    if not _ONLY_DIGITS.fullmatch(field.mask):
        _refuse_days(numbers, field.name)
        return column.to(kind)
    digits = _filling(numbers, field.mask)
    _refuse_days(without(numbers, digits.is_not_null()), field.name)
    return Column.parsed(field.but(type=kind, lazy=False), digits).stored.fill_null(column.to(kind))


def _filling(numbers: pl.Series, mask: str) -> pl.Series:
    """The digits of the numbers that are as long as the mask; null for the others."""
    digits = without(numbers, numbers <= 0).cast(pl.String)
    if not mask.startswith("yyyy"):
        digits = ("0" + digits).zip_with(digits.str.len_bytes() == len(mask) - 1, digits)
    elif len(mask) > _LONGEST_DAY_NUMBER:
        digits = without(digits, ~digits.str.contains("^(19|20)"))
    return without(digits, digits.str.len_bytes() != len(mask))


def _refuse_days(numbers: pl.Series, name: str) -> None:
    in_range = numbers.is_between(1900_01_01, 2100_12_31)
    if in_range.any():
        is_day = in_range & (numbers // 100 % 100).is_between(1, 12) & (numbers % 100).is_between(1, 31)
        message = "The number spells a day, but would be read as milliseconds since 1970. Set the mask yyyyMMdd."
        fail_where(is_day, message, name)
