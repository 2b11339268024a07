"""Merges and matches sorted streams of any size, a window at a time."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import polars as pl

from pykitchen.rows.matching import run_starts
from pykitchen.rows.order import directions, key_frame, sort_order, sorted_batch
from pykitchen.values.batch import Batch

LEAST_WINDOW = 1024
"""Rows. Matching costs much the same for so many as for one."""

Key = tuple[Any, ...]
"""A row's key, in a form that Python orders as Polars does."""


class _Reversed:
    __slots__ = ("value",)

    def __init__(self, value: Any) -> None:
        self.value = value

    def __eq__(self, other: object) -> bool:
        return isinstance(other, _Reversed) and self.value == other.value

    def __lt__(self, other: "_Reversed") -> bool:
        return bool(other.value < self.value)


class Cursor:
    """A window on a sorted stream of at least one batch."""

    def __init__(self, batches: Iterable[Batch], keys: Sequence[int]) -> None:
        self._batches = iter(batches)
        self._positions = keys
        self.rows = next(self._batches)
        self._keys = key_frame(self.rows, keys)
        in_a_megabyte = (len(self.rows) << 20) // max(self.rows.bytes, 1)
        self._wanted = max(len(self.rows), min(LEAST_WINDOW, in_a_megabyte), 1)
        self._descending = directions(self.rows, keys)
        self.ended = False

    def fill(self, more: bool = False) -> None:
        """Widen the window to its usual size or, with `more`, to twice its present one."""
        wanted = 2 * len(self.rows) if more else self._wanted
        added = []
        count = len(self.rows)
        while not self.ended and count < wanted:
            batch = next(self._batches, None)
            self.ended = batch is None
            if batch is not None:
                added.append(batch)
                count += len(batch)
        if added:
            more_rows = Batch.concat(added)
            if len(added) > 1:
                more_rows = Batch(more_rows.fields, more_rows.frame.rechunk())
            self.rows = Batch(self.rows.fields, self.rows.frame.vstack(more_rows.frame))
            self._keys = self._keys.vstack(key_frame(more_rows, self._positions))

    def key(self, row: int) -> Key:
        ranks = map(_rank, self._keys.row(row))
        return tuple(_Reversed(rank) if down else rank for rank, down in zip(ranks, self._descending, strict=True))

    def count_until(self, bound: Key | None, inclusive: bool = False) -> int:
        """The number of rows before `bound`; without one, of the whole window."""
        search = bisect.bisect_right if inclusive else bisect.bisect_left
        return len(self.rows) if bound is None else search(range(len(self.rows)), bound, key=self.key)

    def take(self, count: int) -> Batch:
        taken = self.rows.slice(0, count)
        self.rows = self.rows.slice(count)
        self._keys = self._keys.slice(count)
        return taken


def _rank(value: Any) -> tuple[int, Any]:
    """Null comes before all values, and NaN behind them."""
    if value is None:
        return 0, 0
    if value != value:
        return 2, 0
    return 1, value


def _bound(cursors: Sequence[Cursor]) -> tuple[Key | None, int]:
    """Fill the windows. Gives the least key up to which all are complete, and the first cursor that ends there."""
    for cursor in cursors:
        cursor.fill()
    last_keys = [(cursor.key(-1), number) for number, cursor in enumerate(cursors) if not cursor.ended]
    return min(last_keys, default=(None, 0))


def merged(streams: Sequence[Iterable[Batch]], keys: Sequence[int]) -> Iterator[Batch]:
    """Sorted streams of one layout, each of at least one batch, as one. Of equal keys, earlier streams come first."""
    cursors = [Cursor(stream, keys) for stream in streams]
    while cursors:
        bound, first = _bound(cursors)
        parts = []
        for number, cursor in enumerate(cursors):
            parts.append(cursor.take(cursor.count_until(bound, inclusive=number <= first)))
        yield sorted_batch(Batch.concat(parts), keys)
        if bound is None:
            return


def aligned(cursors: Sequence[Cursor], as_product: bool = False) -> Iterator[list[Batch]]:
    """Cut sorted streams at the same keys: each list holds the rows of each stream for one range of keys.

    A key with more rows than a window holds is spread over several lists. The rows of each stream then pair off in
    turn or, `as_product`, each list holds some of one stream's and all of the others'.
    """
    while True:
        bound, first = _bound(cursors)
        parts = [cursor.take(cursor.count_until(bound)) for cursor in cursors]
        if bound is None:
            yield parts
            return
        if any(map(len, parts)):
            yield parts
            continue
        # Some window holds nothing but the key `bound`, and more rows of it may follow.
        counts = [cursor.count_until(bound, inclusive=True) for cursor in cursors]
        unfinished = [
            cursor
            for cursor, count in zip(cursors, counts, strict=True)
            if count == len(cursor.rows) and not cursor.ended
        ]
        if not as_product:
            most = min(len(cursor.rows) for cursor in unfinished)
            yield [cursor.take(min(count, most)) for cursor, count in zip(cursors, counts, strict=True)]
        elif len(unfinished) == 1 and counts[first] > 1 and max(counts[:first], default=0) <= 1:
            parts = [cursor.rows.slice(0, count) for cursor, count in zip(cursors, counts, strict=True)]
            parts[first] = cursors[first].take(counts[first] - 1)  # the one left over keeps the others matched
            yield parts
        else:
            unfinished[-1].fill(more=True)


def paired_off(old: Batch, new: Batch, keys: Sequence[int]) -> tuple[pl.Series, pl.Series]:
    """The positions of matching rows, the new behind the old, in key order. Equal keys pair off in turn.

    A row without a match is paired with itself.
    """
    numbered = pl.concat(_with_turns(key_frame(batch, keys)) for batch in (old, new))
    order = sort_order(numbered, [*directions(old, keys), False])
    starts = run_starts(numbered[order])
    return order.filter(starts), order.filter(starts.shift(-1, fill_value=True))


def _with_turns(keys: pl.DataFrame) -> pl.DataFrame:
    """Numbers the rows within each run of equal keys."""
    row = pl.int_range(pl.len(), dtype=pl.UInt32)
    run_start = pl.when(run_starts(keys)).then(row).forward_fill()
    return keys.with_columns(turn=row - run_start)
