"""Kettle's fields for SQL's column types, and values in the text forms that servers send and take."""

import re
from collections.abc import Callable, Mapping
from datetime import datetime, timedelta
from decimal import Decimal

import polars as pl

from pykitchen.core import zones
from pykitchen.model.connection import Connection
from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, to_instants
from pykitchen.values.column import Column
from pykitchen.values.date_columns import format_dates, nanos_of_second
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import each, over
from pykitchen.values.fields import Field, SqlType, Type
from pykitchen.values.numbers import plain
from pykitchen.values.text import holds_any

UNLIMITED = 2_147_483_647
"""The length that JDBC reports for text without a limit."""

SMALL = 150
"""Each call of Polars costs as much as Python needs for this many simple values."""

INFINITIES = {"infinity": 9_223_372_036_825_200_000, "-infinity": -9_223_372_036_832_400_000}
"""The milliseconds that PostgreSQL's JDBC driver gives for them, and takes for them."""

_EPOCH, _MICROSECOND = datetime(1970, 1, 1), timedelta(microseconds=1)
_USUAL_MOMENT = re.compile(r"(?:1[6-9]|[2-9]\d)\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d{1,6})?)?")
_MOMENT = re.compile(r"(\d{4,}-\d\d-\d\d)? ?(\d+:\d\d:\d\d)?(\.\d+)?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?( BC)?")


def integer_field(name: str, size: int) -> Field:
    """For a signed integer column of `size` bytes."""
    return Field(name, Type.INTEGER, {1: 2, 2: 4, 8: 15}.get(size, 9), 0)


def decimal_field(name: str, digits: int | None, scale: int) -> Field:
    if digits is None:
        return Field(name, Type.BIGNUMBER)
    small, kind = (digits <= 18, Type.INTEGER) if scale == 0 else (max(digits, scale) <= 15, Type.NUMBER)
    length = digits if digits < 126 else -1
    precision = scale if scale < 126 else -1
    return Field(name, kind if small else Type.BIGNUMBER, length, precision, sql_type=SqlType.DECIMAL)


def date_field(name: str, sql_type: SqlType) -> Field:
    return Field(name, Type.DATE, sql_type=sql_type)


def timestamp_field(name: str, scale: int, connection: Connection) -> Field:
    return (
        Field(name, Type.TIMESTAMP, scale)
        if connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE")
        else date_field(name, SqlType.TIMESTAMP)
    )


def from_text(field: Field, texts: pl.Series, zone: str = "") -> Column:
    """Numbers, dates and text, as SQL spells them. Times without an offset are those of the field's zone or `zone`."""
    if field.type.is_temporal:
        zone = field.zone or zone
        unit = 1 if field.type == Type.TIMESTAMP else NANOS_PER_MILLI
        exact, fast = lambda text: _moment(text, zone) // unit, lambda texts: _moments(texts, field.type, zone)
        return Column(field, each(texts, exact, field.dtype, fast if len(texts) > SMALL else None))
    if field.type == Type.BIGNUMBER:
        return Column(field, each(texts, lambda text: plain(Decimal(text)), pl.String, _plain_decimals))
    if field.type.is_numeric:
        read = int if field.type == Type.INTEGER else float
        return Column(field, each(texts, read, field.dtype, lambda texts: texts.cast(field.dtype, strict=False)))
    return Column(field, texts)


def to_its_precision(column: Column) -> Column:
    """Kettle rounds the Numbers that it binds. With a length of 0, a precision of 0 only says that it is unknown."""
    places, values = column.field.precision, column.values
    if places < 0 or places == column.field.length == 0:
        return column
    if len(values) <= SMALL:
        exact = all(value is None or round(value, places) == value for value in values.to_list())
    else:
        exact = places <= 15 and (values.round(places) == values).all()
    if exact:
        return column
    from pykitchen.values.rounding import Rounding, rounded

    return Column(column.field, rounded(values, Type.NUMBER, places, Rounding.HALF_EVEN))


def enclosed(
    texts: pl.Series, before: str, after: str, escapes: Mapping[str, str] = {}, null: str = "NULL"
) -> pl.Series:
    """Literals: each text, with the escapes applied in their order, between `before` and `after`."""
    if len(texts) <= SMALL:
        values = texts.to_list()
        found = list(filter("".join(filter(None, values)).__contains__, escapes))
        if not (found or before or after or None in values):
            return texts
        for sign in found:
            values = [value and value.replace(sign, escapes[sign]) for value in values]
        return pl.Series([null if value is None else before + value + after for value in values], dtype=pl.String)
    if escapes and holds_any(texts, escapes):
        texts = texts.str.replace_many(dict(escapes))
    if before or after:
        texts = over(texts, lambda text: pl.concat_str(pl.lit(before), text, pl.lit(after)))
    return texts.fill_null(null) if texts.has_nulls() else texts


def number_literals(column: Column) -> pl.Series:
    """A double gets an exponent: without one it would be a decimal, which rounds otherwise."""
    texts = column.values.cast(pl.String)
    if column.field.type == Type.NUMBER:
        texts = texts.zip_with(texts.str.contains("e", literal=True), texts + "e0")
    return texts.fill_null("NULL") if texts.has_nulls() else texts


