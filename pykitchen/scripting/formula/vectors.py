"""A formula's values for a whole batch, with their arithmetic and logic.

Decimal arithmetic is done on fractions whose terms are whole doubles, which is exact while they stay under `LIMIT`.
"""

import functools
import operator
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import polars as pl

from pykitchen.values import text
from pykitchen.values.exact import repeated
from pykitchen.values.fields import Type

LIMIT = 1e15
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
        quotients = self.values if self.divisors is None else self.values / self.divisors
        return quotients.abs().zip_with((quotients == 0).fill_null(False), quotients)  # decimals have no -0

    def expect(self, *types: Type) -> pl.Series:
        if self.type not in types:
            raise NoColumnForm
        return self.values

    def texts(self) -> pl.Series:
        if self.written:
            return self.written()
        if self.type == Type.INTEGER:
            return self.values.cast(pl.Int64, strict=False).cast(pl.String)
        return self.expect(Type.STRING)

    def fixed(self, kind: Any) -> Any:
        if not isinstance(self.constant, kind):
            raise NoColumnForm
        return self.constant

    def but_not(self, rows: pl.Series) -> "Vector":
        return replace(self, unsure=self.unsure | rows.fill_null(False))


def made(kind: Type, series: pl.Series, **more: Any) -> Vector:
    series = series.cast(pl.Float64) if kind.is_numeric else series
    return Vector(kind, series, repeated(False, len(series)), **more)


def _fraction(number: Vector) -> tuple[Vector, pl.Series]:
    """With whole terms."""
    series = number.expect(Type.INTEGER, Type.NUMBER)
    if number.divisors is not None:
        return number, number.divisors
    units = repeated(1.0, len(series))
    for places in range(1, _MOST_DECIMALS + 2):
        scaled = (series * units).round()
        fits = (scaled / units == series).fill_null(True)
        if fits.all() or places > _MOST_DECIMALS:
            break
        units = units.zip_with(fits, units * 10)
    return replace(number, values=scaled, divisors=units).but_not(~fits | (scaled.abs() >= LIMIT)), units


def arithmetic(sign: str, left: Vector, right: Vector) -> Vector:
    a, a_divisors = _fraction(left)
    b, b_divisors = _fraction(right)
    summands = []
    if sign == "*":
        top = a.values * b.values
        bottom = a_divisors * b_divisors
    elif sign == "/":
        top = a.values * b_divisors
        bottom = a_divisors * b.values
    else:
        alike = a_divisors == b_divisors
        first = a.values.zip_with(alike, a.values * b_divisors)
        second = b.values.zip_with(alike, b.values * a_divisors)
        summands = [first, second]
        top = first + second if sign == "+" else first - second
        bottom = a_divisors.zip_with(alike, a_divisors * b_divisors)
    is_whole = sign != "/" and left.type == right.type == Type.INTEGER
    result = made(Type.INTEGER, top) if is_whole else made(Type.NUMBER, top, divisors=bottom)
    too_large = [(term.abs() >= LIMIT).fill_null(False) for term in (top, bottom, *summands)]
    outside = functools.reduce(operator.or_, too_large)
    return result.but_not(a.unsure | b.unsure | outside | (bottom == 0).fill_null(False))


def comparison(holds: Callable[[Any, Any], Any], a: Vector, b: Vector) -> Vector:
    if a.type.is_numeric:
        result = made(Type.BOOLEAN, holds(a.doubles, b.doubles))
        if a.divisors is None and b.divisors is None:
            return result
        gap = arithmetic("-", a, b)  # unlike fractions can round to one double
        return result.but_not((a.doubles == b.doubles) & (gap.unsure | (gap.values != 0)))
    result = made(Type.BOOLEAN, holds(a.expect(Type.STRING, Type.DATE, Type.BOOLEAN), b.expect(a.type)))
    if a.type == Type.STRING and holds not in (operator.eq, operator.ne):
        return result.but_not(text.astral_counts(a.values) + text.astral_counts(b.values) > 0)
    return result


def truth_of(test: Vector) -> pl.Series:
    return test.doubles != 0 if test.type.is_numeric else test.expect(Type.BOOLEAN)


def _picked(truth: pl.Series, then: pl.Series, otherwise: pl.Series) -> pl.Series:
    return pl.select(pl.when(truth).then(then).when(~truth).then(otherwise)).to_series()


def _typed_like(vector: Vector, other: Vector) -> Vector:
    """Nulls take the other's type."""
    if vector.type != Type.NONE:
        return vector
    return replace(vector, type=other.type, values=vector.values.cast(other.values.dtype))


def choice(test: Vector, then: Vector, otherwise: Vector) -> Vector:
    truth = truth_of(test)
    a = _typed_like(then, otherwise)
    b = _typed_like(otherwise, then)
    are_numbers = a.type.is_numeric and b.type.is_numeric
    if a.type != b.type and not are_numbers:
        raise NoColumnForm
    divisors = None
    if are_numbers and (a.divisors is not None or b.divisors is not None):
        a, a_divisors = _fraction(a)
        b, b_divisors = _fraction(b)
        divisors = _picked(truth, a_divisors, b_divisors)
    kind = a.type if a.type == b.type else Type.NUMBER
    picked = _picked(truth, a.values, b.values)
    result = made(kind, picked, divisors=divisors, written=lambda: _picked(truth, a.texts(), b.texts()))
    return result.but_not(test.unsure).but_not(_picked(truth, a.unsure, b.unsure))


def until(decisive: bool, *tests: Vector) -> Vector:
    """A null ends the search, as the decisive value does."""
    truths = [truth_of(test) for test in reversed(tests)]
    return made(Type.BOOLEAN, functools.reduce(lambda rest, first: _picked(first == decisive, first, rest), truths))


def extreme(holds: Callable[[Any, Any], Any], *numbers: Vector) -> Vector:
    for number in numbers:
        number.expect(Type.INTEGER, Type.NUMBER)
    return functools.reduce(lambda a, b: choice(comparison(holds, a, b), a, b), numbers)


def floor(number: Vector) -> Vector:
    return made(Type.INTEGER, number.doubles.floor())
