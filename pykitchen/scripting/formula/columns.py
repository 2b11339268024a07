"""Formulas on whole columns. Rows whose result is not certain here, failing ones too, are left to `exact`.

Decimal arithmetic is done on fractions whose terms are whole doubles, which is exact while they stay under `_LIMIT`.
"""

import functools
import operator
from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.scripting.formula import exact, values
from pykitchen.scripting.formula.functions import CLOCK_PARTS, COMPARISONS, WEEKDAY_NUMBERS
from pykitchen.scripting.formula.syntax import Call, Reference, Term, terms
from pykitchen.values import text
from pykitchen.values.calendar import to_instants, to_wall
from pykitchen.values.column import Column
from pykitchen.values.date_columns import date_numbers
from pykitchen.values.date_mask import date_mask
from pykitchen.values.exact import without
from pykitchen.values.fields import Field, Type
from pykitchen.zones import DAY, zone

_LIMIT = 1e15
_MOST_DECIMALS = 8


class NoColumnForm(Exception):
    pass


@dataclass(frozen=True)
class Vector:
    type: Type
    """STRING, BOOLEAN, DATE, NUMBER, or INTEGER for numbers that are written without decimals. NONE is all null."""
    values: pl.Series
    """Numbers are doubles."""
    unsure: pl.Series
    divisors: pl.Series | None = None
    """Without them, a NUMBER stands for its shortest decimal text."""
    written: Callable[[], pl.Series] | None = None
    constant: Any = None

    @property
    def doubles(self) -> pl.Series:
        self.expect(Type.INTEGER, Type.NUMBER)
        return self.values + 0.0 if self.divisors is None else self.values / self.divisors + 0.0

    def expect(self, *types: Type) -> pl.Series:
        if self.type not in types:
            raise NoColumnForm
        return self.values

    def texts(self) -> pl.Series:
        if self.written:
            return self.written()
        return (
            self.values.cast(pl.Int64, strict=False).cast(pl.String)
            if self.type == Type.INTEGER
            else self.expect(Type.STRING)
        )

    def fixed(self, kind: type) -> Any:
        if not isinstance(self.constant, kind):
            raise NoColumnForm
        return self.constant

    def but_not(self, rows: pl.Series) -> "Vector":
        return replace(self, unsure=self.unsure | rows.fill_null(False))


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


def _made(kind: Type, series: pl.Series, **more: Any) -> Vector:
    series = series.cast(pl.Float64) if kind.is_numeric else series
    return Vector(kind, series, pl.Series([False]).new_from_index(0, len(series)), **more)


def _field(column: Column) -> Vector:
    kind, series = column.field.type, column.values
    if kind.is_numeric:
        vector = _made(Type.NUMBER if kind == Type.BIGNUMBER else kind, series, written=column.java_texts)
        if kind == Type.BIGNUMBER:
            return vector.but_not((series.str.len_bytes() > 15) | series.str.contains(r"0\.000000"))
        return vector.but_not(~(vector.values.abs() < _LIMIT))
    if kind.is_temporal:
        return _made(Type.DATE, column.to(Type.DATE))
    return (
        _made(kind, series, written=column.java_texts) if kind == Type.BOOLEAN else _made(Type.STRING, column.texts())
    )


def _constant(term: Term, height: int) -> Vector:
    try:
        value = exact.compiled(term, {})(())
    except (ValueError, ArithmeticError):
        raise NoColumnForm from None

    def filled(each: object) -> pl.Series:
        return pl.Series([each]).new_from_index(0, height)

    if value is None:
        return _made(Type.NONE, filled(None))
    more: dict[str, Any] = {"written": lambda: filled(values.text(value)), "constant": value}
    if isinstance(value, values.Moment):
        return _made(Type.DATE, filled(value.instant), **more)
    if isinstance(value, str | bool):
        return _made(Type.STRING if isinstance(value, str) else Type.BOOLEAN, filled(value), **more)
    _, digits, exponent = values.number(value).as_tuple()
    if len(digits) > 14 or int(exponent) > 0:
        raise NoColumnForm
    return _made(Type.NUMBER if exponent else Type.INTEGER, filled(float(values.number(value))), **more)


