"""Values in the text forms that servers send and take."""

from collections.abc import Mapping
from decimal import Decimal

import polars as pl

from pykitchen.db.sql_moments import SMALL, read_moments
from pykitchen.values.column import Column
from pykitchen.values.exact import each
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import plain
from pykitchen.values.text import escaped


def from_text(field: Field, texts: pl.Series, zone: str = "") -> Column:
    """Numbers, dates and text, as SQL spells them. Times without an offset are those of the field's zone or `zone`."""
    if field.type.is_temporal:
        return Column(field, read_moments(texts, field.type, field.zone or zone))
    if field.type == Type.BIGNUMBER:
        return Column(field, each(texts, lambda text: plain(Decimal(text)), pl.String, _plain_decimals))
    if field.type.is_numeric:
        read = int if field.type == Type.INTEGER else float
        return Column(field, each(texts, read, field.dtype, lambda texts: texts.cast(field.dtype, strict=False)))
    return Column(field, texts)


def to_its_precision(column: Column) -> Column:
    """Kettle rounds the Numbers that it binds. With a length of 0, a precision of 0 only says that it is unknown."""
    places = column.field.precision
    values = column.values
    if places < 0 or places == column.field.length == 0:
        return column
    if len(values) <= SMALL:
        exact = all(value is None or round(value, places) == value for value in values.to_list())
    else:
        exact = places <= 15 and (values.round(places) == values).all()
    if exact:
        return column
    from pykitchen.values.rounding import Rounding, rounded

    return Column(column.field, rounded(values, Type.NUMBER, places, Rounding.HALF_EVEN))


def enclosed(
    texts: pl.Series, before: str, after: str, escapes: Mapping[str, str] = {}, null: str = "NULL"
) -> pl.Series:
    """Literals: each text, with the escapes applied in their order, between `before` and `after`."""
    if len(texts) <= SMALL:
        return _few_enclosed(texts, before, after, escapes, null)
    texts = escaped(texts, escapes)
    if before or after:
        texts = pl.Series([before]) + texts + pl.Series([after])
    return texts.fill_null(null) if texts.has_nulls() else texts


def _few_enclosed(texts: pl.Series, before: str, after: str, escapes: Mapping[str, str], null: str) -> pl.Series:
    values = texts.to_list()
    everything = "".join(filter(None, values))
    found = [sign for sign in escapes if sign in everything]
    if not (found or before or after or None in values):
        return texts
    for sign in found:
        values = [value and value.replace(sign, escapes[sign]) for value in values]
    return pl.Series([null if value is None else before + value + after for value in values], dtype=pl.String)


def number_literals(column: Column) -> pl.Series:
    """A double gets an exponent: without one it would be a decimal, which rounds otherwise."""
    texts = column.values.cast(pl.String)
    if column.field.type == Type.NUMBER:
        texts = texts.zip_with(texts.str.contains("e", literal=True), texts + "e0")
    return texts.fill_null("NULL") if texts.has_nulls() else texts


def _plain_decimals(texts: pl.Series) -> pl.Series:
    is_plain = texts.str.contains(r"^(?:0|-?[1-9][0-9]*)(?:\.[0-9]+)?$|^-0\.[0-9]*[1-9][0-9]*$")
    return texts if is_plain.all() else texts.set(~is_plain.fill_null(True), None)
