"""How many bytes of rows travel together. A count of rows bounds nothing, since one value may be a whole file."""

import sys
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import chain, islice, pairwise
from operator import length_hint
from typing import Any, TypeVar

import polars as pl

BATCH_BYTES = 16 << 20
"""What a step hands on is cut at about this size."""
FIELD_BYTES = 64 << 10
"""Each field adds this, since a column has a fixed cost that its rows must pay for."""
GATHERED_BYTES = 4 << 20
"""A source that gathers Python's values stops here, since converting them takes several copies."""
ROWS_AT_ONCE = 100
"""So many are fetched before their size is looked at."""
_FIRST_ROWS = 4

R = TypeVar("R", bound=Sequence[Any])


def lengths(values: pl.Series) -> pl.Series:
    """The bytes of each text or binary value; 0 for a null."""
    return values.cast(pl.Binary).bin.size().fill_null(0).cast(pl.Int64)


def spans(sizes: pl.Series, most: int) -> Iterator[range]:
    """Runs of rows, at least one. Each ends with the row that takes it to about `most`."""
    before = sizes.cum_sum() - sizes
    starts = (before // most).is_first_distinct().arg_true().to_list() or [0]
    for start, end in pairwise([*starts, len(sizes)]):
        yield range(start, end)


def fitting(count: int, size: int) -> int:
    """How many rows to ask for next, after `count` of them have brought `size` bytes."""
    return count * BATCH_BYTES // max(size, 1) + 1


def weight(rows: Iterable[Iterable[Any]]) -> int:
    """The length of all the texts and bytes among these cells."""
    return sum(map(length_hint, chain.from_iterable(rows)))


def gathered(
    fetch: Callable[[int], Sequence[R]], most_rows: int, limit: int = 0, at_once: int = ROWS_AT_ONCE
) -> Iterator[list[R]]:
    """The rows that `fetch` gives until it gives none, in at least one list.

    It is asked for few at first, and then for as many as the size of the last ones allows, up to `at_once`.
    """
    left = limit if limit > 0 else sys.maxsize
    held: list[R] = []
    size = 0
    likely = _FIRST_ROWS
    has_given = False
    while left and (rows := fetch(min(likely, at_once, most_rows - len(held), left))):
        held += rows
        left -= len(rows)
        added = weight(rows)
        size += added
        likely = len(rows) * GATHERED_BYTES // (added + 1) + 1
        if len(held) >= most_rows or size >= GATHERED_BYTES:
            yield held
            held = []
            size = 0
            has_given = True
    if held or not has_given:
        yield held


def gathered_from(rows: Iterator[R], most_rows: int, limit: int = 0) -> Iterator[list[R]]:
    return gathered(lambda count: list(islice(rows, count)), most_rows, limit)
