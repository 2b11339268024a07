"""Writes whole columns under a number mask. What cannot be proved right here is left to `NumberMask`."""

import functools
import math
from decimal import Decimal

import polars as pl

from pykitchen.values.arithmetic import decimal_texts, divide, multiply
from pykitchen.values.exact import each, narrowed, over, repeated, without
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import TIE_PLACES, NumberMask
from pykitchen.values.numbers import LONGS, as_decimals, scale_of
from pykitchen.values.scientific import scientific_texts
from pykitchen.values.text import either, joined_pieces

_SPLITTER = 2.0**27 + 1
_ONLY_GROUPS = 1000
"""Where, in `_groups`, the texts start for a group that is the whole number."""
_FIRST_GROUPS = 2000
"""Where those start for a group that comes first, or is missing, in a longer number."""


def format_numbers(values: pl.Series, kind: Type, mask: NumberMask) -> pl.Series:
    def exact_decimal(text: str) -> str:
        return mask.format(Decimal(text))

    def fast(values: pl.Series) -> pl.Series | None:
        if mask.exponent_digits:
            return scientific_texts(values, kind, mask)
        if kind == Type.NUMBER:
            return _doubles(values, mask)
        if kind == Type.INTEGER:
            return _integers(values, mask)
        rounded = _rounded_decimals(_multiplied_texts(values, mask), mask.max_fraction)
        return None if rounded is None else _lay_out(rounded, mask)

    exact = exact_decimal if kind == Type.BIGNUMBER else mask.format
    return each(values, exact, pl.String, fast, queries=1 if kind == Type.INTEGER else 4)


def _integers(values: pl.Series, mask: NumberMask) -> pl.Series:
    if mask.multiplier != 1 or mask.min_fraction or not _is_tabulated(mask, 0):
        return _lay_out(_multiplied_texts(values, mask), mask, decimals_fit=not mask.min_fraction)
    if mask.has_usual_signs and mask.min_whole <= 1 and not mask.group_size:
        return values.cast(pl.String)
    return _from_digits(without(values, values == LONGS.start), values < 0, 0, mask)


def _multiplied_texts(values: pl.Series, mask: NumberMask) -> pl.Series:
    texts = values.cast(pl.String)
    if mask.multiplier == 1:
        return texts
    return multiply(texts, pl.repeat(str(mask.multiplier), len(texts), eager=True), Type.BIGNUMBER)


def _doubles(values: pl.Series, mask: NumberMask) -> pl.Series | None:
    forms = [functools.partial(form, mask=mask) for form in (_doubles_that_fit, _short_doubles, _rounded_doubles)]
    return narrowed(values * mask.multiplier, *forms)


def _doubles_that_fit(values: pl.Series, mask: NumberMask) -> pl.Series | None:
    """Under a mask that allows more, the doubles that need just the decimals that it always shows."""
    places = mask.min_fraction
    if not 1 < places < mask.max_fraction or places > 11:
        return None
    unit = repeated(10.0**places, len(values))
    digits = (values * unit).round()
    digits = without(digits, (divide(digits, unit, Type.NUMBER) != values) | ~(digits.abs() < 1e15))
    return _from_digits(digits.cast(pl.Int64), 1 / values < 0, places, mask)


def _short_doubles(values: pl.Series, mask: NumberMask) -> pl.Series | None:
    """Under a mask with room for many decimals, the doubles whose shortest text needs no rounding."""
    if mask.max_fraction <= 6:
        return None
    texts = values.cast(pl.String)
    texts = without(texts, ~texts.str.contains(rf"^-?[0-9]+\.[0-9]{{1,{min(mask.max_fraction, 30)}}}$"))
    return _lay_out(texts, mask, decimals_fit=mask.min_fraction == 1)


def _rounded_doubles(values: pl.Series, mask: NumberMask) -> pl.Series | None:
    """Doubles rounded half-even on their exact value."""
    places = mask.max_fraction
    if places > 11:
        return None
    # Only a product that lands on a tie can have been rounded across one. Splitting the value into two halves
    # gives the product's exact error, as long as the power of ten has at most 26 significant bits.
    unit = 10.0**places
    scaled = values * unit
    scaled = without(scaled, ~(scaled.abs() < 1e15))
    ties = scaled - scaled.floor() == 0.5
    if ties.any():
        high = values * _SPLITTER - (values * _SPLITTER - values)
        error = (high * unit - scaled) + (values - high) * unit
        rounds_by_error = ties & (scaled.abs() > 1) if places >= TIE_PLACES else ties
        scaled = (scaled + error.sign() * 0.25).zip_with(rounds_by_error, scaled)
    return _from_digits(scaled.round(0, "half_to_even").cast(pl.Int64), 1 / values < 0, places, mask)


def _from_digits(digits: pl.Series, negative: pl.Series, places: int, mask: NumberMask) -> pl.Series:
    """Write whole numbers whose last digits are `places` decimals. A negative one may have become zero."""
    if not _is_tabulated(mask, places):
        texts = decimal_texts(digits.to_frame("digits").with_columns(scale=places))
        zeros = negative & (digits == 0)
        if zeros.any():
            texts = ("-" + texts).zip_with(zeros, texts)
        return _lay_out(texts, mask, decimals_fit=mask.min_fraction == places)
    any_negative = negative.any()
    pieces = _unsigned_pieces(digits.abs() if any_negative else digits, places, mask)

    def sign(plus: str, minus: str) -> list[pl.Series]:
        if plus or (minus and any_negative):
            return [pl.Series([plus, minus]).gather(negative.cast(pl.UInt8))]
        return []

    prefix = sign(mask.positive.prefix, mask.negative.prefix)
    suffix = sign(mask.positive.suffix, mask.negative.suffix)
    return joined_pieces([*prefix, *pieces, *suffix])