def moment_texts(column: Column, digits: int = 6, offset: bool = False, zone: str = "") -> pl.Series:
    """Dates and Timestamps as wall-clock text. A precision of 1 marks a date without a time, as in Kettle."""
    kind, values, zone = column.field.type, column.values, column.field.zone or zone
    if kind == Type.DATE and column.field.precision == 1:
        return format_dates(values, kind, date_mask("yyyy-MM-dd", "en", zone, True))
    is_few = len(values) <= SMALL and not (digits < 6 and kind == Type.TIMESTAMP)
    if is_few and (texts := _few_texts(values, kind, zones.zone(zone), offset)) is not None:
        return texts
    fraction = "." + "S" * (3 if kind == Type.DATE else digits) if (nanos_of_second(values, kind) != 0).any() else ""
    return format_dates(values, kind, date_mask(f"yyyy-MM-dd HH:mm:ss{fraction}{'XXX' * offset}", "en", zone, True))


def with_infinities(column: Column, finite_texts: Callable[[Column], pl.Series]) -> pl.Series:
    """PostgreSQL's texts for Dates or Timestamps."""
    unit = NANOS_PER_MILLI if column.field.type == Type.TIMESTAMP else 1
    least, most = INFINITIES["-infinity"] * unit, INFINITIES["infinity"] * unit
    values = column.values
    if values.min() != least and values.max() != most:
        return finite_texts(column)
    below = (values == pl.Series([least], dtype=values.dtype)).fill_null(False)
    above = (values == pl.Series([most], dtype=values.dtype)).fill_null(False)
    finite = values.zip_with(~(below | above), values.clear(1))
    return finite_texts(Column(column.field, finite)).set(below, "-infinity").set(above, "infinity")


def _few_texts(values: pl.Series, kind: Type, zone: zones.Zone, with_offset: bool) -> pl.Series | None:
    """The usual case, which Python writes as SQL does: whole microseconds, in years where its calendar is Java's."""
    texts: list[str | None] = []
    for value in values.to_list():
        if value is None:
            texts.append(None)
            continue
        micros, rest = (value * 1000, 0) if kind == Type.DATE else divmod(value, 1000)
        offset = zone.offset(micros // 1000)
        if rest or not POLARS_RANGE[0] <= micros // 1000 + offset <= POLARS_RANGE[1]:
            return None
        text = str(_EPOCH + timedelta(microseconds=micros + offset * 1000))
        text = text[:23] if kind == Type.DATE else text
        texts.append(text + zones.offset_text(offset, ":") if with_offset else text)
    return pl.Series(texts, dtype=pl.String)


def _in_range(walls: pl.Series) -> bool:
    least, most = walls.min(), walls.max()
    return not (isinstance(least, int) and isinstance(most, int)) or POLARS_RANGE[0] <= least <= most <= POLARS_RANGE[1]


def _plain_decimals(texts: pl.Series) -> pl.Series:
    is_plain = texts.str.contains(r"^(?:0|-?[1-9][0-9]*)(?:\.[0-9]+)?$|^-0\.[0-9]*[1-9][0-9]*$")
    return texts if is_plain.all() else texts.set(~is_plain.fill_null(True), None)


def _moments(texts: pl.Series, kind: Type, zone: str) -> pl.Series | None:
    """Servers spell a column's values alike, so the longest tells the form. Any other text gives null."""
    longest, offsets = texts.str.len_bytes().max(), None
    if not isinstance(longest, int):
        return pl.Series(dtype=kind.dtype).clear(len(texts))
    if longest > 19 and texts.str.contains(r":.*[+-]").any():
        parts = texts.str.extract_groups(r"^(.*:[0-9.]+)([+-])([0-9]{2})(?::([0-9]{2}))?$").struct.unnest()
        texts, sign, hours, minutes = parts.get_columns()
        offsets = (sign + "1").cast(pl.Int64) * (hours.cast(pl.Int64) * 60 + minutes.cast(pl.Int64).fill_null(0))
    if longest == 10:
        days = texts.str.to_date("%Y-%m-%d", strict=False, cache=False)
        micros = days.to_physical().cast(pl.Int64) * (zones.DAY * 1000)
    elif longest > 26 and texts.str.contains(r"\.[0-9]{7}").any():
        return None
    else:
        texts = "1970-01-01 " + texts if longest < 19 else texts
        layout = "%Y-%m-%d %H:%M:%S" + "%.f" * (longest not in (8, 19))
        micros = texts.str.to_datetime(layout, time_unit="us", strict=False, cache=False).to_physical()
    walls = micros // 1000
    if not _in_range(walls):
        walls = walls.set(~walls.is_between(*POLARS_RANGE).fill_null(True), None)
    instants = to_instants(walls, zones.zone(zone)) if offsets is None else walls - offsets * 60_000
    if kind == Type.DATE:
        return instants
    return over(micros + (instants - walls) * 1000, lambda value: value.cast(pl.Int128) * 1000)


def _moment(text: str, zone: str) -> int:
    if _USUAL_MOMENT.fullmatch(text):
        try:
            wall, micros = divmod((datetime.fromisoformat(text) - _EPOCH) // _MICROSECOND, 1000)
            return zones.zone(zone).instant(wall) * NANOS_PER_MILLI + micros * 1000
        except ValueError:  # such as 30 February, which Java rolls over
            pass
    if text in INFINITIES:
        return INFINITIES[text] * NANOS_PER_MILLI
    found = _MOMENT.fullmatch(text)
    if not found or not text:
        raise ValueError(f"[{text}] is not a date that Kettle can hold")
    day, time, fraction, sign, hours, minutes, seconds, before_christ = found.groups()
    mask = date_mask("yyyy-MM-dd HH:mm:ss.S G", "en", "UTC" if sign else zone, True)
    spelled = f"{day or '1970-01-01'} {time or '0:0:0'}{fraction or '.0'}{before_christ or ' AD'}"
    offset = int(f"{sign or ''}1") * (int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0))
    return mask.parse(spelled, lenient=True) - offset * 10**9
