"""Split field to rows: a row for each part of a text.

>>> show(grid("tags", ["red,new"]), step("SplitFieldToRows3", splitfield="tags", delimiter=",", newfield="tag"))
tags | tag
red,new | red
red,new | new
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.toolkit.fields.edited_text import texts_of
from pykitchen.values import java_regex, sizes

SPLIT_BYTES = 1 << 20
"""So much text is split at once. Short parts take thirty times their size."""


class Settings(Tags):
    source: str = tag("splitfield", "The field to split.", variables=True, inject="FIELD_TO_SPLIT")
    delimiter: str = tag("delimiter", "Between the parts.", variables=True, inject="DELIMITER")
    is_regex: bool = tag("delimiter_is_regex", "It is a regular expression.", inject="DELIMITER_IS_REGEX")
    target: str = tag("newfield", "The field for the part.", inject="NEW_FIELD_NAME")
    numbered: bool = tag("rownum", "Number the rows.", inject="INCLUDE_ROWNUM")
    number_field: str = tag("rownum_field", "The field for the number.", variables=True, inject="ROWNUM_FIELD_NAME")
    restart: bool = tag("resetrownumber", "Start from 1 for each incoming row.", inject="RESET_ROWNUM")


class SplitFieldToRows(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        self.written = 0

    def process(self, batch: Batch) -> Iterator[Batch]:
        settings = self.settings
        if not settings.target:
            raise KettleError("<newfield> is empty. It must name a new field.")
        if settings.numbered and not settings.number_field:
            raise KettleError("<rownum_field> is empty. It must name a new field.")
        texts = texts_of(batch, settings.source).fill_null("")
        for rows in sizes.spans(sizes.lengths(texts), SPLIT_BYTES):
            yield from self._rows(batch.take(rows), self._parts(texts.slice(rows.start, len(rows))))

    def _rows(self, batch: Batch, parts: pl.DataFrame) -> Iterator[Batch]:
        settings = self.settings
        self.written += len(parts)
        for start in range(0, len(parts) or 1, self.batch_rows):
            rows, texts, numbers = parts.slice(start, self.batch_rows)
            added = [Column(Field(settings.target), texts)]
            if settings.numbered:
                added.append(Column(Field(settings.number_field, Type.INTEGER, 10, 0), numbers))
            yield self.used_later.of(batch.take(rows).add(*added))

    def _parts(self, texts: pl.Series) -> pl.DataFrame:
        """Each `part`, between the `row` that it comes from and its `number`."""
        settings = self.settings
        if settings.delimiter and not settings.is_regex:
            lists = texts.str.split(settings.delimiter)
        else:
            lists = java_regex.split(texts, settings.delimiter)
        parts = lists.to_frame("part").with_row_index("row").explode("part")
        position = pl.int_range(pl.len())
        first = (position * pl.col("row").is_first_distinct()).cum_max() if settings.restart else -self.written
        return parts.with_columns(number=position - first + 1)
