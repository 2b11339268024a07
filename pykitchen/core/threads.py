"""The one way to start a thread. Its work belongs to the run, and to the step or entry, that asked for it."""

import contextvars
import itertools
import os
import queue
import threading
from collections import deque
from collections.abc import Callable, Generator, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from functools import partial
from typing import ParamSpec, TypeVar

from pykitchen.core import machine

P = ParamSpec("P")
R = TypeVar("R")
T = TypeVar("T")

IDLE_SECONDS = 1.0
MOST_AT_ONCE = 4
"""Of one step's items. More would only wait for the GIL, and hold memory."""

_idle: list["queue.SimpleQueue[Task]"] = []
"""The inbox of each thread that waits for work."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


def carried(work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Callable[[], T]:
    """The call, for another thread to make as if it were this one."""
    return partial(contextvars.copy_context().run, partial(work, *arguments, **named))


def start(work: Callable[P, object], /, *arguments: P.args, **named: P.kwargs) -> threading.Thread:
    """Begins `work` in a daemon thread."""
    thread = threading.Thread(target=carried(work, *arguments, **named), daemon=True)
    thread.start()
    return thread


def later(seconds: float, work: Callable[P, object], /, *arguments: P.args, **named: P.kwargs) -> threading.Timer:
    """Begins `work` in a daemon thread after a while, unless it is cancelled."""
    timer = threading.Timer(seconds, carried(work, *arguments, **named))
    timer.daemon = True
    timer.start()
    return timer


class Pool(ThreadPoolExecutor):
    def submit(self, work: Callable[P, T], /, *arguments: P.args, **named: P.kwargs) -> Future[T]:
        return super().submit(carried(work, *arguments, **named))


def width() -> int:
    """On how many of its items one step may work at once."""
    return min(machine.cores(), MOST_AT_ONCE)


def side_by_side(work: Callable[[T], R], items: Iterable[T]) -> Generator[R, None, None]:
    """`map`, which from the third item on keeps several cores busy. Errors are raised in their turn.

    `work` must change nothing, since it may be done for items that are never used.
    """
    items = iter(items)
    at_once = width()
    yield from map(work, itertools.islice(items, 2 if at_once > 1 else None))
    begun: deque[Future[R]] = deque()
    with Pool(at_once) as pool:
        for future in _submitted(pool, work, items):
            begun.append(future)
            while len(begun) == at_once or (begun and begun[0].done()):
                yield begun.popleft().result()
        while begun:
            yield begun.popleft().result()


def _submitted(pool: Pool, work: Callable[[T], R], items: Iterator[T]) -> Iterator[Future[R]]:
    try:
        for item in items:
            yield pool.submit(work, item)
    except Exception as error:
        failed: Future[R] = Future()
        failed.set_exception(error)
        yield failed


class Task:
    """Begins `work` at once, in a daemon thread of its own. Raises `RuntimeError` if the system allows no more.

    The thread is used again. In a loop over small transformations, new ones would take a fifth of the time.
    """

    def __init__(self, work: Callable[[], object], name: str) -> None:
        self._work = carried(work)
        self._name = name
        self._running = threading.Lock()
        self._running.acquire()
        try:
            inbox = _idle.pop()
        except IndexError:
            inbox = queue.SimpleQueue()
            threading.Thread(target=_serve, args=[inbox], daemon=True).start()
        inbox.put(self)

    def wait(self) -> None:
        with self._running:
            pass

    def _run(self, inbox: "queue.SimpleQueue[Task]") -> None:
        threading.current_thread().name = self._name
        try:
            self._work()
            _idle.append(inbox)
        finally:
            self._running.release()


def _serve(inbox: "queue.SimpleQueue[Task]") -> None:
    while True:
        try:
            inbox.get(timeout=IDLE_SECONDS)._run(inbox)
        except queue.Empty:
            try:
                _idle.remove(inbox)
            except ValueError:  # it has just been chosen
                continue
            return
