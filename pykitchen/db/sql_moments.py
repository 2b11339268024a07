"""Dates and Timestamps in the text forms that servers send and take."""

import re
from datetime import datetime, timedelta

import polars as pl

from pykitchen.core import zones
from pykitchen.values.calendar import NANOS_PER_MILLI, POLARS_RANGE, to_instants
from pykitchen.values.column import Column
from pykitchen.values.date_columns import format_dates, nanos_of_second
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import each, over
from pykitchen.values.fields import Type

SMALL = 150
"""Each call of Polars costs as much as Python needs for this many simple values."""

INFINITIES = {"infinity": 9_223_372_036_825_200_000, "-infinity": -9_223_372_036_832_400_000}
"""The milliseconds that PostgreSQL's JDBC driver gives for them, and takes for them."""

_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_USUAL_MOMENT = re.compile(r"(?:1[6-9]|[2-9]\d)\d\d-\d\d-\d\d(?: \d\d:\d\d:\d\d(?:\.\d{1,6})?)?")
_MOMENT = re.compile(r"(\d{4,}-\d\d-\d\d)? ?(\d+:\d\d:\d\d)?(\.\d+)?(?:([+-])(\d\d)(?::(\d\d))?(?::(\d\d))?)?( BC)?")


def read_moments(texts: pl.Series, kind: Type, zone: str) -> pl.Series:
    """Times without an offset are those of `zone`."""
    unit = 1 if kind == Type.TIMESTAMP else NANOS_PER_MILLI
    fast = (lambda texts: _moments(texts, kind, zone)) if len(texts) > SMALL else None
    return each(texts, lambda text: nanos_of(text, zone) // unit, kind.dtype, fast)


def moment_texts(column: Column, digits: int = 6, offset: bool = False, zone: str = "") -> pl.Series:
    """Dates and Timestamps as wall-clock text. A precision of 1 marks a date without a time, as in Kettle."""
    kind = column.field.type
    values = column.values
    zone = column.field.zone or zone
    if kind == Type.DATE and column.field.precision == 1:
        return format_dates(values, kind, date_mask("yyyy-MM-dd", "en", zone, True))
    is_few = len(values) <= SMALL and not (digits < 6 and kind == Type.TIMESTAMP)
    if is_few and (texts := _few_texts(values, kind, zones.zone(zone), offset)) is not None:
        return texts
    mask = "yyyy-MM-dd HH:mm:ss"
    if (nanos_of_second(values, kind) != 0).any():
        mask += "." + "S" * (3 if kind == Type.DATE else digits)
    if offset:
        mask += "XXX"
    return format_dates(values, kind, date_mask(mask, "en", zone, True))


def _few_texts(values: pl.Series, kind: Type, zone: zones.Zone, with_offset: bool) -> pl.Series | None:
    """The usual case, which Python writes as SQL does: whole microseconds, in years where its calendar is Java's."""
    texts: list[str | None] = []
    is_date = kind == Type.DATE
    earliest, latest = POLARS_RANGE
    for value in values.to_list():
        if value is None:
            texts.append(None)
            continue
        micros, rest = (value * 1000, 0) if is_date else divmod(value, 1000)
        offset = zone.offset(micros // 1000)
        if rest or not earliest <= micros // 1000 + offset <= latest:
            return None
        text = (_EPOCH + (micros + offset * 1000) * _MICROSECOND).isoformat(" ")
        if is_date:
            text = text[:23]
        texts.append(text + zones.offset_text(offset, ":") if with_offset else text)
    return pl.Series(texts, dtype=pl.String)


def _in_range(walls: pl.Series) -> bool:
    least = walls.min()
    most = walls.max()
    return not (isinstance(least, int) and isinstance(most, int)) or POLARS_RANGE[0] <= least <= most <= POLARS_RANGE[1]


def _moments(texts: pl.Series, kind: Type, zone: str) -> pl.Series | None:
    """Servers spell a column's values alike, so the longest tells the form. Any other text gives null."""
    longest = texts.str.len_bytes().max()
    offsets = None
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
        if longest < 19:
            texts = "1970-01-01 " + texts
        layout = "%Y-%m-%d %H:%M:%S" if longest in (8, 19) else "%Y-%m-%d %H:%M:%S%.f"
        micros = texts.str.to_datetime(layout, time_unit="us", strict=False, cache=False).to_physical()
    walls = micros // 1000
    if not _in_range(walls):
        walls = walls.set(~walls.is_between(*POLARS_RANGE).fill_null(True), None)
    instants = to_instants(walls, zones.zone(zone)) if offsets is None else walls - offsets * 60_000
    if kind == Type.DATE:
        return instants
    return over(micros + (instants - walls) * 1000, lambda value: value.cast(pl.Int128) * 1000)


def nanos_of(text: str, zone: str) -> int:
    """The exact reading of one text."""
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
    offset = int(hours or 0) * 3600 + int(minutes or 0) * 60 + int(seconds or 0)
    if sign == "-":
        offset = -offset
    return mask.parse(spelled, lenient=True) - offset * 10**9
