"""Number masks on whole columns. What the vectorised forms cannot prove right is left to `NumberMask`."""

from decimal import Decimal

import polars as pl

from pykitchen.values.exact import each, over
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import NumberMask
from pykitchen.values.numbers import as_decimals, long, plain, scale_of

_EXACT_READERS = {Type.INTEGER: long, Type.NUMBER: float, Type.BIGNUMBER: plain}
_SPLITTER = 2.0**27 + 1


def format_numbers(values: pl.Series, kind: Type, mask: NumberMask) -> pl.Series:
    def fast(values: pl.Series) -> pl.Series | None:
        if mask.exponent_digits or (mask.multiplier != 1 and kind != Type.NUMBER):
            return None
        if kind == Type.INTEGER:
            return _lay_out(values.cast(pl.String), mask, whole_numbers=True)
        if kind == Type.NUMBER:
            return _lay_out(_rounded_doubles(values * mask.multiplier, mask.max_fraction), mask)
        rounded = _rounded_decimals(values, mask.max_fraction)
        return None if rounded is None else _lay_out(rounded, mask)

    exact = (lambda text: mask.format(Decimal(text))) if kind == Type.BIGNUMBER else mask.format
    return each(values, exact, pl.String, fast)


def parse_numbers(texts: pl.Series, kind: Type, mask: NumberMask, lenient: bool) -> pl.Series:
    def fast(texts: pl.Series) -> pl.Series | None:
        if mask.multiplier != 1 or mask.positive == mask.negative or any(map(str.isdigit, str(mask.positive))):
            return None
        return _read(_plain_spelling(texts, mask), kind)

    read = _EXACT_READERS[kind]
    return each(texts, lambda text: read(mask.parse(text, lenient)), kind.dtype, fast)


def _plain_spelling(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """The texts that are evidently numbers of this mask, spelled like `-1234.5`; null for the rest."""
    grouped = mask.group_size and mask.grouping != mask.decimal
    whole = f"[0-9]+(?:{pl.escape_regex(mask.grouping)}[0-9]+)*" if grouped else "[0-9]+"
    number = f"{whole}(?:{pl.escape_regex(mask.decimal)}[0-9]+)?"

    def spelled(text: pl.Expr) -> pl.Expr:
        def inside(prefix: str, suffix: str) -> pl.Expr:
            fits = text.str.contains(f"^{pl.escape_regex(prefix)}{number}{pl.escape_regex(suffix)}$")
            return pl.when(fits).then(text.str.strip_prefix(prefix).str.strip_suffix(suffix))

        if (mask.positive, mask.negative) == (("", ""), ("-", "")):
            return pl.when(text.str.contains(f"^-?{number}$")).then(text)
        return pl.coalesce(inside(*mask.positive), "-" + inside(*mask.negative))

    texts = over(texts, spelled)
    if grouped:
        texts = texts.str.replace_all(mask.grouping, "", literal=True)
    return texts if mask.decimal == "." else texts.str.replace(mask.decimal, ".", literal=True)


def _read(texts: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:  # leading zeros and negative zero are spelled otherwise
        return over(texts, lambda text: pl.when(~text.str.contains(r"^-?0[0-9]|^-[0.]*$")).then(text))
    numbers = texts.cast(kind.dtype, strict=False)
    if kind == Type.INTEGER and numbers.null_count() > texts.null_count():
        return texts.str.split_exact(".", 1).struct[0].cast(pl.Int64, strict=False)
    return numbers


def _rounded_doubles(values: pl.Series, places: int) -> pl.Series:
    """Doubles as plain text with at most `places` decimals, rounded half-even on their exact value."""

    def rounded(value: pl.Expr) -> pl.Expr:
        # Only a product that lands on a tie can have been rounded across one. Splitting the value into two halves
        # gives the product's exact error, as long as the power of ten has at most 26 significant bits.
        unit = 10.0**places
        scaled = value * unit
        high = value * _SPLITTER - (value * _SPLITTER - value)
        error = (high * unit - scaled) + (value - high) * unit
        nudged = pl.when(scaled - scaled.floor() == 0.5).then(scaled + error.sign() * 0.25).otherwise(scaled)
        # Dividing by a column, since Polars turns a division by a constant into a less exact multiplication.
        nearest = nudged.round(0, "half_to_even").abs() / (value * 0 + unit)
        return (
            pl.when(scaled.abs() < 1e15).then(pl.when(1 / value < 0).then(-nearest).otherwise(nearest)).otherwise(value)
        )

    texts = (over(values, rounded) if places <= 11 else values).cast(pl.String)
    spelling = rf"^-?[0-9]+\.(?:0|[0-9]{{0,{min(places, 30)}}})$"
    return over(texts, lambda text: pl.when(text.str.contains(spelling)).then(text))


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


def _lay_out(texts: pl.Series, mask: NumberMask, whole_numbers: bool = False) -> pl.Series:
    """Pad, group and enclose plain decimal text that needs no rounding."""
    usual_signs = (mask.positive, mask.negative) == (("", ""), ("-", ""))
    shows_point = mask.min_fraction or mask.always_point
    if whole_numbers and usual_signs and not shows_point and mask.min_whole <= 1 and not mask.group_size:
        return texts
    parts = (
        texts.str.strip_prefix("-").str.split_exact(".", 1).struct.rename_fields(["whole", "fraction"]).struct.unnest()
    )
    whole = pl.col("whole").str.zfill(mask.min_whole) if mask.min_whole > 1 else pl.col("whole")
    fraction = pl.col("fraction").fill_null("").str.strip_chars_end("0").str.pad_end(mask.min_fraction, "0")
    parts = parts.select(whole, fraction, negative=texts.str.starts_with("-"))
    whole, fraction, negative = map(pl.col, parts.columns)
    if not mask.min_whole:
        whole = pl.when((whole == "0") & (fraction != "")).then(pl.lit("")).otherwise(whole)
    if mask.group_size:
        longest = parts["whole"].str.len_bytes().max()
        whole = _grouped(whole, longest if isinstance(longest, int) else 1, mask)
    point = pl.lit(mask.decimal) if shows_point else _either(fraction != "", mask.decimal, "")
    prefix, suffix = (_either(negative, mask.negative[side], mask.positive[side]) for side in (0, 1))
    return parts.select(pl.concat_str(prefix, whole, point, fraction, suffix)).to_series()


def _either(condition: pl.Expr, yes: str, no: str) -> pl.Expr:
    return pl.lit(yes) if yes == no else pl.when(condition).then(pl.lit(yes)).otherwise(pl.lit(no))


def _grouped(digits: pl.Expr, longest: int, mask: NumberMask) -> pl.Expr:
    size = mask.group_size
    width = -(-max(longest, 1) // size) * size
    padded = digits.str.pad_start(width, mask.grouping)
    groups = [padded.str.slice(start, size) for start in range(0, width, size)]
    return pl.concat_str(groups, separator=mask.grouping).str.strip_chars_start(mask.grouping)
