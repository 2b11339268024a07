"""Spoon's conditions, as Filter rows and Join rows have them."""

import functools
import re
from collections.abc import Iterator
from contextlib import suppress
from enum import Enum

import polars as pl

from pykitchen.api import BadRows, Batch, Column, Field, KettleError, Tags, Type, tag
from pykitchen.values import java_regex
from pykitchen.values.exact import each_row, without
from pykitchen.values.fields import KETTLE_MASKS
from pykitchen.values.keys import less, same
from pykitchen.values.rounding import Rounding, rounded


class Function(Enum):
    EQUAL = "="
    UNEQUAL = "<>"
    LESS = "<"
    AT_MOST = "<="
    MORE = ">"
    AT_LEAST = ">="
    REGEXP = "REGEXP"
    NULL = "IS NULL"
    NOT_NULL = "IS NOT NULL"
    IN_LIST = "IN LIST"
    CONTAINS = "CONTAINS"
    STARTS_WITH = "STARTS WITH"
    ENDS_WITH = "ENDS WITH"
    LIKE = "LIKE"
    TRUE = "TRUE"


_COMPARISONS = (Function.EQUAL, Function.UNEQUAL, Function.LESS, Function.AT_MOST, Function.MORE, Function.AT_LEAST)


class Joint(Enum):
    NONE = "-"
    OR = "OR"
    AND = "AND"
    NOT = "NOT"
    OR_NOT = "OR NOT"
    AND_NOT = "AND NOT"
    XOR = "XOR"


class Value(Tags):
    type: Type = tag("type", "The constant's type.")
    text: str = tag("text", "The constant.")
    mask: str = tag("mask", "Its mask.")
    length: int = tag("length", "Its length.", default=-1)
    precision: int = tag("precision", "Its precision.", default=-1)
    is_null: bool = tag("isnull", "It is null.")
    no_effect = ("name",)

    @functools.cached_property
    def column(self) -> Column:
        """Spoon saves the text without its mask, but files written otherwise may use it."""
        field = Field("constant", Type.STRING if self.type == Type.NONE else self.type, self.length, self.precision)
        written = self.text if field.type == Type.STRING else self.text.strip()
        text = None if self.is_null or not written else written
        saved = field.but(decimal=".", grouping=",", mask=KETTLE_MASKS[field.type] if field.type.is_temporal else "")
        for reading in (saved, field.but(mask=self.mask)):
            try:
                return Column(field.but(mask=self.mask), Column.parsed(reading, [text]).stored)
            except BadRows:
                continue
        raise KettleError(f"The condition's constant [{text}] is no {self.type.value}")


