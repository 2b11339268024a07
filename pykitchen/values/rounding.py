"""Java's rounding modes on numeric columns. A Number is rounded as the decimal text that Java prints for it."""

import decimal
import math
from decimal import Decimal
from enum import IntEnum
from typing import Any

import polars as pl

from pykitchen.values.arithmetic import MOST_DIGITS, decimal_texts, ten_to, unscaled
from pykitchen.values.exact import each_row, repeated
from pykitchen.values.fields import Type
from pykitchen.values.numbers import EXACT, MAX_EXPONENT, long, plain

_VALUE = pl.col("value")
_PLACES = pl.col("places")
_UNIT = pl.col("unit")
_FLOOR = pl.col("floor")


class Rounding(IntEnum):
    """The modes under the numbers that Kettle knows them by."""

    HALF_CEILING = -1
    UP = 0
    DOWN = 1
    CEILING = 2
    FLOOR = 3
    HALF_UP = 4
    HALF_DOWN = 5
    HALF_EVEN = 6

    def of(self, number: Decimal, places: int) -> Decimal:
        if abs(places) > MAX_EXPONENT:
            raise ValueError(f"A number cannot be rounded to {places} places")
        name = self.name
        if self == Rounding.HALF_CEILING:
            name = "HALF_DOWN" if number < 0 else "HALF_UP"
        return number.quantize(Decimal(1).scaleb(-places), getattr(decimal, f"ROUND_{name}"), EXACT)

    def goes_up(self, size: pl.Expr, below: pl.Expr, half: pl.Expr) -> pl.Expr:
        """Whether the magnitude `size` is rounded away from zero, given the candidate below it and the tie above."""
        away = {
            "UP": pl.lit(True),
            "DOWN": pl.lit(False),
            "CEILING": _VALUE > 0,
            "FLOOR": _VALUE < 0,
            "EVEN": _FLOOR % 2 == 1,
        }[self.name.removeprefix("HALF_")]
        if self.name.startswith("HALF"):
            return (size > half) | ((size == half) & away)
        return (size > below) & away


def rounded(values: pl.Series, kind: Type, places: pl.Series | int, mode: Rounding) -> pl.Series:
    """Round to a number of decimals, which may be negative and may differ from row to row."""

    def exact(value: Any, places: int) -> Any:
        if kind == Type.NUMBER:
            if not math.isfinite(value):
                return value
            return float(mode.of(Decimal(repr(value)), places)) + 0.0  # the sum makes 0.0 of -0.0
        number = mode.of(Decimal(value), places)
        return long(number) if kind == Type.INTEGER else plain(number)

    def fast(values: pl.Series, places: pl.Series) -> pl.Series:
        if kind == Type.NUMBER:
            return _doubles(values, places, mode)
        if kind == Type.INTEGER and (places >= 0).fill_null(False).all():
            return values
        return _decimals(values.cast(pl.String), places, mode).cast(kind.dtype, strict=False)

    if isinstance(places, int):
        places = repeated(places, len(values))
    return each_row([values, places], exact, kind.dtype, fast)


def _doubles(values: pl.Series, places: pl.Series, mode: Rounding) -> pl.Series:
    """Decimals of up to 15 digits are in the order of their doubles, and one exact division gives such a double."""
    size = _VALUE.abs()
    unit = pl.when(_PLACES.is_between(0, 15)).then(ten_to(_PLACES).cast(pl.Float64))
    frame = pl.DataFrame({"value": values, "places": places}).with_columns(unit=unit)
    frame = frame.with_columns(floor=(size * _UNIT).round())
    too_high = (_FLOOR / _UNIT).gt(size)
    frame = frame.with_columns(floor=pl.when(_FLOOR < 1e14).then(_FLOOR - too_high.cast(pl.Float64)))
    up = mode.goes_up(size, _FLOOR / _UNIT, (_FLOOR + 0.5) / _UNIT)
    nearest = (_FLOOR + up.cast(pl.Float64)) / _UNIT
    return frame.select(value=_VALUE, floor=nearest).select(_signed(_FLOOR)).to_series()


def _decimals(texts: pl.Series, places: pl.Series, mode: Rounding) -> pl.Series:
    dropped = pl.col("value_scale") - _PLACES
    frame = unscaled(value=texts).with_columns(places=places)
    fits = texts.str.len_bytes() + places.clip(-99, 99).abs() <= MOST_DIGITS
    padded = pl.when(fits).then(_VALUE) * ten_to((-dropped).clip(0))
    frame = frame.with_columns(value=padded, unit=ten_to(dropped.clip(0)))
    frame = frame.with_columns(floor=_VALUE.abs() // _UNIT)
    up = mode.goes_up(_VALUE.abs() % _UNIT * 2, pl.lit(0), _UNIT)
    frame = frame.with_columns(floor=(_FLOOR + up.cast(pl.Int128)) * ten_to((-_PLACES).clip(0)))
    return decimal_texts(frame.select(digits=_signed(_FLOOR), scale=_PLACES.clip(0)))


def _signed(size: pl.Expr) -> pl.Expr:
    return pl.when((_VALUE < 0) & (size != 0)).then(0 - size).otherwise(size)
