"""Date and SimpleDateFormat, for expressions."""

import operator
import re
import time
from collections.abc import Callable
from datetime import datetime

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.scripting.java.library import by_setting, on_columns, on_values, same
from pykitchen.values.calendar import NANOS_PER_MILLI, to_days, to_wall
from pykitchen.values.column import Column
from pykitchen.values.date_columns import date_numbers
from pykitchen.values.date_mask import date_mask
from pykitchen.values.fields import Field, Type
from pykitchen.values.python import from_datetime


def _now(height: int) -> pl.Series:
    return pl.repeat(time.time_ns() // NANOS_PER_MILLI, height, dtype=pl.Int64, eager=True)


def _civil(mask: str, origin: int) -> Callable[[pl.Series], pl.Series]:
    return lambda instants: date_numbers(instants, date_mask(mask)) - origin


def _cyclic(unit: int, count: int, start: int = 0) -> Callable[[pl.Series], pl.Series]:
    return lambda instants: (to_wall(instants, zone()) // unit + start) % count


def _iso_instant(written: str) -> int:
    """A year alone, or with its month, stands for its first day."""
    written = written.strip()
    whole = (written + "-01-01")[:10] if re.fullmatch(r"\d{4}(-\d\d)?", written) else written
    try:
        return from_datetime(datetime.fromisoformat(whole)) // NANOS_PER_MILLI
    except ValueError:
        raise ValueError(f"[{written}] is not a date of XML Schema") from None


def _midnight(years_since_1900: int, month_from_0: int, day: int) -> int:
    return zone().instant(to_days(1900 + years_since_1900, month_from_0 + 1, day) * DAY)


_write = by_setting(lambda instants, mask: Column(Field("", Type.DATE, mask=mask), instants).texts())
_read = by_setting(lambda texts, mask: Column.parsed(Field("", Type.DATE, mask=mask, lenient_date=True), texts).values)

on_columns("static System.currentTimeMillis() -> long", _now)
on_columns("Date.new() -> Date", _now)
on_columns("Date.new(long) -> Date", same)
on_values("Date.new(int, int, int) -> Date", _midnight)
on_columns("Date.getTime() -> long", same)
on_columns("Date.getYear() -> int", _civil("yyyy", 1900))
on_columns("Date.getMonth() -> int", _civil("M", 1))
on_columns("Date.getDate() -> int", _civil("d", 0))
on_columns("Date.getDay() -> int", _cyclic(DAY, 7, 4))
on_columns("Date.getHours() -> int", _cyclic(3_600_000, 24))
on_columns("Date.getMinutes() -> int", _cyclic(60_000, 60))
on_columns("Date.getSeconds() -> int", _cyclic(1000, 60))
on_columns("Date.before(Date) -> boolean", operator.lt)
on_columns("Date.after(Date) -> boolean", operator.gt)
on_columns("Date.compareTo(Date) -> int", lambda a, b: (a - b).sign())
on_columns("Timestamp.new(long) -> Timestamp", lambda millis: Column(Field("", Type.DATE), millis).to(Type.TIMESTAMP))
on_columns("Timestamp.getNanos() -> int", lambda nanos: (nanos % 10**9).cast(pl.Int64))

on_columns("SimpleDateFormat.new(String) -> SimpleDateFormat", same)
on_columns("SimpleDateFormat.format(Date) -> String", lambda masks, instants: _write(instants, masks))
on_columns("SimpleDateFormat.parse(String) -> Date", lambda masks, texts: _read(texts, masks))

for _name in ("parseDateTime", "parseDate"):
    on_values(f"static DatatypeConverter.{_name}(String) -> Calendar", _iso_instant)
on_columns("static Calendar.getInstance() -> Calendar", _now)
on_columns("Calendar.getTime() -> Date", same)
on_columns("Calendar.getTimeInMillis() -> long", same)