class Condition(Tags):
    negated: bool = tag("negated", "The opposite holds.")
    joint: Joint = tag("operator", "How it joins the conditions before it, from left to right.")
    left: str = tag("leftvalue", "The field to test.")
    function: Function = tag("function", "The test.")
    right: str = tag("rightvalue", "The field to compare with.")
    value: Value | None = tag("value", "The constant to compare with.")
    parts: "tuple[Condition, ...]" = tag("conditions/condition", "The conditions that this one is made of.")

    def fields(self) -> Iterator[str]:
        """The names of all that it may test."""
        yield self.left
        yield self.right
        for part in self.parts:
            yield from part.fields()

    def holds(self, batch: Batch) -> pl.Series:
        """True or false for each row, never null."""
        result = self._joined(batch) if self.parts else self._tested(batch).fill_null(False)
        return ~result if self.negated else result

    def _joined(self, batch: Batch) -> pl.Series:
        result = self.parts[0].holds(batch)
        for part in self.parts[1:]:
            match part.joint:
                case Joint.XOR:
                    result ^= part.holds(batch)
                case Joint.OR | Joint.AND | Joint.OR_NOT | Joint.AND_NOT:
                    undecided = ~result if part.joint in (Joint.OR, Joint.OR_NOT) else result
                    found = part._holds_where(batch, undecided)
                    if part.joint in (Joint.OR_NOT, Joint.AND_NOT):
                        found = ~found
                    result = found.zip_with(undecided, result)
        return result

    def _holds_where(self, batch: Batch, wanted: pl.Series) -> pl.Series:
        """As in Kettle, a value that cannot be converted only matters in a row that is still undecided."""
        try:
            return self.holds(batch)
        except BadRows:
            wanted_or_null = pl.select(pl.when(wanted).then(pl.int_range(len(batch)))).to_series()
            return self.holds(batch.take(wanted_or_null))

    def _tested(self, batch: Batch) -> pl.Series:
        if self.function == Function.TRUE or not self.left:
            return pl.repeat(self.function == Function.TRUE, len(batch), eager=True)
        left = batch[self.left].settled()
        if self.function in (Function.NULL, Function.NOT_NULL):
            return left.nulled().is_null() == (self.function == Function.NULL)
        right = self.value.column if self.value else Column.of(left.field, [None])
        if self.right and right.stored.has_nulls():
            right = batch[self.right]
        if self.function in _COMPARISONS:
            return self._compared(left, _as_seen_by(batch[self.left].field, right))
        if self.function in (Function.CONTAINS, Function.STARTS_WITH, Function.ENDS_WITH):
            return self._has_part(left.unmasked_texts(), right.unmasked_texts())
        if self.function == Function.IN_LIST:
            return self._fit(left.unmasked_texts(), right.texts())
        return self._fit(without(left.unmasked_texts(), left.nulled().is_null()), right.unmasked_texts())

    def _compared(self, left: Column, right: Column) -> pl.Series:
        match self.function:
            case Function.LESS:
                return less(left, right) & left.nulled().is_not_null()
            case Function.AT_LEAST:
                return ~less(left, right)
            case Function.MORE:
                return ~(less(left, right) | same(left, right))
            case Function.AT_MOST:
                return (less(left, right) | same(left, right)) & left.nulled().is_not_null()
        return same(left, right) == (self.function == Function.EQUAL)

    def _has_part(self, texts: pl.Series, parts: pl.Series) -> pl.Series:
        text = pl.lit(texts)
        part = pl.lit(parts) if len(parts) == len(texts) else pl.lit(parts[0], pl.String)
        match self.function:
            case Function.STARTS_WITH:
                test = text.str.starts_with(part)
            case Function.ENDS_WITH:
                test = text.str.ends_with(part)
            case _:
                test = text.str.contains(part, literal=True)
        return pl.select(test).to_series()

    def _fit(self, texts: pl.Series, others: pl.Series) -> pl.Series:
        """Whether the texts are in a list or match a pattern: one for all, or one for each."""
        if len(others) == 1 and others[0] is not None:
            if self.function == Function.IN_LIST:
                return texts.is_in(_items(others[0]))
            return java_regex.matches(texts, self._pattern(others[0]))
        if len(others) != len(texts):
            return pl.repeat(False, len(texts), eager=True)
        return each_row([texts, others], self._fits, pl.Boolean)

    def _fits(self, text: str, other: str) -> bool:
        if self.function == Function.IN_LIST:
            return text in _items(other)
        return java_regex.match_text(text, self._pattern(other)) is not None

    def _pattern(self, other: str) -> str:
        return other.replace("%", ".*").replace("?", ".") if self.function == Function.LIKE else other


def _as_seen_by(left: Field, right: Column) -> Column:
    """Kettle brings the right side into the form of the left. For a lazy field, that is a text under its mask."""
    kind = right.field.type
    source = left.source
    if (left.type, kind) == (Type.INTEGER, Type.BIGNUMBER):
        return _whole(right)
    masked = kind == left.type and (kind.is_temporal or kind == Type.BIGNUMBER)
    if masked and left.lazy and source and source.mask and not right.field.lazy:
        with suppress(BadRows):
            return Column(left, right.but(mask=source.mask).texts()).settled()
    return right


def _whole(numbers: Column) -> Column:
    """Without the fraction. Kettle would also wrap it around past 64 bits."""
    return Column(numbers.field.but(lazy=False), rounded(numbers.values, Type.BIGNUMBER, 0, Rounding.DOWN))


def _items(listed: str) -> list[str]:
    items = re.split(r"(?<!\\);", listed)
    if not items[-1]:
        items.pop()
    return [item.replace("\\", "") for item in items]
