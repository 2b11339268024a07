"""Formulas on whole columns. Rows whose result is not certain here, failing ones too, are left to `exact`."""

import functools
import operator
from collections.abc import Callable, Mapping
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.core.zones import DAY, zone
from pykitchen.scripting.formula import exact, values
from pykitchen.scripting.formula.functions import CLOCK_PARTS, COMPARISONS, WEEKDAY_NUMBERS
from pykitchen.scripting.formula.syntax import Call, Reference, Term, terms
from pykitchen.scripting.formula.vectors import (
    LIMIT,
    NoColumnForm,
    Vector,
    arithmetic,
    choice,
    comparison,
    extreme,
    floor,
    made,
    truth_of,
    until,
)
from pykitchen.values import text
from pykitchen.values.calendar import to_instants, to_wall
from pykitchen.values.column import Column
from pykitchen.values.date_columns import date_numbers
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import repeated, without
from pykitchen.values.fields import Field, Type


def evaluate(term: Term, columns: Mapping[str, Column], height: int) -> Vector:
    if isinstance(term, Reference):
        return _field(columns[term.field])
    if not any(isinstance(each, Reference) for each in terms(term)):
        return _constant(term, height)
    assert isinstance(term, Call)
    if term.name not in _FORMS:
        raise NoColumnForm
    arguments = [evaluate(argument, columns, height) for argument in term.arguments]
    try:
        result = _FORMS[term.name](*arguments)
    except TypeError:  # the count of arguments
        raise NoColumnForm from None
    if term.name == "IF":
        return result
    return result.but_not(functools.reduce(operator.or_, (each.unsure for each in arguments)))


def _field(column: Column) -> Vector:
    kind = column.field.type
    series = column.values
    if kind.is_numeric:
        vector = made(Type.NUMBER if kind == Type.BIGNUMBER else kind, series, written=column.java_texts)
        if kind == Type.BIGNUMBER:
            return vector.but_not((series.str.len_bytes() > 15) | series.str.contains(r"0\.000000"))
        return vector.but_not(~(vector.values.abs() < LIMIT))
    if kind.is_temporal:
        return made(Type.DATE, column.to(Type.DATE))
    if kind == Type.BOOLEAN:
        return made(kind, series, written=column.java_texts)
    return made(Type.STRING, column.texts())


def _constant(term: Term, height: int) -> Vector:
    try:
        value = exact.compiled(term, {})(())
    except (ValueError, ArithmeticError):
        raise NoColumnForm from None

    def filled(each: object) -> pl.Series:
        return repeated(each, height)

    if value is None:
        return made(Type.NONE, filled(None))
    more: dict[str, Any] = {"written": lambda: filled(values.text(value)), "constant": value}
    if isinstance(value, values.Moment):
        return made(Type.DATE, filled(value.instant), **more)
    if isinstance(value, str | bool):
        return made(Type.STRING if isinstance(value, str) else Type.BOOLEAN, filled(value), **more)
    _, digits, exponent = values.number(value).as_tuple()
    if len(digits) > 14 or int(exponent) > 0:
        raise NoColumnForm
    return made(Type.NUMBER if exponent else Type.INTEGER, filled(float(values.number(value))), **more)


def _left(written: Vector, count: Vector | None = None) -> Vector:
    size = _whole(count)
    if size < 0:
        raise NoColumnForm
    return made(Type.STRING, text.cut(written.texts(), 0, size))


def _right(written: Vector, count: Vector | None = None) -> Vector:
    size = _whole(count)
    if size <= 0:
        raise NoColumnForm
    return made(Type.STRING, text.cut(written.texts(), -size, None))


def _middle(written: Vector, position: Vector, count: Vector) -> Vector:
    start = _whole(position) - 1
    size = _whole(count)
    if start < 0 or size < 0:
        raise NoColumnForm
    return made(Type.STRING, text.cut(written.texts(), start, start + size))


def _absolute(number: Vector) -> Vector:
    divisors = None if number.divisors is None else number.divisors.abs()
    return made(number.type, number.expect(Type.INTEGER, Type.NUMBER).abs(), divisors=divisors)


def _modulo(a: Vector, b: Vector) -> Vector:
    ratio = arithmetic("/", a, b)
    multiple = arithmetic("*", b, floor(ratio))
    return arithmetic("-", a, multiple).but_not(ratio.unsure)


def _whole(argument: Vector | None, default: int = 1) -> int:
    return default if argument is None else int(argument.fixed(Decimal))


def _find(part: Vector, within: Vector) -> Vector:
    halves = within.texts().str.splitn(part.fixed(str) or "\0", 2).struct
    not_found = halves[1].is_null() & within.values.is_not_null()
    return made(Type.INTEGER, text.lengths(halves[0]) + 1).but_not(not_found)


def _substitute(written: Vector, old: Vector, new: Vector) -> Vector:
    if not old.fixed(str):
        return made(Type.STRING, written.texts())
    return made(Type.STRING, written.texts().str.replace_many({old.fixed(str): new.fixed(str)}))


