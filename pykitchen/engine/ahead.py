"""Work that a step does ahead, in a second thread, while it is busy with the present batch."""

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

    def __init__(self, copy: Copy, work: Callable[[Batch], T]) -> None:
        self._copy = copy
        self._work = work
        self._begun: tuple[Batch, Future[T]] | None = None

    @cached_property
    def _worker(self) -> threads.Pool:
        return self._copy.resources.enter_context(threads.Pool(1))

    def __call__(self, batch: Batch) -> T:
        if self._begun and self._begun[0] is batch:
            try:
                result = self._begun[1].result()
            finally:  # a future that stayed in this frame would form a cycle with its error, and hold the rows
                self._begun = None
        else:
            result = self._work(batch)
        is_large = len(batch) >= WORTH_A_THREAD or batch.bytes >= BYTES_WORTH_A_THREAD
        upcoming = self._copy.upcoming() if is_large else None
        if upcoming and upcoming.fields == batch.fields and not (self._begun and self._begun[0] is upcoming):
            self._begun = upcoming, self._worker.submit(self._work, upcoming)
        return result
