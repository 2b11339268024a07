"""The filters of HBase input. They are applied here, since Thrift cannot name Kettle's comparators."""

import operator
from collections.abc import Callable, Sequence
from enum import Enum
from typing import Any

import polars as pl

from pykitchen.api import Column, Field, Tags, Type, tag
from pykitchen.toolkit.hbase import cells
from pykitchen.toolkit.hbase.cells import Stored
from pykitchen.values import java_regex, locales


class Comparison(Enum):
    EQUAL = "="
    NOT_EQUAL = "!="
    GREATER = ">"
    AT_LEAST = ">="
    LESS = "<"
    AT_MOST = "<="
    SUBSTRING = "Substring"
    REGEX = "Regular expression"
    PREFIX = "Starts from"


_OPERATORS: dict[Comparison, Callable[[Any, Any], bool]] = {
    Comparison.EQUAL: operator.eq,
    Comparison.NOT_EQUAL: operator.ne,
    Comparison.GREATER: operator.gt,
    Comparison.AT_LEAST: operator.ge,
    Comparison.LESS: operator.lt,
    Comparison.AT_MOST: operator.le,
}


class Filter(Tags):
    no_effect = ("type",)

    alias: str = tag("alias", "The column.", variables=True)
    comparison: Comparison = tag("comparison_opp", "How it is compared. `Substring` ignores case.")
    constant: str = tag("constant", "With what.", variables=True)
    mask: str = tag("format", "The constant's mask.", variables=True)
    signed: bool = tag("signed_comp", "Compare numbers and dates by value, not by their bytes.")

    def passes(self, contents: Sequence[bytes | None], stored: Stored, is_key: bool) -> pl.Series:
        """A row without the column does not."""
        test = self._test(stored, is_key)
        return pl.Series([content is not None and test(content) for content in contents], dtype=pl.Boolean)

    def _test(self, stored: Stored, is_key: bool) -> Callable[[bytes], bool]:
        constant = self.constant.strip()
        if self.comparison == Comparison.SUBSTRING:
            return lambda content: constant.lower() in content.decode(errors="replace").lower()
        if self.comparison == Comparison.REGEX:
            pattern = java_regex.compiled(f"(?s){constant}")
            return lambda content: pattern.search(content.decode(errors="replace")) is not None
        is_text = stored.type in (Type.STRING, Type.BINARY)
        if self.comparison == Comparison.PREFIX or (is_key and is_text and self.comparison == Comparison.EQUAL):
            return lambda content: content.startswith(constant.encode())
        compare = _OPERATORS[self.comparison]
        mask = self.mask or (locales.short_moment_mask() if stored.type == Type.DATE else "")
        value = Column.parsed(Field(self.alias, Type.STRING if is_text else stored.type, mask=mask), [constant])
        bound = cells.encoded(value, stored, is_key)[0] or b""
        if is_key or is_text or not (self.signed or stored.type in (Type.BOOLEAN, Type.BIGNUMBER)):
            return lambda content: compare(content, bound)
        stored_value = cells.value_of(bound, value.field)
        return lambda content: compare(cells.value_of(content, value.field), stored_value)
