"""Work that a step does ahead, in other threads, while it is busy with the present batch."""

from collections.abc import Callable, Generator, Iterator
from concurrent.futures import Future
from functools import cached_property, partial
from typing import Generic, TypeVar

from pykitchen.core import threads
from pykitchen.engine.copy import Copy
from pykitchen.values.batch import Batch

WORTH_A_THREAD = 1000
"""Rows. Shorter batches are better left to gather."""
BYTES_WORTH_A_THREAD = 1 << 20

T = TypeVar("T")


def read_ahead(items: Iterator[T]) -> Generator[T, None, None]:
    """The items, none of which is None. From the third on, each is made while the one before it is used."""
    for _ in range(2):
        if (item := next(items, None)) is None:
            return
        yield item
    following = partial(next, items, None)
    with threads.Pool(1) as worker:
        begun = worker.submit(following)
        while (item := begun.result()) is not None:
            begun = worker.submit(following)
            yield item


class Ahead(Generic[T]):
    """Stands for `work`, which must change nothing: it may run in another thread, and for rows that are never used."""

    def __init__(self, copy: Copy, work: Callable[[Batch], T], width: int = 1) -> None:
        """width: for how many batches it may run at once."""
        self._copy = copy
        self._work = work
        self._width = width
        self._begun: dict[int, tuple[Batch, Future[T]]] = {}
        """By the identity of the batch."""

    @cached_property
    def _workers(self) -> threads.Pool:
        return self._copy.resources.enter_context(threads.Pool(self._width))

    def __call__(self, batch: Batch) -> T:
        begun = self._begun.pop(id(batch), None)
        if begun:
            try:
                self._begin_after(batch, self._width - 1)
                result = begun[1].result()
            finally:  # a future that stayed in this frame would form a cycle with its error, and hold the rows
                del begun
        else:
            result = self._work(batch)
        self._begin_after(batch, self._width)
        return result

    def _begin_after(self, batch: Batch, count: int) -> None:
        if len(batch) >= WORTH_A_THREAD or batch.bytes >= BYTES_WORTH_A_THREAD:
            self._begun = {
                id(later): self._begun.get(id(later)) or (later, self._workers.submit(self._work, later))
                for later in self._copy.upcoming(count)
                if later.fields == batch.fields
            }
