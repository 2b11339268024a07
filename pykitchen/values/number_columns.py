"""Number masks on whole columns. What the vectorised forms cannot prove right is left to `NumberMask`."""

import functools
import re
from decimal import Decimal

import polars as pl

from pykitchen.values.arithmetic import decimal_texts, divide, multiply, quotients
from pykitchen.values.exact import each, narrowed, over, without
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import DECIMAL_SIGNS, TIE_PLACES, MisplacedGrouping, NumberMask
from pykitchen.values.numbers import EXACT, LONGS, as_decimals, long, plain, scale_of
from pykitchen.values.scientific import scientific_texts
from pykitchen.values.text import holds_any

_SPLITTER = 2.0**27 + 1
_USUAL_SIGNS = (("", ""), ("-", ""))


def format_numbers(values: pl.Series, kind: Type, mask: NumberMask) -> pl.Series:
    def fast(values: pl.Series) -> pl.Series | None:
        if mask.exponent_digits:
            return scientific_texts(values, kind, mask)
        if kind == Type.NUMBER:
            forms = (_doubles_that_fit, _short_doubles, _rounded_doubles)
            return narrowed(values * mask.multiplier, *(functools.partial(form, mask=mask) for form in forms))
        if kind == Type.INTEGER and mask.multiplier == 1 and not mask.min_fraction and _is_tabulated(mask, 0):
            if (mask.positive, mask.negative) == _USUAL_SIGNS and mask.min_whole <= 1 and not mask.group_size:
                return values.cast(pl.String)
            return _from_digits(without(values, values == LONGS.start), values < 0, 0, mask)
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
        try:
            number = mask.parse(text, lenient)
        except MisplacedGrouping:
            raise
        except ValueError:  # Kettle then tries Java's own spelling, but only for a BigNumber
            if kind != Type.BIGNUMBER or not re.fullmatch(r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?", text):
                raise
            number = Decimal(text)
        if kind == Type.NUMBER:  # Java divides a percentage as a double
            return float(EXACT.multiply(number, mask.multiplier)) / mask.multiplier
        return long(number) if kind == Type.INTEGER else plain(number)

    def whole(texts: pl.Series) -> pl.Series | None:
        numbers = _read(_plain_spelling(texts, mask, kind), kind)
        if mask.multiplier == 1:
            return numbers
        divisor = pl.Series([mask.multiplier]).new_from_index(0, len(numbers))
        divisor = divisor.cast(kind.dtype)
        return quotients(numbers, divisor) if kind == Type.BIGNUMBER else divide(numbers, divisor, kind)

    def bare_integers(texts: pl.Series) -> pl.Series | None:
        if kind != Type.INTEGER or (mask.positive, mask.negative) != _USUAL_SIGNS:
            return None
        return without(texts.cast(pl.Int64, strict=False), texts.str.starts_with("+"))

    def at_the_start(texts: pl.Series) -> pl.Series | None:
        if not lenient or (mask.positive, mask.negative) != _USUAL_SIGNS:
            return None
        signs = "".join(f"\\x{{{ord(sign):x}}}" for sign in (mask.decimal, mask.grouping))
        return whole(texts.str.extract(rf"^(-?[0-9{signs}]+)[^\dE{signs}]"))

    def fast(texts: pl.Series) -> pl.Series | None:
        if mask.positive == mask.negative or any(map(str.isdigit, str(mask.positive))):
            return None
        return narrowed(texts, bare_integers, whole, at_the_start)

    return each(texts, exact, kind.dtype, fast)


def _plain_spelling(texts: pl.Series, mask: NumberMask, kind: Type) -> pl.Series:
    """The texts that are evidently numbers of this mask, spelled like `-1234.5`; null for the rest."""
    grouped = mask.group_size and mask.grouping != mask.decimal
    whole = _grouped_digits(mask) if grouped else "[0-9]+"
    number = f"{whole}(?:{pl.escape_regex(mask.decimal)}[0-9]+)?"
    if (
        kind == Type.NUMBER
        and (mask.positive, mask.negative) == _USUAL_SIGNS
        and "E" not in mask.decimal + mask.grouping
    ):
        number = f"(?:{number}|{pl.escape_regex(mask.decimal)}[0-9]+)(?:E-?[0-9]{{1,3}})?"

    def spelled(text: pl.Expr) -> pl.Expr:
        def inside(prefix: str, suffix: str) -> pl.Expr:
            fits = text.str.contains(f"^{pl.escape_regex(prefix)}{number}{pl.escape_regex(suffix)}$")
            return pl.when(fits).then(text.str.strip_prefix(prefix).str.strip_suffix(suffix))

        if (mask.positive, mask.negative) == _USUAL_SIGNS:
            return pl.when(text.str.contains(f"^-?{number}$")).then(text)
        return pl.coalesce(inside(*mask.positive), "-" + inside(*mask.negative))

    texts = over(texts, spelled)
    if grouped and holds_any(texts, mask.grouping):
        texts = texts.str.replace_all(mask.grouping, "", literal=True)
    return texts if mask.decimal == "." else texts.str.replace(mask.decimal, ".", literal=True)


def _grouped_digits(mask: NumberMask) -> str:
    """A pattern for whole numbers in which no grouping sign can be meant as the decimal sign."""
    sign = pl.escape_regex(mask.grouping)
    if mask.grouping not in DECIMAL_SIGNS:
        return f"[0-9]+(?:{sign}[0-9]+)*"
    two_groups = (f"[1-9][0-9]{{0,{size - 1}}}{sign}[0-9]{{{size}}}" for size in {3, mask.group_size})
    return f"(?:[0-9]+|{'|'.join(two_groups)}|[0-9]+(?:{sign}[0-9]+){{2,}})"


def _read(texts: pl.Series, kind: Type) -> pl.Series:
    if kind == Type.BIGNUMBER:
        if texts.str.contains(r"^-?0[0-9]|^-[0.]*$").any():
            texts = texts.str.replace(r"^(-?)0+([0-9])", "${1}${2}").str.replace(r"^-([0.]*)$", "${1}")
        return texts
    numbers = texts.cast(kind.dtype, strict=False)
    if kind == Type.INTEGER and numbers.null_count() > texts.null_count():
        return texts.str.split_exact(".", 1).struct[0].cast(pl.Int64, strict=False)
    return numbers


def _doubles_that_fit(values: pl.Series, mask: NumberMask) -> pl.Series | None:
    """Under a mask that allows more, the doubles that need just the decimals that it always shows."""
    places = mask.min_fraction
    if not 1 < places < mask.max_fraction or places > 11:
        return None
    unit = pl.Series([10.0**places]).new_from_index(0, len(values))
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
        texts = ("-" + texts).zip_with(zeros, texts) if zeros.any() else texts
        return _lay_out(texts, mask, decimals_fit=mask.min_fraction == places)
    any_negative = negative.any()
    wholes, pieces = digits.abs() if any_negative else digits, []
    if places:
        wholes, pieces = wholes // 10**places, [_fractions(mask, places).gather(wholes % 10**places)]
    if mask.group_size:
        pieces[:0] = _thousands(wholes, mask.grouping)
    else:
        texts = wholes.cast(pl.String)
        if places and not mask.min_whole:
            texts = texts.zip_with((wholes != 0) | (pieces[0] == ""), pl.Series([""]))
        pieces.insert(0, texts.str.zfill(mask.min_whole) if mask.min_whole > 1 else texts)
    for side, (plus, minus) in enumerate(zip(mask.positive, mask.negative, strict=True)):
        if plus or (minus and any_negative):
            pieces.insert(len(pieces) * side, pl.Series([plus, minus]).gather(negative.cast(pl.UInt8)))
    return pieces[0] if len(pieces) == 1 else pl.select(pl.concat_str(pieces)).to_series()


def _is_tabulated(mask: NumberMask, places: int) -> bool:
    """Whether the decimals and the groups of digits can be looked up."""
    groups_fit = not mask.group_size or (mask.group_size, mask.min_whole) == (3, 1)
    return groups_fit and not mask.always_point and places <= 3


def _thousands(rest: pl.Series, grouping: str) -> list[pl.Series]:
    pieces, blank = list[pl.Series](), 1000
    while True:
        higher = rest // 1000
        pieces.insert(0, _groups(grouping).gather(rest - higher * 1000 + (higher == 0).cast(pl.Int64) * blank))
        rest, blank = higher, 2000
        if not rest.max():
            return pieces


@functools.lru_cache(maxsize=16)
def _groups(grouping: str) -> pl.Series:
    """The texts of three digits: behind others, as the only ones, and as the first ones."""
    inner, leading = [f"{grouping}{n:03}" for n in range(1000)], [str(n) for n in range(1, 1000)]
    return pl.Series([*inner, "0", *leading, "", *leading])


@functools.lru_cache(maxsize=64)
def _fractions(mask: NumberMask, places: int) -> pl.Series:
    decimals = (f"{n:0{places}}".rstrip("0").ljust(mask.min_fraction, "0") for n in range(10**places))
    return pl.Series([text and mask.decimal + text for text in decimals])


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
    is_bare = (mask.positive, mask.negative) == _USUAL_SIGNS and not (mask.group_size or mask.always_point)
    if decimals_fit and is_bare and mask.min_whole == 1:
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
