"""BigDecimal and DecimalFormat, for expressions."""

import functools
from collections.abc import Callable
from decimal import Decimal

import polars as pl

from pykitchen.scripting.java.library import CONSTANTS, by_setting, on_columns, on_values, same
from pykitchen.scripting.java.number_methods import casting, read_decimal
from pykitchen.values import arithmetic
from pykitchen.values.column import Column
from pykitchen.values.exact import fail_where
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import EXACT, plain
from pykitchen.values.rounding import Rounding, rounded

_BIG = Type.BIGNUMBER


def _quotient(a: str, b: str, scale: int | None = None, mode: int = -1) -> str:
    """Without a scale the quotient must end."""
    top = Decimal(a)
    bottom = Decimal(b)
    if not bottom:
        raise ValueError("Division by zero")
    context = EXACT.copy()
    context.prec = 4 * (len(a) + len(b)) + abs(scale or 0)
    context.rounding = "ROUND_05UP"
    result = context.divide(top, bottom)
    if scale is None and EXACT.multiply(result, bottom) != top:
        raise ValueError(f"{a} / {b} has no end; give divide a scale and a rounding mode")
    return plain(result if scale is None else Rounding(mode).of(result, scale))


def _quotient_in_own_scale(a: str, b: str, mode: int) -> str:
    _, _, decimals = a.partition(".")
    return _quotient(a, b, len(decimals), mode)


def _scaled(texts: pl.Series, scale: int, mode: int) -> pl.Series:
    return rounded(texts, _BIG, scale, Rounding(mode))


def _exactly_scaled(texts: pl.Series, scales: pl.Series) -> pl.Series:
    result = rounded(texts, _BIG, scales.cast(pl.Int64), Rounding.DOWN)
    fail_where(_compare(texts, result) != 0, "setScale needs a rounding mode here")
    return result


def _signum(texts: pl.Series) -> pl.Series:
    return texts.str.contains("[1-9]").cast(pl.Int32) - 2 * texts.str.starts_with("-").cast(pl.Int32)


def _compare(a: pl.Series, b: pl.Series) -> pl.Series:
    return _signum(arithmetic.subtract(a, b, _BIG))


def _converting(source: Type, target: Type) -> Callable[[pl.Series], pl.Series]:
    return lambda values: Column(Field("", source), values).to(target)


def _masked(kind: Type) -> Callable[..., pl.Series]:
    write = by_setting(lambda values, mask: Column(Field("", kind, mask=mask), values).texts())
    return lambda masks, values: write(values, masks)


on_values("BigDecimal.new(String) -> BigDecimal", lambda written: plain(read_decimal(written)))
on_values("BigDecimal.new(double) -> BigDecimal", lambda value: plain(Decimal(value)))
on_columns("BigDecimal.new(long) -> BigDecimal", casting("BigDecimal"))
on_columns("static BigDecimal.valueOf(long) -> BigDecimal", casting("BigDecimal"))
on_columns("static BigDecimal.valueOf(double) -> BigDecimal", _converting(Type.NUMBER, _BIG))
on_columns("BigDecimal.add(BigDecimal) -> BigDecimal", functools.partial(arithmetic.add, kind=_BIG))
on_columns("BigDecimal.subtract(BigDecimal) -> BigDecimal", functools.partial(arithmetic.subtract, kind=_BIG))
on_values("BigDecimal.multiply(BigDecimal) -> BigDecimal", lambda a, b: plain(EXACT.multiply(Decimal(a), Decimal(b))))
on_values("BigDecimal.divide(BigDecimal) -> BigDecimal", _quotient)
on_values("BigDecimal.divide(BigDecimal, int, int) -> BigDecimal", _quotient)
on_values("BigDecimal.divide(BigDecimal, int) -> BigDecimal", _quotient_in_own_scale)
on_columns("BigDecimal.setScale(int) -> BigDecimal", _exactly_scaled)
on_columns("BigDecimal.setScale(int, int) -> BigDecimal", by_setting(_scaled))
on_columns("BigDecimal.compareTo(BigDecimal) -> int", _compare)
on_columns("BigDecimal.signum() -> int", _signum)
on_columns("BigDecimal.abs() -> BigDecimal", functools.partial(arithmetic.absolute, kind=_BIG))
on_values("BigDecimal.negate() -> BigDecimal", lambda digits: plain(Decimal(digits).copy_negate()))
on_values("BigDecimal.stripTrailingZeros() -> BigDecimal", lambda digits: plain(Decimal(digits).normalize(EXACT)))
on_columns("BigDecimal.toPlainString() -> String", same)
on_columns("BigDecimal.doubleValue() -> double", casting("double"))
on_columns("BigDecimal.intValue() -> int", _converting(_BIG, Type.INTEGER))
on_columns("BigDecimal.longValue() -> long", _converting(_BIG, Type.INTEGER))
CONSTANTS["BigDecimal.ZERO"] = ("BigDecimal", "0")
CONSTANTS["BigDecimal.ONE"] = ("BigDecimal", "1")
CONSTANTS["BigDecimal.TEN"] = ("BigDecimal", "10")
for _mode in set(Rounding) - {Rounding.HALF_CEILING}:
    CONSTANTS[f"RoundingMode.{_mode.name}"] = ("int", int(_mode))
    CONSTANTS[f"BigDecimal.ROUND_{_mode.name}"] = ("int", int(_mode))

on_columns("DecimalFormat.new(String) -> DecimalFormat", same)
on_columns("DecimalFormat.format(long) -> String", _masked(Type.INTEGER))
on_columns("DecimalFormat.format(double) -> String", _masked(Type.NUMBER))
on_columns("DecimalFormat.format(BigDecimal) -> String", _masked(_BIG))
