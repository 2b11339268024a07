"""Writes whole columns under a mask with an exponent. What cannot be proved right here is left to `NumberMask`."""

import polars as pl

from pykitchen.values.exact import without
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import NumberMask
from pykitchen.values.text import either

_SURE_DIGITS = 12
"""Up to so many, rounding can be done in doubles."""
_VALUE = pl.col("value")
_DIGITS = pl.col("digits")
_POWER = pl.col("power")


def scientific_texts(values: pl.Series, kind: Type, mask: NumberMask) -> pl.Series | None:
    count = mask.max_whole + mask.max_fraction
    if kind == Type.BIGNUMBER:
        values = without(values, values.str.len_bytes() > 200)
    frame = (values.cast(pl.Float64) * mask.multiplier).to_frame("value")
    if count <= _SURE_DIGITS:
        return _lay_out(_rounded(frame, count), mask) if count else None
    if kind == Type.NUMBER:  # Java gives larger doubles more digits than they need
        values = without(frame["value"], ~(frame["value"].abs() < 2**53))
    elif mask.multiplier != 1:
        return None
    return _lay_out(_unrounded(frame.with_columns(text=values.cast(pl.String)), count), mask)


def _rounded(frame: pl.DataFrame, count: int) -> pl.DataFrame:
    """The digits and the power of ten of values so far from a tie that the errors of doubles cannot matter."""
    size = _VALUE.abs()
    scaled = pl.col("scaled")
    usual = size.is_between(1e-250, 1e250)
    frame = frame.with_columns(power=pl.when(usual).then(size.log10().floor()).otherwise(0))
    frame = frame.with_columns(scaled=pl.when(usual | (size == 0)).then(size * 10.0 ** (count - 1 - _POWER)))
    far_from_tie = (scaled - scaled.floor() - 0.5).abs() > 10.0 ** (count - 14)
    rounded = pl.when(far_from_tie).then(scaled.round())
    return frame.with_columns(
        digits=rounded.cast(pl.Int64).cast(pl.String).str.strip_chars_end("0"),
        power=_POWER.cast(pl.Int64) + (rounded == 10**count),
    )


def _unrounded(frame: pl.DataFrame, count: int) -> pl.DataFrame:
    """Those of the values whose `text` has no more than `count` digits."""
    parts = pl.col("text").str.strip_prefix("-").str.split_exact("e", 1).struct.rename_fields(["number", "power"])
    frame = frame.select(_VALUE, parts).unnest("text")
    number = pl.col("number").str.replace(".", "", literal=True)
    zeros = number.str.len_bytes() - number.str.strip_chars_start("0").str.len_bytes()
    point = pl.col("number").str.find(".", literal=True).fill_null(number.str.len_bytes()).cast(pl.Int64)
    power = _POWER.cast(pl.Int64).fill_null(0) + point - zeros - 1
    frame = frame.with_columns(digits=number.str.strip_chars("0"), power=power * (_VALUE != 0))
    return frame.with_columns(digits=pl.when(_DIGITS.str.len_bytes() <= count).then(_DIGITS))


def _lay_out(frame: pl.DataFrame, mask: NumberMask) -> pl.Series:
    wholes = pl.col("wholes")
    frame = frame.with_columns(wholes=_POWER % mask.max_whole + 1 if mask.is_engineering else mask.min_whole)
    frame = frame.with_columns(
        digits=_DIGITS.str.pad_end(pl.max_horizontal(wholes, mask.min_whole + mask.min_fraction), "0"),
        power=(_POWER + 1 - wholes) * (_VALUE != 0),
    )
    negative = 1 / _VALUE < 0
    shows_point = (_DIGITS.str.len_bytes() > wholes) | mask.always_point
    pieces = [
        either(negative, mask.negative.prefix, mask.positive.prefix),
        _DIGITS.str.slice(0, wholes),
        either(shows_point, mask.decimal, ""),
        _DIGITS.str.slice(wholes),
        either(_POWER < 0, "E-", "E"),
        _POWER.abs().cast(pl.String).str.zfill(mask.exponent_digits),
        either(negative, mask.negative.suffix, mask.positive.suffix),
    ]
    return frame.select(pl.concat_str(pieces)).to_series()
