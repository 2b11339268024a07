"""Java's calendar: Julian until 4 October 1582, then Gregorian. "Wall" times are local milliseconds since 1970."""

from collections.abc import Callable
from datetime import date
from operator import attrgetter
from typing import NamedTuple

import polars as pl

from pykitchen.core.zones import SPAN, Change, Zone
from pykitchen.values.locales import Locale

NANOS_PER_MILLI = 1_000_000
GREGORIAN_START = -141_427
"""15 October 1582, in days since 1970."""
POLARS_RANGE = (-12_212_553_600_000, 253_402_300_799_999)
"""The wall times of the years 1583 to 9999, in which Polars' calendar is Java's."""

_ORDINAL_OF_1970 = 719_163
_JULIAN_MARCH_OF_YEAR_0 = -719_470


class Civil(NamedTuple):
    year: int
    """0 is 1 BC."""
    month: int
    day: int


def to_days(year: int, month: int, day: int) -> int:
    """Days since 1970. Months and days past their ends roll over."""
    year += (month - 1) // 12
    month = (month - 1) % 12 + 1
    cycles, year_in_cycle = divmod(year - 1, 400)
    days = date(year_in_cycle + 1, month, 1).toordinal() + cycles * 146_097 - _ORDINAL_OF_1970 + day - 1
    if days >= GREGORIAN_START:
        return days
    if month <= 2:  # years are counted from March here, so that a leap day comes last
        year -= 1
    since_march = (month - 3) % 12
    return _JULIAN_MARCH_OF_YEAR_0 + year * 1461 // 4 + _days_in_months_from_march(since_march) + day - 1


def from_days(days: int) -> Civil:
    if days >= GREGORIAN_START:
        cycles, ordinal = divmod(days + _ORDINAL_OF_1970 - 1, 146_097)
        day = date.fromordinal(ordinal + 1)
        return Civil(day.year + 400 * cycles, day.month, day.day)
    days -= _JULIAN_MARCH_OF_YEAR_0
    year = (4 * days + 3) // 1461
    days -= year * 1461 // 4
    since_march = (5 * days + 2) // 153
    month = (since_march + 2) % 12 + 1
    if month <= 2:
        year += 1
    return Civil(year, month, days - _days_in_months_from_march(since_march) + 1)


def _days_in_months_from_march(months: int) -> int:
    return (153 * months + 2) // 5


def year_of_era(year: int) -> int:
    """The year as it is written, before AD or BC."""
    return year if year > 0 else 1 - year


def weekday(days: int) -> int:
    """0 is Sunday."""
    return (days + 4) % 7


def first_week(period_start: int, rules: Locale) -> int:
    """The day on which week 1 of a year or month starts."""
    before = (weekday(period_start) - rules.first_weekday) % 7
    return period_start - before + (0 if 7 - before >= rules.days_in_first_week else 7)


def week_of_year(days: int, rules: Locale) -> tuple[int, int]:
    """The year that the day's week belongs to, and the week's number."""
    year = from_days(days).year + 1
    while (start := first_week(to_days(year, 1, 1), rules)) > days:
        year -= 1
    return year, (days - start) // 7 + 1


def to_wall(instants: pl.Series, zone: Zone) -> pl.Series:
    return instants if zone.fixed_offset == 0 else instants + _offsets(instants, zone, attrgetter("instant"))


def to_instants(walls: pl.Series, zone: Zone) -> pl.Series:
    return walls if zone.fixed_offset == 0 else walls - _offsets(walls, zone, attrgetter("wall"))


def _offsets(times: pl.Series, zone: Zone, start: Callable[[Change], int]) -> pl.Series | int:
    if zone.fixed_offset is not None:
        return zone.fixed_offset
    spans = (times // SPAN).drop_nulls().unique().to_list()
    changes = sorted({change for span in spans for change in zone.changes(span)})
    if len({change.offset for change in changes}) < 2:
        return changes[0].offset if changes else 0
    starts = pl.Series([start(change) for change in changes])
    found = starts.search_sorted(times.fill_null(starts[0]), "right") - 1
    return pl.Series([change.offset for change in changes]).gather(found)
