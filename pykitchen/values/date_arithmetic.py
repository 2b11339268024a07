"""Sums and differences of Dates, as Java's `Calendar` has them in the system's zone."""

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.values import arithmetic
from pykitchen.values.calendar import from_days, to_days, to_instants, to_wall
from pykitchen.values.exact import each_row, fail_where, repeated
from pykitchen.values.fields import Type

LONGEST_SHIFT = 2**31 - 1
"""Java counts days and months in 32 bits."""


def plus_units(instants: pl.Series, counts: pl.Series, millis: int) -> pl.Series:
    """Add hours, minutes or seconds: time that passes, whatever the clocks do."""
    unit = repeated(millis, len(counts))
    return arithmetic.add(instants, arithmetic.multiply(counts, unit, Type.INTEGER), Type.INTEGER)


def plus_days(instants: pl.Series, days: pl.Series) -> pl.Series:
    """The time of day stays, unless a change of the clocks would move it to another day."""
    later = plus_units(instants, _bounded(days), DAY)
    if zone().fixed_offset is not None:
        return later
    wanted = to_wall(instants, zone()) + days * DAY
    adjusted = later + wanted - to_wall(later, zone())
    return adjusted.zip_with(to_wall(adjusted, zone()) // DAY == wanted // DAY, later)


def plus_months(instants: pl.Series, months: pl.Series) -> pl.Series:
    """A day that the new month lacks becomes its last."""

    def exact(days: int, months: int) -> int:
        year, month, day = from_days(days)
        last_of_month = to_days(year, month + months + 1, 1) - 1
        return min(to_days(year, month + months, day), last_of_month)

    def fast(days: pl.Series, months: pl.Series) -> pl.Series:
        day = pl.col("day")
        count = pl.col("count")
        gregorian = day.is_between(-50_000, 2_000_000) & (count.abs() <= 2400)
        frame = pl.DataFrame({"day": days, "count": months}).select(pl.when(gregorian).then(pl.all()).name.keep())
        return frame.select(day.cast(pl.Date).dt.offset_by(count.cast(pl.String) + "mo").cast(pl.Int64)).to_series()

    walls = to_wall(instants, zone())
    days = each_row([walls // DAY, _bounded(months)], exact, pl.Int64, fast)
    return to_instants(days * DAY + walls % DAY, zone())


def midnight(instants: pl.Series) -> pl.Series:
    return to_instants(to_wall(instants, zone()) // DAY * DAY, zone())


def difference(ends: pl.Series, starts: pl.Series, millis: int) -> pl.Series:
    """The whole spans of this length between the two wall-clock times."""
    spans = to_wall(ends, zone()) - to_wall(starts, zone())
    return spans.abs() // millis * spans.sign()


def working_days(ends: pl.Series, starts: pl.Series) -> pl.Series:
    """Mondays to Fridays among the days met in steps of 24 hours from the earlier time to the later."""

    def before(days: pl.Series) -> pl.Series:
        since_monday = days + 3
        return since_monday // 7 * 5 + (since_monday % 7).clip(0, 5)

    backwards = starts > ends
    first = to_wall(ends.zip_with(backwards, starts), zone()) // DAY
    count = before(first + difference(ends, starts, DAY).abs() + 1) - before(first)
    return (-count).zip_with(backwards, count)


def _bounded(counts: pl.Series) -> pl.Series:
    fail_where(~counts.is_between(-LONGEST_SHIFT, LONGEST_SHIFT), f"A date moves by at most {LONGEST_SHIFT} units")
    return counts
