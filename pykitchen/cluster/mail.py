"""Messages between the client and a running task, over Dask's queues."""

# mypy: allow-untyped-calls

import pickle
import queue
from contextlib import suppress
from typing import Any

from distributed import Client, Queue

from pykitchen.core import threads


class Outbox:
    """Leads to the inbox of this name."""

    def __init__(self, client: Client, name: str) -> None:
        self._queue = Queue(name, client)

    def send(self, *message: object) -> None:
        self._queue.put(pickle.dumps(message))

    def close(self) -> None:
        self._queue.close()


class Inbox:
    """A thread does the waiting, since the scheduler logs each `get` that times out as an error."""

    def __init__(self, client: Client) -> None:
        self._queue = Queue(client=client)
        self.name: str = self._queue.name
        self._arrived = queue.SimpleQueue[bytes]()
        self._listener = threads.start(self._listen)

    def take(self, seconds: float) -> tuple[Any, ...] | None:
        """The next message, if one comes in time."""
        try:
            message: tuple[Any, ...] = pickle.loads(self._arrived.get(timeout=seconds))
        except queue.Empty:
            if not self._listener.is_alive():
                raise ConnectionError("the connection was closed") from None
            return None
        return message

    def close(self) -> None:
        if self._listener.is_alive():
            with suppress(OSError):
                self._queue.put(b"")
                self._listener.join()
        self._queue.close()

    def _listen(self) -> None:
        with suppress(Exception):  # `take` reports it
            while message := self._queue.get():
                self._arrived.put(message)
