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
from pykitchen.values.exact import without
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
    kind, series = column.field.type, column.values
    if kind.is_numeric:
        vector = made(Type.NUMBER if kind == Type.BIGNUMBER else kind, series, written=column.java_texts)
        if kind == Type.BIGNUMBER:
            return vector.but_not((series.str.len_bytes() > 15) | series.str.contains(r"0\.000000"))
        return vector.but_not(~(vector.values.abs() < LIMIT))
    if kind.is_temporal:
        return made(Type.DATE, column.to(Type.DATE))
    return made(kind, series, written=column.java_texts) if kind == Type.BOOLEAN else made(Type.STRING, column.texts())


def _constant(term: Term, height: int) -> Vector:
    try:
        value = exact.compiled(term, {})(())
    except (ValueError, ArithmeticError):
        raise NoColumnForm from None

    def filled(each: object) -> pl.Series:
        return pl.Series([each]).new_from_index(0, height)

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


def _cut(written: Vector, start: int, end: int | None, valid: bool) -> Vector:
    if not valid:
        raise NoColumnForm
    return made(Type.STRING, text.cut(written.texts(), start, end))


def _whole(argument: Vector | None, default: int = 1) -> int:
    return default if argument is None else int(argument.fixed(Decimal))


def _find(part: Vector, within: Vector) -> Vector:
    before = within.texts().str.splitn(part.fixed(str) or "\0", 2)
    return made(Type.INTEGER, text.lengths(before.struct[0]) + 1).but_not(
        before.struct[1].is_null() & within.values.is_not_null()
    )


def _substitute(written: Vector, old: Vector, new: Vector) -> Vector:
    changed = written.texts().str.replace_many({old.fixed(str): new.fixed(str)}) if old.fixed(str) else written.texts()
    return made(Type.STRING, changed)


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
    y, m, d = (each.expect(Type.INTEGER).cast(pl.Int64, strict=False) for each in (year, month, day))
    months = y * 12 + m - 1
    usual = months.is_between(1600 * 12, 9000 * 12) & (d.abs() < 1000)
    months = months.clip(1600 * 12, 9000 * 12)
    first = pl.select(pl.date(pl.lit(months // 12), pl.lit(months % 12 + 1), 1)).to_series().cast(pl.Int64)
    return made(Type.DATE, to_instants((first + d.clip(-1000, 1000) - 1) * DAY, zone())).but_not(~usual)


def _weekday(date: Vector, numbering: Vector | None = None) -> Vector:
    if _whole(numbering) not in WEEKDAY_NUMBERS:
        raise NoColumnForm
    return _of_dates(lambda each: pl.Series(WEEKDAY_NUMBERS[_whole(numbering)]).gather((_days(each) + 4) % 7))(date)


def _date_difference(start: Vector, end: Vector, unit: Vector) -> Vector:
    def months(first: pl.Series, last: pl.Series) -> pl.Series:
        a, b = _civil("yyyyMMdd", first), _civil("yyyyMMdd", last)
        count, short = 12 * (b // 10000 - a // 10000) + b // 100 % 100 - a // 100 % 100, b % 100 < a % 100
        return without(count - short.cast(pl.Int64), (last < first) | (short & (b % 100 >= 28)))

    forms = {"d": lambda first, last: _days(last) - _days(first), "m": months, "y": lambda *ends: months(*ends) // 12}
    if unit.fixed(str) not in forms:
        raise NoColumnForm
    return _of_dates(forms[unit.fixed(str)])(start, end)


def _joined(*parts: Vector) -> Vector:
    return made(Type.STRING, functools.reduce(operator.add, (part.texts() for part in parts)))


def _trimmed(written: Vector) -> Vector:
    return made(
        Type.STRING, written.texts().str.strip_chars(" \t\n\v\f\r").str.replace_all(r"([ \t-\r])[ \t-\r]+", "${1}")
    )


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
    "ABS": lambda x: made(
        x.type,
        x.expect(Type.INTEGER, Type.NUMBER).abs(),
        divisors=x.divisors if x.divisors is None else x.divisors.abs(),
    ),
    "INT": floor,
    "MOD": lambda a, b: arithmetic("-", a, arithmetic("*", b, floor(ratio := arithmetic("/", a, b)))).but_not(
        ratio.unsure
    ),
    "LEN": lambda written: made(Type.INTEGER, text.lengths(written.texts())),
    "UPPER": lambda written: made(Type.STRING, written.texts().str.to_uppercase()),
    "LOWER": lambda written: made(Type.STRING, written.texts().str.to_lowercase()),
    "TRIM": _trimmed,
    "LEFT": lambda written, count=None: _cut(written, 0, _whole(count), _whole(count) >= 0),
    "RIGHT": lambda written, count=None: _cut(written, -_whole(count), None, _whole(count) > 0),
    "MID": lambda written, at, count: _cut(
        written, _whole(at) - 1, _whole(at) - 1 + _whole(count), _whole(at) > 0 <= _whole(count)
    ),
    "FIND": _find,
    "SUBSTITUTE": _substitute,
    "TEXT": _masked,
    "DATE": _date,
    "YEAR": _of_dates(functools.partial(_civil, "yyyy")),
    "MONTH": _of_dates(functools.partial(_civil, "M")),
    "DAY": _of_dates(functools.partial(_civil, "d")),
    **{name: _clock_part(*part) for name, part in CLOCK_PARTS.items()},
    "WEEKDAY": _weekday,
    "DAYS": _of_dates(lambda first, last: _days(last) - _days(first)),
    "DATEDIF": _date_difference,
}