def _fraction(number: Vector) -> tuple[Vector, pl.Series]:
    """With whole terms."""
    series = number.expect(Type.INTEGER, Type.NUMBER)
    if number.divisors is not None:
        return number, number.divisors
    for places in range(_MOST_DECIMALS + 1):
        unit = pl.Series([10.0**places]).new_from_index(0, len(series))
        scaled = (series * unit).round()
        fits = scaled / unit == series
        if fits.all():
            break
    return replace(number, values=scaled, divisors=unit).but_not(~fits | (scaled.abs() >= _LIMIT)), unit


def _arithmetic(sign: str, left: Vector, right: Vector) -> Vector:
    (a, p), (b, q) = _fraction(left), _fraction(right)
    if sign in "+-":
        alike = p == q
        terms = [
            a.values.zip_with(alike, a.values * q),
            b.values.zip_with(alike, b.values * p),
            p.zip_with(alike, p * q),
        ]
        top, bottom = terms[0] + terms[1] if sign == "+" else terms[0] - terms[1], terms[2]
    else:
        top, bottom = (a.values * b.values, p * q) if sign == "*" else (a.values * q, p * b.values)
        terms = [bottom]
    is_whole = sign != "/" and left.type == right.type == Type.INTEGER
    result = _made(Type.INTEGER, top) if is_whole else _made(Type.NUMBER, top, divisors=bottom)
    outside = functools.reduce(operator.or_, ((each.abs() >= _LIMIT).fill_null(False) for each in (top, *terms)))
    return result.but_not(a.unsure | b.unsure | outside | (bottom == 0).fill_null(False))


def _comparison(holds: Callable[[Any, Any], Any], a: Vector, b: Vector) -> Vector:
    if a.type.is_numeric:
        result = _made(Type.BOOLEAN, holds(a.doubles, b.doubles))
        if a.divisors is None and b.divisors is None:
            return result
        gap = _arithmetic("-", a, b)  # unlike fractions can round to one double
        return result.but_not((a.doubles == b.doubles) & (gap.unsure | (gap.values != 0)))
    result = _made(Type.BOOLEAN, holds(a.expect(Type.STRING, Type.DATE, Type.BOOLEAN), b.expect(a.type)))
    if a.type == Type.STRING and holds not in (operator.eq, operator.ne):
        return result.but_not(a.values.str.contains(text.ASTRAL) | b.values.str.contains(text.ASTRAL))
    return result


def _truth(test: Vector) -> pl.Series:
    return test.doubles != 0 if test.type.is_numeric else test.expect(Type.BOOLEAN)


def _picked(truth: pl.Series, then: pl.Series, otherwise: pl.Series) -> pl.Series:
    return pl.select(pl.when(truth).then(then).when(~truth).then(otherwise)).to_series()


def _if(test: Vector, a: Vector, b: Vector) -> Vector:
    truth = _truth(test)
    a, b = (
        replace(x, type=y.type, values=x.values.cast(y.values.dtype)) if x.type == Type.NONE else x
        for x, y in ((a, b), (b, a))
    )
    divisors = None
    if a.type.is_numeric and b.type.is_numeric and (a.divisors is not None or b.divisors is not None):
        (a, p), (b, q) = _fraction(a), _fraction(b)
        divisors = _picked(truth, p, q)
    if a.type != b.type and not (a.type.is_numeric and b.type.is_numeric):
        raise NoColumnForm
    kind, picked = a.type if a.type == b.type else Type.NUMBER, _picked(truth, a.values, b.values)
    result = _made(kind, picked, divisors=divisors, written=lambda: _picked(truth, a.texts(), b.texts()))
    return result.but_not(test.unsure).but_not(_picked(truth, a.unsure, b.unsure))


def _until(decisive: bool, *tests: Vector) -> Vector:
    """A null ends the search, as the decisive value does."""
    truths = [_truth(test) for test in reversed(tests)]
    return _made(Type.BOOLEAN, functools.reduce(lambda rest, first: _picked(first == decisive, first, rest), truths))


