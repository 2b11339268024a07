"""Numbers as text outside any mask: Java's own spellings, and the column form of BigNumber."""

import decimal
import math
from decimal import Decimal

import polars as pl

from pykitchen.values.exact import each, without

EXACT = decimal.Context(prec=decimal.MAX_PREC, Emax=decimal.MAX_EMAX, Emin=decimal.MIN_EMIN)
"""Never rounds a sum or a product."""
MAX_EXPONENT = 200_000
LONGS = range(-(2**63), 2**63)


def plain(value: Decimal) -> str:
    """A BigNumber as its column holds it."""
    if not value.is_finite() or abs(value.adjusted()) > MAX_EXPONENT:
        raise ValueError(f"{value} is outside the range of a BigNumber")
    return format(value if value else abs(value), "f")


def long(value: Decimal | float | int) -> int:
    """The whole part of a number, which must fit an Integer."""
    if value != value or not LONGS.start - 1 < value < LONGS.stop:
        raise ValueError(f"{value} is outside the range of an Integer")
    return int(value)


def java_round(values: pl.Series) -> pl.Series:
    """To whole numbers, which stay floats. Ties go upward."""
    floors = values.floor()
    return floors + (values - floors >= 0.5).cast(values.dtype)


def java_digits(value: float) -> Decimal:
    """The fewest digits that identify a double; but up to version 18, Java keeps more of a large whole number."""
    if 2**54 <= abs(value) < 2**63:
        doubtful = len(str(int(math.ulp(value)) // 4)) - 1
        return Decimal(value).quantize(Decimal(1).scaleb(doubtful), decimal.ROUND_HALF_UP, EXACT)
    digits = Decimal(repr(value))
    if 2**63 <= abs(value) < math.inf:  # Java wants them nearer than half the way to the double below
        exact = int(value)
        margin = int(math.ulp(math.nextafter(value, 0))) // 2
        count = len(digits.as_tuple().digits)
        while abs(int(digits) - exact) >= margin:
            count += 1
            digits = decimal.Context(count).create_decimal(exact)
    return digits


def big_number_texts(texts: pl.Series) -> pl.Series:
    """As Java prints BigNumbers: with an exponent below 0.000001."""
    tiny = texts.str.contains(r"^-?0\.0{6}")
    if not tiny.any():
        return texts
    return each(without(texts, ~tiny), lambda text: str(Decimal(text)), pl.String).fill_null(texts)


def double_text(value: float) -> str:
    """As Java prints a double: `1.0`, `1.0E20`."""
    if not math.isfinite(value):
        return {"nan": "NaN", "inf": "Infinity", "-inf": "-Infinity"}[repr(value)]
    if value == 0 or 1e-3 <= abs(value) < 1e7:
        return repr(value)
    number = java_digits(value).normalize()
    digits = "".join(map(str, number.as_tuple().digits))
    sign = "-" if value < 0 else ""
    return f"{sign}{digits[0]}.{digits[1:] or '0'}E{number.adjusted()}"


def plain_doubles(values: pl.Series) -> pl.Series:
    """The shortest texts, such as `12.0`, of doubles from 0.001 up to 10^15; null for the others."""
    return without(values, ~values.abs().is_between(1e-3, 1e15, "left")).cast(pl.String)


def double_texts(values: pl.Series) -> pl.Series:
    """`double_text` for a column."""

    def fast(values: pl.Series) -> pl.Series:
        texts = plain_doubles(values)
        large = values.abs() >= 1e7
        if not large.any():
            return texts
        bare = texts.str.strip_prefix("-")
        digits = bare.str.replace(".", "", literal=True).str.strip_chars_end("0").str.pad_end(2, "0")
        exponents = (bare.str.find(".", literal=True) - 1).cast(pl.String)
        scientific = digits.str.head(1) + "." + digits.str.slice(1) + "E" + exponents
        return ("-" + scientific).zip_with(values < 0, scientific).zip_with(large, texts)

    return each(values, double_text, pl.String, fast)


def scale_of(texts: pl.Series) -> int:
    """The most decimals in a BigNumber column."""
    most = (texts.str.len_bytes() - texts.str.find(".", literal=True) - 1).max()
    return most if isinstance(most, int) else 0


def as_decimals(texts: pl.Series, scale: int | None = None) -> pl.Series | None:
    """A BigNumber column as Polars decimals, with null for what does not fit 38 digits; None if the scale cannot."""
    scale = scale_of(texts) if scale is None else scale
    return texts.cast(pl.Decimal(38, scale), strict=False) if scale < 38 else None
