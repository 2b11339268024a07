"""Number masks on whole columns. What the vectorised forms cannot prove right is left to `NumberMask`."""

from decimal import Decimal

import polars as pl

from pykitchen.values.arithmetic import decimal_texts, divide, multiply, unscaled
from pykitchen.values.exact import each, narrowed, over, without
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import NumberMask
from pykitchen.values.numbers import EXACT, as_decimals, long, plain, scale_of

_SPLITTER = 2.0**27 + 1
_USUAL_SIGNS = (("", ""), ("-", ""))


def format_numbers(values: pl.Series, kind: Type, mask: NumberMask) -> pl.Series:
    def fast(values: pl.Series) -> pl.Series | None:
        if mask.exponent_digits:
            return None
        if kind == Type.NUMBER:
            return narrowed(
                values * mask.multiplier, lambda v: _short_doubles(v, mask), lambda v: _rounded_doubles(v, mask)
            )
        texts = values.cast(pl.String)
        if mask.multiplier != 1:
            texts = multiply(texts, pl.repeat(str(mask.multiplier), len(texts), eager=True), Type.BIGNUMBER)
        if kind == Type.INTEGER:
            return _lay_out(texts, mask, decimals_fit=not mask.min_fraction)
        rounded = _rounded_decimals(texts, mask.max_fraction)
        return None if rounded is None else _lay_out(rounded, mask)

    exact = (lambda text: mask.format(Decimal(text))) if kind == Type.BIGNUMBER else mask.format
    return each(values, exact, pl.String, fast)


def parse_numbers(texts: pl.Series, kind: Type, mask: NumberMask, lenient: bool) -> pl.Series:
    def exact(text: str) -> float | int | str:
        number = mask.parse(text, lenient)
        if kind == Type.NUMBER:  # Java divides a percentage as a double
            return float(EXACT.multiply(number, mask.multiplier)) / mask.multiplier
        return long(number) if kind == Type.INTEGER else plain(number)

    def whole(texts: pl.Series) -> pl.Series | None:
        numbers = _read(_plain_spelling(texts, mask), kind)
        if mask.multiplier == 1:
            return numbers
        divisor = pl.Series([mask.multiplier]).new_from_index(0, len(numbers))
        if kind == Type.BIGNUMBER:
            digits = unscaled(digits=without(numbers, numbers.str.len_bytes() > 30))
            return decimal_texts(digits.with_columns(scale=pl.col("digits_scale") + len(str(mask.multiplier)) - 1))
        return divide(numbers, divisor.cast(kind.dtype), kind)

    def at_the_start(texts: pl.Series) -> pl.Series | None:
        if not lenient or (mask.positive, mask.negative) != _USUAL_SIGNS:
            return None
        signs = "".join(f"\\x{{{ord(sign):x}}}" for sign in (mask.decimal, mask.grouping))
        return whole(texts.str.extract(rf"^(-?[0-9{signs}]+)[^\dE{signs}]"))

    def fast(texts: pl.Series) -> pl.Series | None:
        if mask.positive == mask.negative or any(map(str.isdigit, str(mask.positive))):
            return None
        return narrowed(texts, whole, at_the_start)

    return each(texts, exact, kind.dtype, fast)


def _plain_spelling(texts: pl.Series, mask: NumberMask) -> pl.Series:
    """The texts that are evidently numbers of this mask, spelled like `-1234.5`; null for the rest."""
    grouped = mask.group_size and mask.grouping != mask.decimal
    whole = f"[0-9]+(?:{pl.escape_regex(mask.grouping)}[0-9]+)*" if grouped else "[0-9]+"
    number = f"{whole}(?:{pl.escape_regex(mask.decimal)}[0-9]+)?"

    def spelled(text: pl.Expr) -> pl.Expr:
        def inside(prefix: str, suffix: str) -> pl.Expr:
            fits = text.str.contains(f"^{pl.escape_regex(prefix)}{number}{pl.escape_regex(suffix)}$")
            return pl.when(fits).then(text.str.strip_prefix(prefix).str.strip_suffix(suffix))

        if (mask.positive, mask.negative) == _USUAL_SIGNS:
            return pl.when(text.str.contains(f"^-?{number}$")).then(text)
        return pl.coalesce(inside(*mask.positive), "-" + inside(*mask.negative))

    texts = over(texts, spelled)
    if grouped:
        texts = texts.str.replace_all(mask.grouping, "", literal=True)
    return texts if mask.decimal == "." else texts.str.replace(mask.decimal, ".", literal=True)


