"""Sorting and matching streams of any size in bounded memory. Rows are ordered by the `order_key` of key columns."""

import bisect
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from typing import Any

import polars as pl

from pykitchen.engine.spool import Spool, memory_budget
from pykitchen.values.batch import Batch
from pykitchen.values.keys import order_key

_PIECES_PER_RUN = 32
_MOST_RUNS_AT_ONCE = 48


def key_frame(batch: Batch, keys: Sequence[int]) -> pl.DataFrame:
    """The order keys of the columns at these positions, named `k0`, `k1` and so on."""
    columns = {f"k{n}": order_key(batch[position]) for n, position in enumerate(keys)}
    return pl.DataFrame(columns) if columns else pl.DataFrame({"k0": pl.repeat(0, len(batch), eager=True)})


def sort_order(keys: pl.DataFrame, descending: Sequence[bool]) -> pl.Series:
    """The stable order of rows. Nulls come first, and last when descending."""
    down = list(descending) or [False]
    return keys.select(pl.arg_sort_by(keys.columns, descending=down, nulls_last=down, maintain_order=True)).to_series()


def sorted_batch(batch: Batch, keys: Sequence[int]) -> Batch:
    order = sort_order(key_frame(batch, keys), [batch.fields[key].descending for key in keys])
    return batch if order.is_sorted() else batch.take(order)


class Sorter:
    """A stable sort by the columns at `keys`, each in the direction and with the case rule of its field."""

    def __init__(self, keys: Sequence[int], resources: ExitStack) -> None:
        self._keys = keys
        self._resources = resources
        self._budget = memory_budget()
        self._held: list[Batch] = []
        self._held_bytes = 0
        self._runs: list[Spool] = []

    def add(self, batch: Batch) -> None:
        for key in self._keys:
            batch[key].settled()  # a bad lazy value fails here, where its row is still known
        self._held.append(batch)
        self._held_bytes += batch.bytes
        if self._held_bytes > self._budget:
            self._runs.append(self._spill(self._sorted_pieces()))

    def __iter__(self) -> Iterator[Batch]:
        """All the rows in order, once."""
        runs = [run.drain() for run in self._runs] + ([self._sorted_pieces()] if self._held else [])
        while len(runs) > _MOST_RUNS_AT_ONCE:
            groups = (runs[start : start + _MOST_RUNS_AT_ONCE] for start in range(0, len(runs), _MOST_RUNS_AT_ONCE))
            runs = [self._spill(merged(group, self._keys)).drain() for group in groups]
        return runs[0] if len(runs) == 1 else merged(runs, self._keys)

    def _sorted_pieces(self) -> Iterator[Batch]:
        rows = Batch.concat(self._held)
        pieces = max(1, _PIECES_PER_RUN * self._held_bytes // max(self._budget, 1 << 20))
        self._held, self._held_bytes = [], 0
        return sorted_batch(rows, self._keys).pieces(len(rows) // pieces + 1) if len(rows) else iter([rows])

    def _spill(self, batches: Iterable[Batch]) -> Spool:
        run = self._resources.enter_context(Spool(0))
        for batch in batches:
            run.append(batch)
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
    """A window on a sorted stream."""

    def __init__(self, batches: Iterable[Batch], keys: Sequence[int]) -> None:
        self._batches, self._positions = iter(batches), keys
        self.rows = next(self._batches)
        self._keys = key_frame(self.rows, keys)
        self._wanted = max(len(self.rows), 1)
        self._descending = [self.rows.fields[key].descending for key in keys] or [False]
        self.ended = False

    def fill(self, more: bool = False) -> None:
        """Widen the window to its usual size or, with `more`, to twice its present one."""
        wanted = 2 * len(self.rows) if more else self._wanted
        added = [self.rows]
        while not self.ended and sum(map(len, added)) < wanted:
            batch = next(self._batches, None)
            self.ended = batch is None
            added += [] if batch is None else [batch]
        if len(added) > 1:
            self.rows = Batch.concat(added)
            self._keys = pl.concat([self._keys, key_frame(Batch.concat(added[1:]), self._positions)])

    def key(self, row: int) -> tuple[Any, ...]:
        """A row's key, in a form that Python orders as Polars does."""
        ranked = (
            (0, 0) if value is None else (1, value) if value == value else (2, 0) for value in self._keys.row(row)
        )
        return tuple(_Reversed(rank) if down else rank for rank, down in zip(ranked, self._descending, strict=True))

    def take_until(self, bound: tuple[Any, ...] | None, inclusive: bool = False) -> Batch:
        """Remove the rows before `bound`; without one, the whole window."""
        search = bisect.bisect_right if inclusive else bisect.bisect_left
        count = len(self.rows) if bound is None else search(range(len(self.rows)), bound, key=self.key)
        taken, self.rows, self._keys = self.rows.slice(0, count), self.rows.slice(count), self._keys.slice(count)
        return taken


def _bound(cursors: Sequence[Cursor]) -> tuple[tuple[Any, ...] | None, int]:
    """Fill the windows. Gives the least key up to which all are complete, and the first cursor that ends there."""
    for cursor in cursors:
        cursor.fill()
    return min(((c.key(-1), n) for n, c in enumerate(cursors) if not c.ended), default=(None, 0))


def merged(streams: Sequence[Iterable[Batch]], keys: Sequence[int]) -> Iterator[Batch]:
    """Sorted streams of one layout, each of at least one batch, as one. Of equal keys, earlier streams come first."""
    cursors = [Cursor(stream, keys) for stream in streams]
    while cursors:
        bound, first = _bound(cursors)
        yield sorted_batch(Batch.concat([c.take_until(bound, n <= first) for n, c in enumerate(cursors)]), keys)
        if bound is None:
            return


def aligned(cursors: Sequence[Cursor]) -> Iterator[list[Batch]]:
    """Cut sorted streams at the same keys: each list holds all the rows of each stream for one range of keys."""
    while True:
        bound, first = _bound(cursors)
        parts = [cursor.take_until(bound) for cursor in cursors]
        if bound is None:
            yield parts
            return
        if any(map(len, parts)):
            yield parts
        else:
            cursors[first].fill(more=True)
