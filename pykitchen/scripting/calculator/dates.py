"""Calculator's functions of dates."""

from collections.abc import Callable
from dataclasses import replace

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import DAY
from pykitchen.scripting.calculator.function import Call, Function, giving
from pykitchen.values import date_arithmetic
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.date_columns import date_numbers
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import each_row
from pykitchen.values.fields import Type
from pykitchen.values.text import empty_as_null

SECOND = 1000
MINUTE = 60_000
HOUR = 3_600_000


def _numbers(call: Call, letter: str, iso_weeks: bool = False) -> pl.Series:
    """The part of A that a mask letter stands for. Only the hour follows the field's own zone."""
    own_zone = letter == "H" and not system.switch("KETTLE_COMPATIBILITY_CALCULATION_TIMEZONE_DECOMPOSITION")
    mask = date_mask(letter, "", call.a.field.zone if own_zone else "")
    if iso_weeks:
        mask = replace(mask, locale=replace(mask.locale, first_weekday=1, days_in_first_week=4))
    return date_numbers(call.a.to(Type.DATE), mask)


def _part(letter: str, iso_weeks: bool = False) -> Function:
    return giving(Type.INTEGER, 1, lambda call: _numbers(call, letter, iso_weeks))


def _shift(plus: Callable[..., pl.Series], *unit: int) -> Function:
    return giving(Type.DATE, 2, lambda call: plus(call.a.to(Type.DATE), call.b.to(Type.INTEGER), *unit))


def _span(between: Callable[..., pl.Series], *unit: int) -> Function:
    return giving(Type.INTEGER, 2, lambda call: between(call.a.to(Type.DATE), call.b.to(Type.DATE), *unit))


def _plus_time(call: Call) -> pl.Series:
    """B is a time of day under the mask C."""

    def millis(time: str, pattern: str) -> int:
        try:
            return date_mask(pattern, "", "UTC").parse(time, lenient=True) // NANOS_PER_MILLI
        except KettleError as error:
            raise ValueError(str(error)) from None

    times = empty_as_null(call.b.texts())
    masks = empty_as_null(call.operands[2].texts()) if call.operands[2:] else times.clear(len(times))
    return call.a.to(Type.DATE) + each_row([times, masks.fill_null("HH:mm:ss")], millis, pl.Int64).fill_null(0)


FUNCTIONS = {
    "YEAR_OF_DATE": _part("y"),
    "QUARTER_OF_DATE": giving(Type.INTEGER, 1, lambda call: (_numbers(call, "M") + 2) // 3),
    "MONTH_OF_DATE": _part("M"),
    "WEEK_OF_YEAR": _part("w"),
    "WEEK_OF_YEAR_ISO8601": _part("w", iso_weeks=True),
    "YEAR_OF_DATE_ISO8601": _part("Y", iso_weeks=True),
    "DAY_OF_YEAR": _part("D"),
    "DAY_OF_MONTH": _part("d"),
    "DAY_OF_WEEK": giving(Type.INTEGER, 1, lambda call: _numbers(call, "u") % 7 + 1),
    "HOUR_OF_DAY": _part("H"),
    "MINUTE_OF_HOUR": _part("m"),
    "SECOND_OF_MINUTE": _part("s"),
    "ADD_MONTHS": _shift(date_arithmetic.plus_months),
    "ADD_DAYS": _shift(date_arithmetic.plus_days),
    "ADD_HOURS": _shift(date_arithmetic.plus_units, HOUR),
    "ADD_MINUTES": _shift(date_arithmetic.plus_units, MINUTE),
    "ADD_SECONDS": _shift(date_arithmetic.plus_units, SECOND),
    "ADD_TIME_TO_DATE": giving(Type.DATE, 2, _plus_time),
    "REMOVE_TIME_FROM_DATE": giving(Type.DATE, 1, lambda call: date_arithmetic.midnight(call.a.to(Type.DATE))),
    "DATE_DIFF": _span(date_arithmetic.difference, DAY),
    "DATE_DIFF_HR": _span(date_arithmetic.difference, HOUR),
    "DATE_DIFF_MN": _span(date_arithmetic.difference, MINUTE),
    "DATE_DIFF_SEC": _span(date_arithmetic.difference, SECOND),
    "DATE_DIFF_MSEC": _span(date_arithmetic.difference, 1),
    "DATE_WORKING_DIFF": _span(date_arithmetic.working_days),
}