def _read(texts: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:
        if texts.str.contains(r"^-?0[0-9]|^-[0.]*$").any():
            texts = texts.str.replace(r"^(-?)0+([0-9])", "${1}${2}").str.replace(r"^-([0.]*)$", "${1}")
        return texts
    numbers = texts.cast(kind.dtype, strict=False)
    if kind == Type.INTEGER and numbers.null_count() > texts.null_count():
        return texts.str.split_exact(".", 1).struct[0].cast(pl.Int64, strict=False)
    return numbers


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
        scaled = (scaled + error.sign() * 0.25).zip_with(ties, scaled)
    digits = scaled.round(0, "half_to_even").cast(pl.Int64)
    texts = decimal_texts(digits.to_frame("digits").with_columns(scale=places))
    negative_zeros = (digits == 0) & (1 / values < 0)
    if negative_zeros.any():
        texts = ("-" + texts).zip_with(negative_zeros, texts)
    return _lay_out(texts, mask, decimals_fit=mask.min_fraction == places)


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
    shows_point = mask.min_fraction or mask.always_point
    if decimals_fit and (mask.positive, mask.negative) == _USUAL_SIGNS and not (mask.group_size or mask.always_point):
        if not mask.min_fraction and mask.min_whole > 1:
            return texts.str.zfill(texts.str.starts_with("-").cast(pl.Int64) + mask.min_whole)
        if not mask.min_fraction or mask.min_whole == 1:
            return texts if mask.decimal == "." else texts.str.replace(".", mask.decimal, literal=True)
    parts = (
        texts.str.strip_prefix("-").str.split_exact(".", 1).struct.rename_fields(["whole", "fraction"]).struct.unnest()
    )
    whole = pl.col("whole").str.zfill(mask.min_whole) if mask.min_whole > 1 else pl.col("whole")
    fraction = pl.col("fraction").fill_null("")
    if not decimals_fit:
        fraction = fraction.str.strip_chars_end("0").str.pad_end(mask.min_fraction, "0")
    parts = parts.select(whole, fraction, negative=texts.str.starts_with("-"))
    whole, fraction, negative = map(pl.col, parts.columns)
    if not mask.min_whole:
        whole = pl.when((whole == "0") & (fraction != "")).then(pl.lit("")).otherwise(whole)
    if mask.group_size:
        longest = parts["whole"].str.len_bytes().max()
        whole = _grouped(whole, longest if isinstance(longest, int) else 1, mask)
    point = pl.lit(mask.decimal) if shows_point else _either(fraction != "", mask.decimal, "")
    prefix, suffix = (_either(negative, mask.negative[side], mask.positive[side]) for side in (0, 1))
    pieces = [prefix, whole, *[point, fraction] * bool(mask.max_fraction or shows_point)]
    return parts.select(pl.concat_str(pieces + [suffix] * bool(mask.positive[1] or mask.negative[1]))).to_series()


def _either(condition: pl.Expr, yes: str, no: str) -> pl.Expr:
    return pl.lit(yes) if yes == no else pl.when(condition).then(pl.lit(yes)).otherwise(pl.lit(no))


def _grouped(digits: pl.Expr, longest: int, mask: NumberMask) -> pl.Expr:
    size = mask.group_size
    width = -(-max(longest, 1) // size) * size
    padded = digits.str.pad_start(width, mask.grouping)
    groups = [padded.str.slice(start, size) for start in range(0, width, size)]
    return pl.concat_str(groups, separator=mask.grouping).str.strip_chars_start(mask.grouping)