def _unsigned_pieces(digits: pl.Series, places: int, mask: NumberMask) -> list[pl.Series]:
    """The texts of the groups of whole digits, and then of the decimals, if there are any."""
    wholes = digits // 10**places if places else digits
    decimals = [_fractions(mask, places).gather(digits % 10**places)] if places else []
    if mask.group_size:
        return [*_thousands(wholes, mask.grouping), *decimals]
    texts = wholes.cast(pl.String)
    if places and not mask.min_whole:
        texts = texts.zip_with((wholes != 0) | (decimals[0] == ""), pl.Series([""]))
    if mask.min_whole > 1:
        texts = texts.str.zfill(mask.min_whole)
    return [texts, *decimals]


def _is_tabulated(mask: NumberMask, places: int) -> bool:
    """Whether the decimals and the groups of digits can be looked up."""
    groups_fit = not mask.group_size or (mask.group_size, mask.min_whole) == (3, 1)
    return groups_fit and not mask.always_point and places <= 3


def _thousands(rest: pl.Series, grouping: str) -> list[pl.Series]:
    pieces: list[pl.Series] = []
    leading_texts = _ONLY_GROUPS
    while True:
        higher = rest // 1000
        positions = rest - higher * 1000 + (higher == 0).cast(pl.Int64) * leading_texts
        pieces.insert(0, _groups(grouping).gather(positions))
        rest = higher
        leading_texts = _FIRST_GROUPS
        if not rest.max():
            return pieces


@functools.lru_cache(maxsize=16)
def _groups(grouping: str) -> pl.Series:
    """The texts of three digits: behind others, as the only ones, and as the first ones."""
    inner = [f"{grouping}{number:03}" for number in range(1000)]
    leading = [str(number) for number in range(1, 1000)]
    return pl.Series([*inner, "0", *leading, "", *leading])


@functools.lru_cache(maxsize=64)
def _fractions(mask: NumberMask, places: int) -> pl.Series:
    decimals = (f"{n:0{places}}".rstrip("0").ljust(mask.min_fraction, "0") for n in range(10**places))
    return pl.Series([mask.decimal + text if text else "" for text in decimals])


def _rounded_decimals(texts: pl.Series, places: int) -> pl.Series | None:
    scale = scale_of(texts)
    if scale <= places:
        return texts
    short = over(texts, lambda text: pl.when(text.str.len_bytes() + scale < 38).then(text.str.strip_prefix("-")))
    decimals = as_decimals(short, scale)
    if decimals is None:
        return None
    digits = decimals.round(places, "half_to_even").cast(pl.String)
    return ("-" + digits).zip_with(texts.str.starts_with("-"), digits)


def _lay_out(texts: pl.Series, mask: NumberMask, decimals_fit: bool = False) -> pl.Series:
    """Pad, group and enclose plain decimal text that needs no rounding."""
    is_bare = mask.has_usual_signs and not (mask.group_size or mask.always_point)
    if decimals_fit and is_bare and mask.min_whole == 1:
        return texts if mask.decimal == "." else texts.str.replace(".", mask.decimal, literal=True)
    parts = _padded_parts(texts, mask, decimals_fit)
    whole = pl.col("whole")
    fraction = pl.col("fraction")
    negative = pl.col("negative")
    if not mask.min_whole:
        whole = pl.when((whole == "0") & (fraction != "")).then(pl.lit("")).otherwise(whole)
    if mask.group_size:
        longest = parts["whole"].str.len_bytes().max()
        whole = _grouped(whole, longest if isinstance(longest, int) else 1, mask)

    pieces = [either(negative, mask.negative.prefix, mask.positive.prefix), whole]
    if mask.min_fraction or mask.always_point:
        pieces += [pl.lit(mask.decimal), fraction]
    elif mask.max_fraction:
        pieces += [either(fraction != "", mask.decimal, ""), fraction]
    if mask.positive.suffix or mask.negative.suffix:
        pieces.append(either(negative, mask.negative.suffix, mask.positive.suffix))
    return parts.select(pl.concat_str(pieces)).to_series()


def _padded_parts(texts: pl.Series, mask: NumberMask, decimals_fit: bool) -> pl.DataFrame:
    """The columns `whole`, `fraction` and `negative`."""
    halves = texts.str.strip_prefix("-").str.split_exact(".", 1).struct.rename_fields(["whole", "fraction"])
    whole = pl.col("whole")
    if mask.min_whole > 1:
        whole = whole.str.zfill(mask.min_whole)
    fraction = pl.col("fraction").fill_null("")
    if not decimals_fit:
        fraction = fraction.str.strip_chars_end("0").str.pad_end(mask.min_fraction, "0")
    return halves.struct.unnest().select(whole, fraction, negative=texts.str.starts_with("-"))


def _grouped(digits: pl.Expr, longest: int, mask: NumberMask) -> pl.Expr:
    size = mask.group_size
    width = math.ceil(max(longest, 1) / size) * size
    padded = digits.str.pad_start(width, mask.grouping)
    groups = [padded.str.slice(start, size) for start in range(0, width, size)]
    return pl.concat_str(groups, separator=mask.grouping).str.strip_chars_start(mask.grouping)