def _extreme(holds: Callable[[Any, Any], Any], *numbers: Vector) -> Vector:
    for number in numbers:
        number.expect(Type.INTEGER, Type.NUMBER)
    return functools.reduce(lambda a, b: _if(_comparison(holds, a, b), a, b), numbers)


def _floor(number: Vector) -> Vector:
    return _made(Type.INTEGER, number.doubles.floor())


def _cut(written: Vector, start: int, end: int | None, valid: bool) -> Vector:
    if not valid:
        raise NoColumnForm
    return _made(Type.STRING, text.cut(written.texts(), start, end))


def _whole(argument: Vector | None, default: int = 1) -> int:
    return default if argument is None else int(argument.fixed(Decimal))


def _find(part: Vector, within: Vector) -> Vector:
    before = within.texts().str.splitn(part.fixed(str) or "\0", 2)
    return _made(Type.INTEGER, text.lengths(before.struct[0]) + 1).but_not(
        before.struct[1].is_null() & within.values.is_not_null()
    )


def _substitute(written: Vector, old: Vector, new: Vector) -> Vector:
    changed = written.texts().str.replace_many({old.fixed(str): new.fixed(str)}) if old.fixed(str) else written.texts()
    return _made(Type.STRING, changed)


def _masked(value: Vector, mask: Vector) -> Vector:
    kind = Type.DATE if value.type == Type.DATE else Type.INTEGER
    series = value.expect(kind).cast(pl.Int64, strict=False)
    if not mask.fixed(str):
        raise NoColumnForm
    return _made(Type.STRING, Column(Field("", kind, mask=mask.fixed(str)), series).texts())


def _of_dates(part: Callable[..., pl.Series]) -> Callable[..., Vector]:
    def form(*dates: Vector) -> Vector:
        result = _made(Type.INTEGER, part(*(date.expect(Type.DATE) for date in dates)))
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
    return _made(Type.DATE, to_instants((first + d.clip(-1000, 1000) - 1) * DAY, zone())).but_not(~usual)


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
    return _of_dates(forms[unit.fixed(str)])(start, end)  # type: ignore[arg-type]


def _joined(*parts: Vector) -> Vector:
    return _made(Type.STRING, functools.reduce(operator.add, (part.texts() for part in parts)))


def _trimmed(written: Vector) -> Vector:
    return _made(
        Type.STRING, written.texts().str.strip_chars(" \t\n\v\f\r").str.replace_all(r"([ \t-\r])[ \t-\r]+", "${1}")
    )


def _clock_part(unit: int, count: int) -> Callable[..., Vector]:
    return _of_dates(lambda instants: to_wall(instants, zone()) // unit % count)


_FORMS: dict[str, Callable[..., Vector]] = {
    **{sign: functools.partial(_arithmetic, sign) for sign in "+-*/"},
    **{sign: functools.partial(_comparison, holds) for sign, holds in COMPARISONS.items()},
    **dict.fromkeys(("&", "CONCATENATE"), _joined),
    **dict.fromkeys(("ISBLANK", "ISNA"), lambda value: _made(Type.BOOLEAN, value.values.is_null())),
    "IF": _if,
    "AND": functools.partial(_until, False),
    "OR": functools.partial(_until, True),
    "NOT": lambda test: _made(Type.BOOLEAN, ~_truth(test)),
    "MIN": functools.partial(_extreme, operator.le),
    "MAX": functools.partial(_extreme, operator.ge),
    "ABS": lambda x: _made(
        x.type,
        x.expect(Type.INTEGER, Type.NUMBER).abs(),
        divisors=x.divisors if x.divisors is None else x.divisors.abs(),
    ),
    "INT": _floor,
    "MOD": lambda a, b: _arithmetic("-", a, _arithmetic("*", b, _floor(ratio := _arithmetic("/", a, b)))).but_not(
        ratio.unsure
    ),
    "LEN": lambda written: _made(Type.INTEGER, text.lengths(written.texts())),
    "UPPER": lambda written: _made(Type.STRING, written.texts().str.to_uppercase()),
    "LOWER": lambda written: _made(Type.STRING, written.texts().str.to_lowercase()),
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
