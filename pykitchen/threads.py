"""Threads that are used again. In a loop over small transformations, new ones would take a fifth of the time."""

import contextvars
import os
import queue
import threading
from collections.abc import Callable

IDLE_SECONDS = 1.0

_idle: list["queue.SimpleQueue[Task]"] = []
"""The inbox of each thread that waits for work."""
if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_idle.clear)


class Task:
    """Begins `work` at once, in a daemon thread of its own. Raises `RuntimeError` if the system allows no more."""

    def __init__(self, work: Callable[[], object], name: str) -> None:
        self._work, self._name = work, name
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
            contextvars.Context().run(self._work)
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
