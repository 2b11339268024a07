"""Sorting and matching streams of any size in bounded memory. Rows are ordered by the `order_key` of key columns."""

import bisect
import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import polars as pl

from pykitchen.rows.matching import named_keys
from pykitchen.rows.spool import Spool, memory_budget
from pykitchen.values.batch import Batch
from pykitchen.values.exact import over
from pykitchen.values.keys import order_key

LEAST_WINDOW = 1024
"""Rows. Matching costs much the same for so many as for one."""

_PIECES_PER_RUN = 32
_MOST_RUNS_AT_ONCE = 32
_BUDGETS_WITH_SPARE = 4
_spare = threading.Lock()
"""Held by the one sort at a time that may outgrow its budget, in the hope of not spilling at all."""

Key = tuple[Any, ...]
"""A row's key, in a form that Python orders as Polars does."""


def key_frame(batch: Batch, keys: Sequence[int]) -> pl.DataFrame:
    """The order keys of the columns at these positions, named `k0`, `k1` and so on."""
    return named_keys((order_key(batch[position]) for position in keys), len(batch))


def sort_order(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Series:
    """The stable order of rows. Nulls come first, and last when descending."""
    down = list(descending) or [False]
    if keys.width > 1 and len(keys) > LEAST_WINDOW and (packed := _packed(keys, down)) is not None:
        numbers = pl.concat(piece.select(packed) for piece in keys.with_row_index().iter_slices(1 << 16))
        return over(numbers.to_series().sort(), lambda number: (number % len(keys)).cast(pl.UInt32))
    return keys.select(pl.arg_sort_by(keys.columns, descending=down, nulls_last=down, maintain_order=True)).to_series()


def _packed(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Expr | None:
    """Whole-number keys and the row's position as the digits of one number, which sorts five times as fast."""
    if not all(dtype.is_integer() for dtype in keys.dtypes):
        return None
    packed, room = pl.lit(0, pl.Int128), 2**127 // len(keys)
    for name, down, least, most in zip(keys.columns, descending, keys.min().row(0), keys.max().row(0), strict=True):
        if least is not None:
            base = most - least + 2
            if not (room := room // base):
                return None
            digit = (pl.col(name).cast(pl.Int128) - pl.lit(least, pl.Int128) + 1).fill_null(0)
            packed = packed * pl.lit(base, pl.Int128) + (pl.lit(base - 1, pl.Int128) - digit if down else digit)
    return packed * len(keys) + pl.col("index")


def sorted_batch(batch: Batch, keys: Sequence[int]) -> Batch:
    order = sort_order(key_frame(batch, keys), _directions(batch, keys))
    if order.is_sorted():
        return batch
    return Batch(batch.fields, batch.frame.rechunk()).take(order)  # one chunk gathers far faster


def _directions(batch: Batch, keys: Sequence[int]) -> list[bool]:
    return [batch.fields[key].descending for key in keys] or [False]


class Sorter:
    """A stable sort by the columns at `keys`, each in the direction and with the case rule of its field.

    Rows that come in order are only held, not sorted.
    """

    def __init__(self, keys: Sequence[int], resources: ExitStack, folder: str = "", may_borrow: bool = False) -> None:
        self._folder = folder
        self._keys = keys
        self._resources = resources
        self._budget = memory_budget()
        self._may_borrow = may_borrow
        self._loan = resources.enter_context(ExitStack())
        self._limit = self._budget
        self._ordered = resources.enter_context(Spool(self._budget, folder))
        """The rows up to the first batch that was out of order."""
        self._last_key: pl.DataFrame | None = None
        self.came_in_order = True
        self._held: list[Batch] = []
        self._held_bytes = 0
        self._runs: list[Spool] = []

    def add(self, batch: Batch) -> None:
        for key in self._keys:
            batch[key].settled()  # a bad lazy value fails here, where its row is still known
        self.came_in_order = self.came_in_order and self._follows(batch)
        if self.came_in_order:
            self._ordered.append(batch)
            return
        self._held.append(batch)
        self._held_bytes += batch.bytes
        if self._held_bytes > self._limit and self._may_borrow and _spare.acquire(blocking=False):
            self._loan.callback(_spare.release)
            self._limit, self._may_borrow = _BUDGETS_WITH_SPARE * self._budget, False
        if self._held_bytes > self._limit:
            self._runs.append(self._spill(self._sorted_pieces(_PIECES_PER_RUN)))
            self._limit, self._may_borrow = self._budget, False
            self._loan.close()

    def __iter__(self) -> Iterator[Batch]:
        """All the rows in order, once."""
        runs = [run.drain() for run in (self._ordered, *self._runs) if len(run)]
        runs += [self._sorted_pieces(_PIECES_PER_RUN if runs else _PIECES_PER_RUN // 4)] if self._held else []
        while len(runs) > _MOST_RUNS_AT_ONCE:
            runs = self._fewer(runs)
        return runs[0] if len(runs) == 1 else merged(runs, self._keys)

    def _follows(self, batch: Batch) -> bool:
        keys, down = key_frame(batch, self._keys), _directions(batch, self._keys)
        if self._last_key is not None:
            keys = self._last_key.vstack(keys)
        self._last_key = keys.tail(1)
        return sort_order(keys, down).is_sorted()

    def _fewer(self, runs: list[Iterator[Batch]]) -> list[Iterator[Batch]]:
        """Merge neighbours, but no more of them than it takes to get down to one last merge."""
        done: list[Iterator[Batch]] = []
        while len(runs) > 1 and (excess := len(done) + len(runs) - _MOST_RUNS_AT_ONCE) > 0:
            count = min(excess + 1, _MOST_RUNS_AT_ONCE)
            done.append(self._spill(merged(runs[:count], self._keys)).drain())
            runs = runs[count:]
        return done + runs

    def _sorted_pieces(self, per_budget: int) -> Iterator[Batch]:
        """The held rows. Each piece is gathered when it is wanted, so there is never a sorted copy of them all."""
        rows = Batch.concat(self._held)
        size = len(rows) // max(1, per_budget * self._held_bytes // max(self._budget, 1 << 20)) + 1
        self._held, self._held_bytes = [], 0
        order = sort_order(key_frame(rows, self._keys), _directions(rows, self._keys)).rechunk()
        rows = Batch(rows.fields, rows.frame.rechunk())  # only now, when it can have the memory that sorting took
        return (rows.take(order.slice(start, size)) for start in range(0, max(len(rows), 1), size))

    def _spill(self, batches: Iterable[Batch]) -> Spool:
        run = self._resources.enter_context(Spool(0, self._folder))
        for batch in batches:
            for piece in batch.pieces(len(batch) * (1 << 22) // max(batch.bytes, 1) + 1):
                run.append(piece)
        return run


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
        self._batches, self._positions = iter(batches), keys
        self.rows = next(self._batches)
        self._keys = key_frame(self.rows, keys)
        in_a_megabyte = (len(self.rows) << 20) // max(self.rows.bytes, 1)
        self._wanted = max(len(self.rows), min(LEAST_WINDOW, in_a_megabyte), 1)
        self._descending = _directions(self.rows, keys)
        self.ended = False

    def fill(self, more: bool = False) -> None:
        """Widen the window to its usual size or, with `more`, to twice its present one."""
        wanted = 2 * len(self.rows) if more else self._wanted
        added, count = [], len(self.rows)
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
        ranked = (
            (0, 0) if value is None else (1, value) if value == value else (2, 0) for value in self._keys.row(row)
        )
        return tuple(_Reversed(rank) if down else rank for rank, down in zip(ranked, self._descending, strict=True))

    def count_until(self, bound: Key | None, inclusive: bool = False) -> int:
        """The number of rows before `bound`; without one, of the whole window."""
        search = bisect.bisect_right if inclusive else bisect.bisect_left
        return len(self.rows) if bound is None else search(range(len(self.rows)), bound, key=self.key)

    def take(self, count: int) -> Batch:
        taken, self.rows, self._keys = self.rows.slice(0, count), self.rows.slice(count), self._keys.slice(count)
        return taken


def _bound(cursors: Sequence[Cursor]) -> tuple[Key | None, int]:
    """Fill the windows. Gives the least key up to which all are complete, and the first cursor that ends there."""
    for cursor in cursors:
        cursor.fill()
    return min(((c.key(-1), n) for n, c in enumerate(cursors) if not c.ended), default=(None, 0))


def merged(streams: Sequence[Iterable[Batch]], keys: Sequence[int]) -> Iterator[Batch]:
    """Sorted streams of one layout, each of at least one batch, as one. Of equal keys, earlier streams come first."""
    cursors = [Cursor(stream, keys) for stream in streams]
    while cursors:
        bound, first = _bound(cursors)
        yield sorted_batch(
            Batch.concat([c.take(c.count_until(bound, n <= first)) for n, c in enumerate(cursors)]), keys
        )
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
        if bound is None or any(map(len, parts)):
            yield parts
            if bound is None:
                return
            continue
        counts = [cursor.count_until(bound, inclusive=True) for cursor in cursors]
        unfinished = [c for c, count in zip(cursors, counts, strict=True) if count == len(c.rows) and not c.ended]
        if not as_product:
            most = min(len(cursor.rows) for cursor in unfinished)
            yield [cursor.take(min(count, most)) for cursor, count in zip(cursors, counts, strict=True)]
        elif len(unfinished) == 1 and counts[first] > 1 and max(counts[:first], default=0) <= 1:
            parts = [cursor.rows.slice(0, count) for cursor, count in zip(cursors, counts, strict=True)]
            parts[first] = cursors[first].take(counts[first] - 1)  # the one left over keeps the others matched
            yield parts
        else:
            unfinished[-1].fill(more=True)
