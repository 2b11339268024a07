"""Lines of many small files, or of several blocks of a wide one, put together to be split and converted at once."""

import time
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Generic, TypeVar

import polars as pl

from pykitchen.core import threads
from pykitchen.core.errors import Failure, KettleError
from pykitchen.formats.text import typed
from pykitchen.formats.text.blocks import Lines

ENOUGH_LINES = 5000
ENOUGH_BYTES = 1 << 20
BYTES_FOR_A_FIELD = 64 << 10
"""Each column of a batch has a fixed cost, so wide files need more bytes to pay for it."""
LONGEST_WAIT_SECONDS = 0.2

S = TypeVar("S")
T = TypeVar("T")
Piece = tuple[S, Lines, int]
"""A source, whose `str` names it in messages; some of its data lines; and how many came before those."""


@dataclass(frozen=True)
class Pool(Generic[S]):
    sources: Sequence[S]
    lines: Lines
    source: pl.Series
    """For each line, its position in `sources`."""
    row: pl.Series
    """For each line, which data line of its file it is, from 1."""

    @classmethod
    def of(cls, pieces: Sequence[Piece[S]]) -> "Pool[S]":
        sources, blocks, before = zip(*pieces, strict=True)
        if len(pieces) == 1:
            rows = pl.int_range(before[0] + 1, before[0] + 1 + len(blocks[0]), eager=True)
            return cls(sources, blocks[0], pl.zeros(len(rows), pl.UInt32, eager=True), rows)
        lines = pl.concat(blocks, rechunk=True)
        lengths = pl.Series([len(block) for block in blocks])
        ends = lengths.cum_sum()
        positions = pl.int_range(len(lines), eager=True)
        source = ends.search_sorted(positions, "right")
        starts = ends - lengths
        offsets = pl.Series(before) - starts + 1
        return cls(sources, lines, source, positions + offsets.gather(source))

    def located(self, failure: Failure) -> str:
        return typed.located(failure, self.sources[self.source[failure.row]], self.lines["number"][failure.row])


def converted(
    pools: Iterable[Pool[S]], convert: Callable[[Pool[S]], T], ahead: bool
) -> Generator[tuple[Pool[S], T], None, None]:
    """Each pool with what `convert` makes of it. With `ahead`, of several at once, so it must change nothing."""
    each = threads.side_by_side if ahead else map
    yield from each(lambda pool: (pool, convert(pool)), pools)


class _Held(Generic[S]):
    """The pieces of the next pool."""

    def __init__(self) -> None:
        self.pieces: list[Piece[S]] = []
        self.lines = 0
        self.bytes = 0

    def add(self, piece: Piece[S]) -> None:
        _, lines, _ = piece
        self.pieces.append(piece)
        self.lines += len(lines)
        self.bytes += int(lines.estimated_size())

    @property
    def first_source(self) -> S:
        return self.pieces[0][0]


def pooled(pieces: Iterable[Piece[S]], width: int, fit: Callable[[S, S], bool] | None) -> Iterator[Pool[S]]:
    """fit: whether two sources may share a pool. Without it, nothing is read ahead."""
    enough_bytes = min(max(ENOUGH_BYTES, width * BYTES_FOR_A_FIELD), 16 * ENOUGH_BYTES)
    held: _Held[S] = _Held()
    since = time.monotonic()
    try:
        for piece in pieces:
            source, lines, _ = piece
            if not len(lines):
                continue
            if held.pieces and fit and not fit(held.first_source, source):
                yield Pool.of(held.pieces)
                held = _Held()
            held.add(piece)
            enough = held.lines >= ENOUGH_LINES or held.bytes >= enough_bytes
            if not fit or enough or time.monotonic() - since > LONGEST_WAIT_SECONDS:
                yield Pool.of(held.pieces)
                held = _Held()
                since = time.monotonic()
    except (KettleError, OSError):
        if held.pieces:
            yield Pool.of(held.pieces)  # the rows before a bad file go on
        raise
    if held.pieces:
        yield Pool.of(held.pieces)
