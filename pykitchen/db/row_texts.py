"""The text that a server gets for each row of a batch."""

import itertools
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import Self

import polars as pl

from pykitchen.db.sql_moments import SMALL
from pykitchen.db.sql_values import enclosed
from pykitchen.values.batch import framed
from pykitchen.values.fields import Type
from pykitchen.values.text import escaped
from pykitchen.values.written import TABBED_ESCAPES, TABBED_NULL, as_lines


def side_by_side(cells: Sequence[pl.Series], separator: str, before: str = "", after: str = "") -> pl.Series:
    """A text for each row, from columns of text without nulls."""
    if len(cells[0]) <= SMALL:
        rows = zip(*(column.to_list() for column in cells), strict=True)
        return pl.Series([before + separator.join(row) + after for row in rows], dtype=pl.String)
    frame = framed(cells)
    first = frame.columns[0]
    last = frame.columns[-1]
    if before:
        frame = frame.with_columns((before + pl.col(first)).alias(first))
    if after:
        frame = frame.with_columns(pl.col(last) + after)
    return frame.select(pl.concat_str(pl.all(), separator=separator)).to_series()


class RowTexts:
    """Texts joined once, as UTF-8. Sending a run of them then only cuts it out."""

    def __init__(self, content: bytes, starts: Sequence[int], gap: int) -> None:
        """starts: where each text starts, and one more would. gap: the bytes between two."""
        self._content = content
        self._starts = starts
        self._gap = gap

    @classmethod
    def joined(cls, texts: pl.Series, separator: str) -> Self:
        gap = len(separator.encode())
        if len(texts) > SMALL:
            return cls(texts.str.join(separator).cast(pl.Binary).item(), _starts(texts.str.len_bytes(), gap), gap)
        encoded = [text.encode() for text in texts.to_list()]
        starts = itertools.accumulate((len(text) + gap for text in encoded), initial=0)
        return cls(separator.encode().join(encoded), list(starts), gap)

    def __getitem__(self, rows: range) -> bytes:
        return self._content[self._starts[rows.start] : self._starts[rows.stop] - self._gap] if rows else b""

    def parts(self, rows: range, most_bytes: int, most_rows: int) -> Iterator[bytes]:
        """The rows in as few parts as the limits allow. A row that is longer by itself is a part."""
        start = rows.start
        while start < rows.stop:
            fitting = bisect_right(self._starts, self._starts[start] + most_bytes) - 1
            stop = min(max(fitting, start + 1), start + most_rows, rows.stop)
            yield self[range(start, stop)]
            start = stop


def tabbed_lines(values: Sequence[pl.Series], types: Sequence[Type]) -> RowTexts:
    """Columns of text or numbers, as PostgreSQL's COPY and MySQL's LOAD DATA read them.

    types: what the values were before they became text, since most types have nothing to escape.
    """
    texts = [each.cast(pl.String) for each in values]
    escapes = [{} if kind.is_numeric or kind.is_temporal else TABBED_ESCAPES for kind in types]
    if len(texts[0]) <= SMALL:
        cells = [enclosed(each, "", "", signs, TABBED_NULL) for each, signs in zip(texts, escapes, strict=True)]
        return RowTexts.joined(side_by_side(cells, "\t"), "\n")
    frame = framed(list(map(escaped, texts, escapes)))
    lengths = frame.select(pl.sum_horizontal(pl.all().str.len_bytes().fill_null(len(TABBED_NULL)))).to_series()
    return RowTexts(as_lines(frame, "\t", "\n", TABBED_NULL), _starts(lengths, frame.width), 1)


def _starts(lengths: pl.Series, added: int) -> list[int]:
    """Of texts that each take so many bytes more."""
    return [0, *(lengths.cast(pl.Int64) + added).cum_sum().to_list()]
