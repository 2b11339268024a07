"""Kettle's fields for SQL's column types, and values in the text forms that servers send and take."""

import re
from decimal import Decimal

import polars as pl

from pykitchen.model.connection import Connection
from pykitchen.values.column import Column
from pykitchen.values.date_columns import format_dates, nanos_of_second, read_sql_timestamps, to_millis, to_nanos
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import each, over
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import plain

UNLIMITED = 2_147_483_647
"""The length that JDBC reports for text without a limit."""

_MOMENT = re.compile(r"(\d{4,}-\d\d-\d\d)? ?(\d+:\d\d:\d\d)?(\.\d+)?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?( BC)?")


def integer_field(name: str, size: int) -> Field:
    """For a signed integer column of `size` bytes."""
    return Field(name, Type.INTEGER, {1: 2, 2: 4, 8: 15}.get(size, 9), 0)


def decimal_field(name: str, digits: int | None, scale: int) -> Field:
    if digits is None:
        return Field(name, Type.BIGNUMBER)
    small, kind = (digits <= 18, Type.INTEGER) if scale == 0 else (max(digits, scale) <= 15, Type.NUMBER)
    return Field(name, kind if small else Type.BIGNUMBER, digits if digits < 126 else -1, scale if scale < 126 else -1)


def timestamp_field(name: str, scale: int, connection: Connection) -> Field:
    return (
        Field(name, Type.TIMESTAMP, scale)
        if connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE")
        else Field(name, Type.DATE)
    )


def from_text(field: Field, texts: pl.Series) -> Column:
    """Numbers, dates and text, as SQL spells them."""
    if field.type.is_temporal:
        nanos = each(texts, _moment, pl.Int128, _moments)
        return Column(field, nanos if field.type == Type.TIMESTAMP else to_millis(nanos))
    if field.type == Type.BIGNUMBER:
        return Column(field, each(texts, lambda text: plain(Decimal(text)), pl.String, _plain_decimals))
    if field.type.is_numeric:
        read = int if field.type == Type.INTEGER else float
        return Column(field, each(texts, read, field.dtype, lambda texts: texts.cast(field.dtype, strict=False)))
    return Column(field, texts)


def moment_texts(column: Column, digits: int = 6, offset: bool = False) -> pl.Series:
    """Dates and Timestamps as wall-clock text. A precision of 1 marks a date without a time, as in Kettle."""
    kind = column.field.type
    pattern = "yyyy-MM-dd HH:mm:ss." + "S" * (3 if kind == Type.DATE else digits)
    if kind == Type.DATE and column.field.precision == 1:
        pattern = "yyyy-MM-dd"
    elif not (nanos_of_second(column.values, kind) != 0).any():
        pattern = "yyyy-MM-dd HH:mm:ss"
    return format_dates(column.values, kind, date_mask(pattern + "XXX" * (offset and "H" in pattern), "en", "", True))


def _plain_decimals(texts: pl.Series) -> pl.Series:
    return over(texts, lambda text: pl.when(text.str.contains(r"^(0|-?[1-9][0-9]*)(\.[0-9]+)?$")).then(text))


def _moments(texts: pl.Series) -> pl.Series:
    longest = texts.str.len_bytes().max()
    if longest == 10:
        return read_sql_timestamps(texts + " 00:00:00", date_mask(""))
    if not texts.str.contains(r":.*[+-]").any():
        return read_sql_timestamps(texts if longest != 8 else "1970-01-01 " + texts, date_mask(""))
    parts = texts.str.extract_groups(r"^(.*:[0-9.]+)([+-])([0-9]{2})(?::([0-9]{2}))?$").struct.unnest()
    wall, sign, hours, minutes = parts.get_columns()
    offset = (sign + "1").cast(pl.Int64) * (hours.cast(pl.Int64) * 60 + minutes.cast(pl.Int64).fill_null(0))
    return read_sql_timestamps(wall, date_mask("", "", "UTC")) - to_nanos(offset * 60_000)


def _moment(text: str) -> int:
    found = _MOMENT.fullmatch(text)
    if not found or not text:
        raise ValueError(f"[{text}] is not a date that Kettle can hold")
    day, time, fraction, sign, hours, minutes, seconds, before_christ = found.groups()
    mask = date_mask("yyyy-MM-dd HH:mm:ss.S G", "en", "UTC" if sign else "", True)
    spelled = f"{day or '1970-01-01'} {time or '0:0:0'}{fraction or '.0'}{before_christ or ' AD'}"
    offset = int(f"{sign or ''}1") * (int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0))
    return mask.parse(spelled, lenient=True) - offset * 10**9