def _masked(value: Vector, mask: Vector) -> Vector:
    kind = Type.DATE if value.type == Type.DATE else Type.INTEGER
    series = value.expect(kind).cast(pl.Int64, strict=False)
    if not mask.fixed(str):
        raise NoColumnForm
    return made(Type.STRING, Column(Field("", kind, mask=mask.fixed(str)), series).texts())


def _of_dates(part: Callable[..., pl.Series]) -> Callable[..., Vector]:
    def form(*dates: Vector) -> Vector:
        result = made(Type.INTEGER, part(*(date.expect(Type.DATE) for date in dates)))
        return result.but_not(result.values.is_null() & dates[0].values.is_not_null())

    return form


def _civil(mask: str, instants: pl.Series) -> pl.Series:
    return date_numbers(instants, date_mask(mask))


def _days(instants: pl.Series) -> pl.Series:
    return to_wall(instants, zone()) // DAY


def _date(year: Vector, month: Vector, day: Vector) -> Vector:
    years, months, days = (part.expect(Type.INTEGER).cast(pl.Int64, strict=False) for part in (year, month, day))
    months = years * 12 + months - 1
    usual = months.is_between(1600 * 12, 9000 * 12) & (days.abs() < 1000)
    months = months.clip(1600 * 12, 9000 * 12)
    first = pl.select(pl.date(pl.lit(months // 12), pl.lit(months % 12 + 1), 1)).to_series().cast(pl.Int64)
    walls = (first + days.clip(-1000, 1000) - 1) * DAY
    return made(Type.DATE, to_instants(walls, zone())).but_not(~usual)


def _weekday(date: Vector, numbering: Vector | None = None) -> Vector:
    if _whole(numbering) not in WEEKDAY_NUMBERS:
        raise NoColumnForm
    numbers = pl.Series(WEEKDAY_NUMBERS[_whole(numbering)])
    return _of_dates(lambda instants: numbers.gather((_days(instants) + 4) % 7))(date)


def _days_between(starts: pl.Series, ends: pl.Series) -> pl.Series:
    return _days(ends) - _days(starts)


def _months_between(starts: pl.Series, ends: pl.Series) -> pl.Series:
    """Null where the dates run backwards, or the end may be the last day of its month."""
    first = _civil("yyyyMMdd", starts)
    last = _civil("yyyyMMdd", ends)
    count = 12 * (last // 10000 - first // 10000) + last // 100 % 100 - first // 100 % 100
    falls_short = last % 100 < first % 100
    return without(count - falls_short.cast(pl.Int64), (ends < starts) | (falls_short & (last % 100 >= 28)))


def _years_between(starts: pl.Series, ends: pl.Series) -> pl.Series:
    return _months_between(starts, ends) // 12


def _date_difference(start: Vector, end: Vector, unit: Vector) -> Vector:
    forms = {"d": _days_between, "m": _months_between, "y": _years_between}
    if unit.fixed(str) not in forms:
        raise NoColumnForm
    return _of_dates(forms[unit.fixed(str)])(start, end)


def _joined(*parts: Vector) -> Vector:
    return made(Type.STRING, functools.reduce(operator.add, (part.texts() for part in parts)))


def _trimmed(written: Vector) -> Vector:
    inner = written.texts().str.strip_chars(" \t\n\v\f\r")
    return made(Type.STRING, inner.str.replace_all(r"([ \t-\r])[ \t-\r]+", "${1}"))


def _clock_part(unit: int, count: int) -> Callable[..., Vector]:
    return _of_dates(lambda instants: to_wall(instants, zone()) // unit % count)


_FORMS: dict[str, Callable[..., Vector]] = {
    **{sign: functools.partial(arithmetic, sign) for sign in "+-*/"},
    **{sign: functools.partial(comparison, holds) for sign, holds in COMPARISONS.items()},
    **dict.fromkeys(("&", "CONCATENATE"), _joined),
    **dict.fromkeys(("ISBLANK", "ISNA"), lambda value: made(Type.BOOLEAN, value.values.is_null())),
    "IF": choice,
    "AND": functools.partial(until, False),
    "OR": functools.partial(until, True),
    "NOT": lambda test: made(Type.BOOLEAN, ~truth_of(test)),
    "MIN": functools.partial(extreme, operator.le),
    "MAX": functools.partial(extreme, operator.ge),
    "ABS": _absolute,
    "INT": floor,
    "MOD": _modulo,
    "LEN": lambda written: made(Type.INTEGER, text.lengths(written.texts())),
    "UPPER": lambda written: made(Type.STRING, written.texts().str.to_uppercase()),
    "LOWER": lambda written: made(Type.STRING, written.texts().str.to_lowercase()),
    "TRIM": _trimmed,
    "LEFT": _left,
    "RIGHT": _right,
    "MID": _middle,
    "FIND": _find,
    "SUBSTITUTE": _substitute,
    "TEXT": _masked,
    "DATE": _date,
    "YEAR": _of_dates(functools.partial(_civil, "yyyy")),
    "MONTH": _of_dates(functools.partial(_civil, "M")),
    "DAY": _of_dates(functools.partial(_civil, "d")),
    **{name: _clock_part(*part) for name, part in CLOCK_PARTS.items()},
    "WEEKDAY": _weekday,
    "DAYS": _of_dates(_days_between),
    "DATEDIF": _date_difference,
}
