"""Sorts any number of rows in bounded memory."""

import threading
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack

import polars as pl

from pykitchen.rows.merging import merged
from pykitchen.rows.order import directions, key_frame, sort_order
from pykitchen.rows.spool import Spool, memory_budget
from pykitchen.values.batch import Batch

_PIECES_PER_RUN = 32
_MOST_RUNS_AT_ONCE = 32
_SPILLED_PIECE_BYTES = 1 << 22
_BUDGETS_WITH_SPARE = 4
_spare = threading.Lock()
"""Held by the one sort at a time that may outgrow its budget, in the hope of not spilling at all."""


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
            self._limit = _BUDGETS_WITH_SPARE * self._budget
            self._may_borrow = False
        if self._held_bytes > self._limit:
            self._runs.append(self._spill(self._sorted_pieces(_PIECES_PER_RUN)))
            self._limit = self._budget
            self._may_borrow = False
            self._loan.close()

    def __iter__(self) -> Iterator[Batch]:
        """All the rows in order, once."""
        runs = [run.drain() for run in (self._ordered, *self._runs) if len(run)]
        if self._held:
            runs.append(self._sorted_pieces(_PIECES_PER_RUN if runs else _PIECES_PER_RUN // 4))
        while len(runs) > _MOST_RUNS_AT_ONCE:
            runs = self._fewer(runs)
        return runs[0] if len(runs) == 1 else merged(runs, self._keys)

    def _follows(self, batch: Batch) -> bool:
        keys = key_frame(batch, self._keys)
        down = directions(batch, self._keys)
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
        pieces = max(1, per_budget * self._held_bytes // max(self._budget, 1 << 20))
        size = len(rows) // pieces + 1
        self._held = []
        self._held_bytes = 0
        order = sort_order(key_frame(rows, self._keys), directions(rows, self._keys)).rechunk()
        rows = Batch(rows.fields, rows.frame.rechunk())  # only now, when it can have the memory that sorting took
        return (rows.take(order.slice(start, size)) for start in range(0, max(len(rows), 1), size))

    def _spill(self, batches: Iterable[Batch]) -> Spool:
        run = self._resources.enter_context(Spool(0, self._folder))
        for batch in batches:
            rows_per_piece = len(batch) * _SPILLED_PIECE_BYTES // max(batch.bytes, 1) + 1
            for piece in batch.pieces(rows_per_piece):
                run.append(piece)
        return run
