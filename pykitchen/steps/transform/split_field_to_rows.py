"""Split field to rows: a row for each part of a text."""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.toolkit.fields.edited_text import texts_of
from pykitchen.values import java_regex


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
        s = self.settings
        if not s.target or (s.numbered and not s.number_field):
            raise KettleError(f"<{'rownum_field' if s.target else 'newfield'}> is empty. It must name a new field.")
        texts = texts_of(batch, s.source).fill_null("")
        plain = s.delimiter and not s.is_regex
        lists = texts.str.split(s.delimiter) if plain else java_regex.split(texts, s.delimiter)
        parts = lists.to_frame("part").with_row_index("row").explode("part")
        position = pl.int_range(pl.len())
        first = (position * pl.col("row").is_first_distinct()).cum_max() if s.restart else -self.written
        parts = parts.with_columns(number=position - first + 1)
        self.written += len(parts)
        for start in range(0, len(parts) or 1, self.batch_rows):
            rows, texts, numbers = parts.slice(start, self.batch_rows)
            added = [Column(Field(s.target), texts), Column(Field(s.number_field, Type.INTEGER, 10, 0), numbers)]
            yield batch.take(rows).add(*added[: 1 + s.numbered])
