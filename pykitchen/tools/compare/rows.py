"""The rows of a table or the lines of a file, read a block at a time, and digests of them in any order."""

import codecs
from collections.abc import Callable, Iterator, Sequence
from enum import IntEnum
from pathlib import Path
from typing import NamedTuple

import polars as pl

from pykitchen.tools.compare import table_files

BLOCK_BYTES = 2 << 20
NO_LINE_END = " (no line end)"
LOG_LINE = r"^'?\d{4}/\d\d/\d\d \d\d:\d\d:\d\d(?:\.\d+)? - "
_TIME_OF_DAY = r"\d\d?:\d\d(?::\d\d(?:[.,]\d+)?)?"
_VARYING = r"[[:xdigit:]]{8}(?:-[[:xdigit:]]{4}){3}-[[:xdigit:]]{12}|-?[\w.:+-]*\d[\w.:+-]*|\w{11,}"
"""A UUID, a word with a digit, or one so long that it may be random."""
_SEPARATORS = "\t;,|"
_MOST_FIELDS = 200

Advance = Callable[[int], object]
"""Is told how many more bytes have been read."""


class Detail(IntEnum):
    """How much of a column's values is compared."""

    NOTHING = 0
    PRESENCE = 1
    """Whether there is a value."""
    SHAPE = 2
    """The text, apart from what a clock or a random value could have made."""
    TIMELESS = 3
    """The text, apart from times of day."""
    EXACT = 4


View = tuple[Detail, ...]
"""One for each column."""


class Layout(NamedTuple):
    separator: str
    columns: Sequence[str]

    @classmethod
    def guessed(cls, path: Path, separators: str = _SEPARATORS) -> "Layout":
        """For a text file. It only serves to tell what varies from what does not, so a wrong guess hides nothing."""
        with path.open("rb") as file:
            lines = file.read(1 << 16).decode("latin-1").split("\n")
        separator = max(separators, key=lambda sign: sum(line.count(sign) for line in lines))
        count = min(max(line.count(separator) for line in lines) + 1, _MOST_FIELDS)
        return cls(separator, [f"field {number + 1}" for number in range(count)] if count > 1 else ["line"])

    @property
    def exact(self) -> View:
        return (Detail.EXACT,) * len(self.columns)

    def cells(self, lines: pl.Series) -> pl.DataFrame:
        return lines.str.splitn(self.separator, len(self.columns)).struct.unnest()

    def hashes(self, lines: pl.Series, views: Sequence[View]) -> list[pl.Series]:
        """Of each line, under each view."""
        if list(views) == [self.exact]:
            return [lines.hash()]
        cells = self.cells(lines)
        hashed: dict[tuple[int, Detail], pl.Series] = {}
        found = []
        for view in views:
            combined = pl.zeros(len(lines), pl.UInt64, eager=True)
            for key in enumerate(view):
                position, detail = key
                if detail and key not in hashed:
                    hashed[key] = _reduced(cells.to_series(position), detail).hash(seed=position)
                if detail:
                    combined = (combined ^ hashed[key]).hash()
            found.append(combined)
        return found


def _reduced(cells: pl.Series, detail: Detail) -> pl.Series:
    if detail == Detail.TIMELESS:
        return cells.str.replace(f"{LOG_LINE}.*", "log").str.replace_all(_TIME_OF_DAY, "0:00")
    if detail == Detail.SHAPE:
        return cells.str.replace(f"{LOG_LINE}.*", "log").str.replace_all(_VARYING, "0")
    if detail == Detail.PRESENCE:
        return ~cells.fill_null("").is_in(["", table_files.NULL])
    return cells


WHOLE_LINES = Layout("\n", ["line"])


class Digest(NamedTuple):
    rows: int
    total: int


class Rows(NamedTuple):
    path: Path
    layout: Layout
    advance: Advance
    offset: int = 0
    """Where the first row starts."""

    def blocks(self) -> Iterator[pl.Series]:
        decoder = codecs.getincrementaldecoder("utf-8")("backslashreplace")
        begun: list[str] = []
        with self.path.open("rb") as file:
            file.seek(self.offset)
            while block := file.read(BLOCK_BYTES):
                *lines, rest = decoder.decode(block).split("\n")
                if lines:
                    lines[0] = "".join([*begun, lines[0]])
                    begun.clear()
                    yield pl.Series(lines, dtype=pl.String)
                begun.append(rest)
                self.advance(len(block))
        if last := "".join([*begun, decoder.decode(b"", final=True)]):
            yield pl.Series([last + NO_LINE_END])

    def digests(self, views: Sequence[View], in_order: bool = False) -> list[Digest]:
        """One for each view, from one pass."""
        count = 0
        totals = [0] * len(views)
        for lines in self.blocks():
            for position, hashes in enumerate(self.layout.hashes(lines, views)):
                if in_order:
                    hashes = (hashes ^ pl.int_range(count, count + len(lines), dtype=pl.UInt64, eager=True)).hash()
                totals[position] += int(hashes.cast(pl.Int128).sum())
            count += len(lines)
        return [Digest(count, total) for total in totals]

    def digest(self, view: View, in_order: bool = False) -> Digest:
        return self.digests([view], in_order)[0]
