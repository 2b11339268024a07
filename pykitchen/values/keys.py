"""The one definition of how values compare. Every sort, join, group and condition uses these keys."""

import math

import polars as pl

from pykitchen.values.column import Column
from pykitchen.values.exact import over
from pykitchen.values.fields import Field, Trim, Type
from pykitchen.values.text import empty_as_null, holds_bytes, trimmed

_COMPLEMENT = {str(digit): str(9 - digit) for digit in range(10)}
_ABOVE_SURROGATES = r"[\x{E000}-\x{FFFF}]"
_THEIR_STARTS = (b"\xee", b"\xef")
NEGATIVE_ZERO = -math.ulp(0.0)
"""The key of -0.0, which Java puts below 0.0 and Polars takes for the same."""


def equality_key(column: Column, signed_zero: bool = True) -> pl.Series:
    """Values that are equal, or both null, exactly when Kettle finds them equal. To a database, -0.0 is 0.0."""
    values = column.nulled()
    field = column.field
    if field.type == Type.NUMBER and signed_zero and (zeros := values == 0).any():
        return values.set((zeros & (1 / values < 0)).fill_null(False), NEGATIVE_ZERO)
    if field.type == Type.BIGNUMBER:
        return over(values, _without_trailing_zeros)
    if field.type != Type.STRING:
        return values
    if field.collation is not None:
        return _collated(values, field.collation)
    return values.str.to_lowercase() if field.ignore_case else values


def order_key(column: Column, signed_zero: bool = True) -> pl.Series:
    """An equality key that Polars sorts as Kettle sorts the column, ascending with nulls first."""
    if column.field.type == Type.BIGNUMBER:
        return over(column.values, _ordered_decimals)
    key = equality_key(column, signed_zero)
    if key.dtype == pl.String and not column.field.ignore_case and holds_bytes(key, _THEIR_STARTS):
        return key.str.replace_all(_ABOVE_SURROGATES, "\U0010ffff${0}")  # UTF-16 puts these after every emoji
    return key


def comparable(left: Column, right: Column) -> tuple[Column, Column]:
    """Both columns in one type and under the left's case rule and trim type. Unlike numbers meet without rounding."""
    field = common_field(left.field, right.field)
    return under(field, left), under(field, right)


def common_field(left: Field, right: Field) -> Field:
    """The field under which `comparable` compares two."""
    kinds = {left.type, right.type}
    kind = left.type
    if len(kinds) == 2 and all(each.is_numeric for each in kinds):
        kind = Type.NUMBER if Type.NUMBER in kinds and kind != Type.BIGNUMBER else Type.BIGNUMBER
    return left.but(type=kind, lazy=False) if kind != left.type or left.lazy else left


def under(field: Field, column: Column) -> Column:
    """The column as a key of this field. Text is trimmed as the field's own has been; a blank one stays, not null."""
    values = column.values if column.field.type == field.type else column.to(field.type)
    if field.type == Type.STRING and field.trim not in (Trim.NONE, column.field.trim):
        values = empty_as_null(trimmed(values, field.trim)).fill_null(values)
    return Column(field, values)


def same(left: Column, right: Column) -> pl.Series:
    """Whether the values are equal; null equals null. A column of one value is compared with every row."""
    left, right = comparable(left, right)
    return equality_key(left).eq_missing(equality_key(right))


def less(left: Column, right: Column) -> pl.Series:
    """Whether the left value sorts before the right; null comes first."""
    one, other = map(order_key, comparable(left, right))
    return (one < other).fill_null(False) | (one.is_null() & other.is_not_null())


def _without_trailing_zeros(text: pl.Expr) -> pl.Expr:
    stripped = text.str.strip_chars_end("0").str.strip_suffix(".")
    return pl.when(text.str.contains(".", literal=True)).then(stripped).otherwise(text)


def _ordered_decimals(text: pl.Expr) -> pl.Expr:
    """The count of whole digits, then the digits. Those of negative numbers are complemented."""
    digits = text.str.strip_prefix("-")
    wholes = digits.str.find(".", literal=True).fill_null(digits.str.len_bytes())
    key = wholes.cast(pl.String).str.zfill(6) + digits.str.replace(".", "", literal=True).str.strip_chars_end("0")
    return pl.when(text.str.starts_with("-")).then("-" + key.str.replace_many(_COMPLEMENT) + "~").otherwise(key)


def _collated(texts: pl.Series, strength: int) -> pl.Series:
    """Java's collator: letters decide first, then accents, blanks and hyphens, then case with lower case first."""
    split = texts.str.normalize("NFD")
    lower = split.str.to_lowercase()
    levels = [
        lower.str.replace_all(r"[\p{Mn}\s\-]", "").str.replace_many({"ß": "ss", "æ": "ae", "œ": "oe"}),
        lower.str.replace_all(r"[^\p{Mn}\s\-]", "\x02"),
        split.str.replace_all(r"\P{Lu}", "0").str.replace_all(r"\p{Lu}", "1"),
        texts,
    ]
    key = levels[0]
    for level in levels[1 : strength + 1]:
        key = key + "\x01" + level
    return key
