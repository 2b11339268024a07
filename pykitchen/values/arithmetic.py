"""Java's arithmetic on columns of one length that hold the numeric type `kind`. A null operand gives null.

A zero divisor, and an Integer result past 64 bits (which Java would wrap around), raise `BadRows`.
"""

import decimal
import math
import operator
from collections.abc import Callable
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.values.exact import each_row, over, without
from pykitchen.values.fields import Type
from pykitchen.values.numbers import EXACT, long, plain

MOST_DIGITS = 37
"""Two numbers of this many digits can be added in 128 bits."""

_A = pl.col("a")
_B = pl.col("b")
_SCALE_A = pl.col("a_scale")
_SCALE_B = pl.col("b_scale")
_DIGITS = pl.col("digits")
_SCALE = pl.col("scale")
_REST = pl.col("rest")
_TENS = pl.Series([10**power for power in range(MOST_DIGITS + 1)], dtype=pl.Int128)

Operation = Callable[[Any, Any], Any]


def add(a: pl.Series, b: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:
        return _decimals(a, b, EXACT.add, lambda a, b: _aligned(a, b, operator.add))
    return a + b if kind == Type.NUMBER else _longs(a, b, operator.add, operator.add)


def subtract(a: pl.Series, b: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:
        return _decimals(a, b, EXACT.subtract, lambda a, b: _aligned(a, b, operator.sub))
    return a - b if kind == Type.NUMBER else _longs(a, b, operator.sub, operator.sub)


def multiply(a: pl.Series, b: pl.Series, kind: Type) -> pl.Series:
    """As in Kettle, a whole BigNumber product, quotient or remainder loses its decimals."""
    if kind == Type.BIGNUMBER:
        return _bare_if_whole(products(a, b))
    return a * b if kind == Type.NUMBER else _longs(a, b, operator.mul, operator.mul)


def products(a: pl.Series, b: pl.Series) -> pl.Series:
    """Of BigNumbers, with the trailing zeros that Java gives them."""

    def fast(a: pl.Series, b: pl.Series) -> pl.Series:
        fits = a.str.len_bytes() + b.str.len_bytes() <= MOST_DIGITS
        return decimal_texts(unscaled(a=a, b=b).select(digits=pl.when(fits).then(_A) * _B, scale=_SCALE_A + _SCALE_B))

    return _decimals(a, b, EXACT.multiply, fast)


def divide(a: pl.Series, b: pl.Series, kind: Type, context: decimal.Context | None = None) -> pl.Series:
    """Integers are cut towards zero. Unless `context` rounds it, a BigNumber is exact or, if endless, has 34 digits."""
    if kind == Type.NUMBER:
        if len(b) == 1:  # Polars would multiply by the reciprocal of a single divisor
            return (a.new_from_index(0, 2) / b.new_from_index(0, 2)).head(1)
        return a / b
    if kind == Type.INTEGER:
        return _longs(a, b, lambda a, b: EXACT.divide_int(a, _divisor(b)), lambda a, b: (a - _rest(a, b)) // b)
    return _bare_if_whole(quotients(a, b, context))


def quotients(a: pl.Series, b: pl.Series, context: decimal.Context | None = None) -> pl.Series:
    """Of BigNumbers, with the trailing zeros that Java gives them."""
    quotient = context.divide if context else _quotient
    return _decimals(a, b, lambda a, b: quotient(a, _divisor(b)), None if context else _long_division)


def remainder(a: pl.Series, b: pl.Series, kind: Type) -> pl.Series:
    """It has the sign of `a`."""

    def exact(a: Any, b: Any) -> Decimal:
        return EXACT.remainder(a, _divisor(b))

    def exact_double(a: float, b: float) -> float:
        return math.fmod(a, b) if b and math.isfinite(a) else math.nan

    def whole_doubles(a: pl.Series, b: pl.Series) -> pl.Series:
        whole = _A.floor().eq(_A) & _B.floor().eq(_B) & _A.is_between(1, 1e15) & _B.is_between(1, 1e15)
        rest = _A.cast(pl.Int64, strict=False) % _B.cast(pl.Int64, strict=False)
        return pl.DataFrame({"a": a, "b": b}).select(pl.when(whole).then(rest.cast(pl.Float64))).to_series()

    if kind == Type.BIGNUMBER:
        return _bare_if_whole(_decimals(a, b, exact, lambda a, b: _aligned(a, b, _rest)))
    if kind == Type.INTEGER:
        return _longs(a, b, exact, _rest)
    return each_row([a, b], exact_double, pl.Float64, whole_doubles)


def absolute(a: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:
        return a.str.strip_prefix("-")
    return a.abs() if kind == Type.NUMBER else multiply(a, a.sign(), kind)


def ten_to(power: pl.Expr) -> pl.Expr:
    """Null for a power outside 0 to `MOST_DIGITS`."""
    return pl.lit(_TENS).gather(pl.when(power.is_between(0, MOST_DIGITS)).then(power))


def unscaled(**columns: pl.Series) -> pl.DataFrame:
    """Each BigNumber column `x` as Int128 digits, null if they do not fit, and their `x_scale`."""
    parts = []
    for name in columns:
        text = pl.col(name)
        scale = text.str.len_bytes().cast(pl.Int64) - text.str.find(".", literal=True) - 1
        digits = text.str.replace(".", "", literal=True).cast(pl.Int128, strict=False)
        parts += [digits, scale.fill_null(0).alias(f"{name}_scale")]
    return pl.DataFrame(columns).select(parts)


def decimal_texts(numbers: pl.DataFrame) -> pl.Series:
    """BigNumbers from the columns `digits` and `scale`, which is at most `MOST_DIGITS`."""
    scales = numbers.filter(_DIGITS.is_not_null())["scale"].unique().to_list()

    def written(scale: int) -> pl.Expr:
        digits = _DIGITS if len(scales) == 1 else pl.when(_SCALE.eq(scale)).then(_DIGITS)
        unit = pl.lit(Decimal(1).scaleb(-scale), pl.Decimal(38, scale))
        return (digits.cast(pl.Decimal(38, 0), strict=False) * unit).cast(pl.String)

    return numbers.select(pl.coalesce(*map(written, scales or [0]))).to_series()


def _longs(a: pl.Series, b: pl.Series, exact: Operation, wide: Operation) -> pl.Series:
    def fast(a: pl.Series, b: pl.Series) -> pl.Series:
        frame = pl.DataFrame({"a": a, "b": b})
        extremes = frame.min().row(0) + frame.max().row(0)
        if all(-(2**31) <= (extreme or 0) < 2**31 for extreme in extremes):
            return frame.select(wide(_A, _B)).to_series()
        return frame.cast(pl.Int128).select(wide(_A, _B).cast(pl.Int64, strict=False)).to_series()

    return each_row([a, b], lambda a, b: long(exact(a, b)), pl.Int64, fast)


def _decimals(a: pl.Series, b: pl.Series, exact: Operation, fast: Operation | None = None) -> pl.Series:
    return each_row([a, b], lambda a, b: plain(exact(Decimal(a), Decimal(b))), pl.String, fast)


def _aligned(a: pl.Series, b: pl.Series, operation: Operation) -> pl.Series:
    """An operation on the digits of BigNumbers that are brought to the larger of their scales."""
    fits = a.str.len_bytes() + b.str.len_bytes() <= MOST_DIGITS
    numbers = unscaled(a=a, b=b).with_columns(scale=pl.max_horizontal(_SCALE_A, _SCALE_B))
    numbers = numbers.with_columns(
        a=pl.when(fits).then(_A) * ten_to(_SCALE - _SCALE_A), b=_B * ten_to(_SCALE - _SCALE_B)
    )
    return decimal_texts(numbers.with_columns(digits=operation(_A, _B)))


def _rest(a: pl.Expr, b: pl.Expr) -> pl.Expr:
    rest = a.abs() % b.abs()
    return pl.when(a < 0).then(0 - rest).otherwise(rest)


def _divisor(value: Any) -> Any:
    if not value:
        raise ValueError("Division by zero. Filter such rows out, or use the type Number to get infinity.")
    return value


_ROUNDED = decimal.Context(prec=34)


def _quotient(a: Decimal, b: Decimal) -> Decimal:
    top = a.as_integer_ratio()[0]
    bottom = b.as_integer_ratio()[0]
    ends = top * 10 ** bottom.bit_length() % bottom == 0
    return (EXACT if ends else _ROUNDED).divide(a, b)


def _long_division(a: pl.Series, b: pl.Series) -> pl.Series:
    """Finds 34 digits in two parts, for a dividend of up to 34 digits and a divisor of up to 17."""
    short = (a.str.len_bytes() <= 34) & (b.str.len_bytes() <= 17)
    numbers = unscaled(a=without(a, ~short), b=without(b, ~short)).with_columns(negative=(_A < 0) != (_B < 0))
    numbers = numbers.with_columns(a=_A.abs(), b=pl.when(_B.ne(0)).then(_B.abs()))
    numbers = _with_quotient(_with_shift(numbers))

    ends_later = (_REST != 0) & (_REST * 2**57 % _B * 5**25 % _B == 0)
    rounded = _DIGITS + (_REST * 2 > _B).cast(pl.Int128)
    size = pl.when(~ends_later, _SCALE.is_between(1, MOST_DIGITS)).then(rounded)
    numbers = numbers.with_columns(digits=pl.when("negative").then(0 - size).otherwise(size))

    text = pl.lit(decimal_texts(numbers))
    usual_width = text.str.find(".", literal=True) + 1 + (_SCALE_A - _SCALE_B).clip(0)
    ended = text.str.strip_chars_end("0").str.pad_end(usual_width, "0").str.strip_suffix(".")
    return numbers.select(pl.when(_REST == 0).then(ended).otherwise(text)).to_series()


def _with_shift(numbers: pl.DataFrame) -> pl.DataFrame:
    """Adds `shift`: the zeros to put behind `a`, so that its quotient by `b` has 34 digits."""

    def digit_count(number: pl.Expr) -> pl.Expr:
        return pl.lit(_TENS).search_sorted(number.fill_null(1), "right").cast(pl.Int64)

    numbers = numbers.with_columns(size_a=digit_count(_A).clip(1), size_b=digit_count(_B))
    size_a = pl.col("size_a")
    size_b = pl.col("size_b")
    starts_lower = _A * ten_to(34 - size_a) < _B * ten_to(34 - size_b)
    return numbers.with_columns(shift=33 + size_b - size_a + starts_lower)


def _with_quotient(numbers: pl.DataFrame) -> pl.DataFrame:
    """Adds the quotient's `digits` and `scale`, and the `rest`. The last 17 zeros wait for a second round, to fit."""
    shift = pl.col("shift")
    first_part = _A * ten_to((shift - 17).clip(0))
    numbers = numbers.with_columns(digits=pl.lit(0, pl.Int128), rest=first_part, scale=shift + (_SCALE_A - _SCALE_B))
    for factor in (pl.lit(1, pl.Int128), ten_to(shift.clip(0, 17))):
        numbers = numbers.with_columns(digits=_DIGITS * factor + _REST * factor // _B, rest=_REST * factor % _B)
    return numbers


def _bare_if_whole(texts: pl.Series) -> pl.Series:
    def bare(text: pl.Expr) -> pl.Expr:
        stripped = text.str.strip_chars_end("0")
        return pl.when(stripped.str.ends_with(".")).then(stripped.str.strip_suffix(".")).otherwise(text)

    return over(texts, bare)
