"""A constant that is put into an existing field."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Self

import polars as pl

from pykitchen.api import BadRows, Column, Field, Type, tag
from pykitchen.formats.field_format import SharedTags
from pykitchen.values.exact import fail_where


class Replacement(SharedTags):
    name: str = tag("name", "The field or type that it is for.", inject="FIELD_NAME")
    value: str = tag("value", "The new value.", inject="REPLACE_VALUE", code="replace_value")
    mask: str = tag(
        "mask", "The mask to read it under; by default the field's.", inject="REPLACE_MASK", code="replace_mask"
    )
    empty: bool = tag("set_empty_string|set_type_empty_string", "The value is the empty string.", inject="EMPTY_STRING")

    def expanded(self, expand: Callable[[str], str]) -> Self:
        return replace(self, value=expand(self.value), mask=expand(self.mask))

    def put(self, column: Column, rows: pl.Series) -> Column:
        """The column with the value in these rows. If it does not fit the field, they are the ones that fail."""
        field = column.field.but(lazy=False)
        if not rows.any():
            return column.settled()
        constant = self.value or None
        if self.empty:
            constant = "" if field.type == Type.STRING else None
        try:
            values = Column.parsed(field.but(mask=self.mask or field.mask), [constant]).stored
        except BadRows as bad:
            fail_where(rows, str(bad), field.name)
        if rows.all():
            return Column(field, values.new_from_index(0, len(rows)))
        return Column(field, values.zip_with(rows, column.values))

    def as_lazy_text(self, field: Field) -> pl.Series | None:
        """The value as a text that the lazy field reads back unchanged, if there is one. Then the field stays lazy."""
        with suppress(BadRows):
            value = self.put(Column.of(field.but(lazy=False), [None]), pl.Series([True]))
            text = value.texts()
            if Column(field, text).values.equals(value.stored):
                return text
        return None
