"""Half-up rounding of whole columns, as Kettle applies it to values for Avro and Parquet files."""

import math
from decimal import ROUND_HALF_UP, Context, Decimal

import polars as pl

from pykitchen.values.exact import each, repeated
from pykitchen.values.numbers import EXACT, as_decimals, scale_of

MAX_PRECISION = 38
"""Of Hive, Impala and Spark too."""
_POWERS = pl.Series([10**exponent for exponent in range(MAX_PRECISION + 1)], dtype=pl.Int128)
_HALVES = pl.Series([power // 2 for power in _POWERS], dtype=pl.Int128)
_SPLITTER = 2.0**27 + 1


def unscaled(texts: pl.Series, precision: int, scale: int) -> pl.Series:
    """BigNumbers rounded to `precision` digits and then to `scale` decimals, in units of the last decimal."""

    def exact(text: str) -> int:
        rounded = Context(precision, ROUND_HALF_UP).plus(Decimal(text))
        units = int(rounded.scaleb(scale, EXACT).to_integral_value(ROUND_HALF_UP))
        if abs(units) >= 10**precision:
            raise ValueError(f"{text} does not fit a decimal({precision},{scale}). Raise the field's precision.")
        return units

    def fast(texts: pl.Series) -> pl.Series | None:
        given = max(scale_of(texts), scale)
        decimals = as_decimals(texts, given)
        if decimals is None:
            return None
        signed = decimals.to_physical()
        units = signed.abs()
        limit = _POWERS.slice(precision, 1)
        if (units >= limit).any():
            units = _below(units, _POWERS.slice(MAX_PRECISION - 1, 1))  # leaves room for a carry
            digits = _POWERS.search_sorted(units.fill_null(0), "right").cast(pl.Int32)
            excess = (digits - precision).clip(0)
            units = _shortened(units, excess) * _POWERS.gather(excess)
        elif given == scale:
            return signed
        return _below(_shortened(units, pl.Series([given - scale])), limit) * signed.sign()

    return each(texts, exact, pl.Int128, fast)


def _shortened(units: pl.Series, digits: pl.Series) -> pl.Series:
    return (units + _HALVES.gather(digits)) // _POWERS.gather(digits)


def _below(units: pl.Series, limit: pl.Series) -> pl.Series:
    return pl.select(pl.when(units < limit).then(units)).to_series()


def doubles(values: pl.Series, scale: int) -> pl.Series:
    """Rounded on their exact binary value, so 2.675 becomes 2.67."""

    def exact(value: float) -> float:
        if not math.isfinite(value):
            return value
        return float(Decimal(value).quantize(Decimal(1).scaleb(-scale), ROUND_HALF_UP, EXACT)) + 0.0

    def fast(values: pl.Series) -> pl.Series | None:
        if scale > 22:  # a higher power of ten is no double
            return None
        size = values.abs()
        unit = repeated(10.0**scale, len(values))
        scaled = size * unit
        size_high, size_low = _halves(size)
        unit_high, unit_low = _halves(unit)
        error = size_high * unit_high - scaled + size_high * unit_low + size_low * unit_high + size_low * unit_low
        whole = scaled.floor()
        upward = (scaled - whole > 0.5) | ((scaled - whole == 0.5) & (error >= 0))
        rounded = (whole + upward.cast(pl.Float64)) / unit * values.sign()
        rounded = rounded.set((rounded == 0).fill_null(False), 0.0)  # Polars skips a `+ 0.0`, and -0.0 would stay
        frame = pl.DataFrame({"rounded": rounded, "same": values, "scaled": scaled})
        small = pl.col("scaled") < 2.0**52
        too_coarse = pl.col("scaled") > 2.0**54
        return frame.select(pl.when(small).then("rounded").when(too_coarse).then("same")).to_series()

    return each(values, exact, pl.Float64, fast)


def _halves(values: pl.Series) -> tuple[pl.Series, pl.Series]:
    """Two parts whose products with other such parts are exact."""
    spread = values * _SPLITTER
    high = spread - (spread - values)
    return high, values - high
