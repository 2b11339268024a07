"""The text that a server gets for each row of a batch."""

import itertools
from bisect import bisect_right
from collections.abc import Iterator, Sequence

import polars as pl

from pykitchen.db.sql_moments import SMALL
from pykitchen.db.sql_values import enclosed

_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}


def side_by_side(cells: Sequence[pl.Series], separator: str, before: str = "", after: str = "") -> pl.Series:
    """A text for each row, from columns of text without nulls."""
    if len(cells[0]) <= SMALL:
        rows = zip(*(column.to_list() for column in cells), strict=True)
        return pl.Series([before + separator.join(row) + after for row in rows], dtype=pl.String)
    frame = pl.DataFrame({f"c{n}": column for n, column in enumerate(cells)})
    first = frame.columns[0]
    last = frame.columns[-1]
    if before:
        frame = frame.with_columns((before + pl.col(first)).alias(first))
    if after:
        frame = frame.with_columns(pl.col(last) + after)
    return frame.select(pl.concat_str(pl.all(), separator=separator)).to_series()


class RowTexts:
    """Texts joined once, as UTF-8. Sending a run of them then only cuts it out."""

    def __init__(self, texts: pl.Series, separator: str) -> None:
        self._gap = len(separator.encode())
        self._starts: Sequence[int]
        if len(texts) <= SMALL:
            encoded = [text.encode() for text in texts.to_list()]
            self._content = separator.encode().join(encoded)
            self._starts = list(itertools.accumulate((len(text) + self._gap for text in encoded), initial=0))
        else:
            self._content = texts.str.join(separator).cast(pl.Binary).item()
            self._starts = [0, *(texts.str.len_bytes().cast(pl.Int64) + self._gap).cum_sum().to_list()]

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


def tabbed_lines(values: Sequence[pl.Series]) -> RowTexts:
    """Columns of text or numbers, as PostgreSQL's COPY and MySQL's LOAD DATA read them."""
    return RowTexts(side_by_side(list(map(_cells, values)), "\t"), "\n")


def _cells(values: pl.Series) -> pl.Series:
    escapes = _ESCAPES if values.dtype == pl.String else {}
    return enclosed(values.cast(pl.String), "", "", escapes, null=r"\N")
