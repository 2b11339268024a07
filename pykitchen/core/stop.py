"""The request to stop, passed from a run to its jobs, transformations, steps and statements."""

import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from contextvars import copy_context
from functools import partial

from pykitchen.core.errors import Stopped


class Stop:
    def __init__(self) -> None:
        self._event = threading.Event()
        self._callbacks: dict[object, Callable[[], object]] = {}

    @property
    def is_set(self) -> bool:
        return self._event.is_set()

    def set(self) -> None:
        if not self.is_set:
            self._event.set()
            for callback in self._callbacks.copy().values():
                with suppress(Exception):  # what it would interrupt may just have ended
                    callback()

    def check(self) -> None:
        if self.is_set:
            raise Stopped

    def sleep(self, seconds: float) -> None:
        self._event.wait(min(max(seconds, 0), threading.TIMEOUT_MAX))
        self.check()

    @contextmanager
    def calling(self, interrupt: Callable[[], object]) -> Iterator[None]:
        """Call `interrupt`, from another thread, if the request comes inside the block or came before it."""
        key = object()
        self._callbacks[key] = partial(copy_context().run, interrupt)  # whoever stops may be of no run
        try:
            if self.is_set:
                interrupt()
            yield
        finally:
            del self._callbacks[key]
