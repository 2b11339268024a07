"""Reads whole columns under a number mask. What cannot be proved right here is left to `NumberMask`."""

import re
from decimal import Decimal

import polars as pl

from pykitchen.values.arithmetic import divide, quotients
from pykitchen.values.exact import each, narrowed, over, repeated, without
from pykitchen.values.fields import Type
from pykitchen.values.number_mask import DECIMAL_SIGNS, MisplacedGrouping, NumberMask
from pykitchen.values.numbers import EXACT, long, plain
from pykitchen.values.text import holds_any

_JAVA_SPELLING = r"[-+]?(\d+\.?\d*|\.\d+)([eE][-+]?\d{1,9})?"


def parse_numbers(texts: pl.Series, kind: Type, mask: NumberMask, lenient: bool) -> pl.Series:
    def exact(text: str) -> float | int | str:
        try:
            number = mask.parse(text, lenient)
        except MisplacedGrouping:
            raise
        except ValueError:  # Kettle then tries Java's own spelling, but only for a BigNumber
            if kind != Type.BIGNUMBER or not re.fullmatch(_JAVA_SPELLING, text):
                raise
            number = Decimal(text)
        if kind == Type.NUMBER:  # Java divides a percentage as a double
            return float(EXACT.multiply(number, mask.multiplier)) / mask.multiplier
        return long(number) if kind == Type.INTEGER else plain(number)

    def whole(texts: pl.Series) -> pl.Series | None:
        numbers = _read(_plain_spelling(texts, mask, kind), kind)
        if mask.multiplier == 1:
            return numbers
        divisor = repeated(mask.multiplier, len(numbers)).cast(kind.dtype)
        return quotients(numbers, divisor) if kind == Type.BIGNUMBER else divide(numbers, divisor, kind)

    def bare_integers(texts: pl.Series) -> pl.Series | None:
        if kind != Type.INTEGER or not mask.has_usual_signs:
            return None
        return without(texts.cast(pl.Int64, strict=False), texts.str.starts_with("+"))

    def at_the_start(texts: pl.Series) -> pl.Series | None:
        if not lenient or not mask.has_usual_signs:
            return None
        signs = "".join(f"\\x{{{ord(sign):x}}}" for sign in (mask.decimal, mask.grouping))
        return whole(texts.str.extract(rf"^(-?[0-9{signs}]+)[^\dE{signs}]"))

    def fast(texts: pl.Series) -> pl.Series | None:
        has_digits_around = any(map(str.isdigit, str(mask.positive)))
        if mask.positive == mask.negative or has_digits_around:
            return None
        return narrowed(texts, bare_integers, whole, at_the_start)

    return each(texts, exact, kind.dtype, fast)


def _plain_spelling(texts: pl.Series, mask: NumberMask, kind: Type) -> pl.Series:
    """The texts that are evidently numbers of this mask, spelled like `-1234.5`; null for the rest."""
    grouped = mask.group_size and mask.grouping != mask.decimal
    whole = _grouped_digits(mask) if grouped else "[0-9]+"
    number = f"{whole}(?:{pl.escape_regex(mask.decimal)}[0-9]+)?"
    if kind == Type.NUMBER and mask.has_usual_signs and "E" not in mask.decimal + mask.grouping:
        number = f"(?:{number}|{pl.escape_regex(mask.decimal)}[0-9]+)(?:E-?[0-9]{{1,3}})?"

    def spelled(text: pl.Expr) -> pl.Expr:
        def inside(prefix: str, suffix: str) -> pl.Expr:
            fits = text.str.contains(f"^{pl.escape_regex(prefix)}{number}{pl.escape_regex(suffix)}$")
            return pl.when(fits).then(text.str.strip_prefix(prefix).str.strip_suffix(suffix))

        if mask.has_usual_signs:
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
