"""A task, on its worker. It starts empty and asks the client for its work, which is handed out once."""

import os
import threading
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any, cast

from distributed import get_client, get_worker

from pykitchen import storage
from pykitchen.cluster.mail import Inbox, Outbox
from pykitchen.cluster.parcel import Parcel
from pykitchen.core import threads
from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.core.version import VERSION
from pykitchen.engine.events import Event, Events, FileBegan, FileEnded, Logged
from pykitchen.model.library import D, Library, SubFile
from pykitchen.storage import LocalFile
from pykitchen.storage.file import Status

TICK_SECONDS = 0.25
"""How often a task hands in its events, and so learns whether it is to stop."""
MOST_EVENTS = 2000
"""Held between two ticks."""
TASK = "Internal.Cluster.Task"
_SHARE = "Data files must be on storage that the client and all workers have under the same name."


def perform(key: str, client_inbox: str) -> None:
    client = get_client()
    with (
        Environment.of_process().entered(),
        closing(Inbox(client)) as inbox,
        closing(Outbox(client, client_inbox)) as outbox,
    ):
        try:
            Task(key, inbox, outbox).perform()
        except Stopped:
            raise KettleError("The worker lost touch with the client") from None


class Task:
    def __init__(self, key: str, inbox: Inbox, outbox: Outbox) -> None:
        self._key = key
        self._inbox = inbox
        self._outbox = outbox
        self._worker = get_worker()
        self._stop = Stop()
        self._events = Events()
        self._unsent: list[Event] = []
        self._asking = threading.Lock()
        self._abandoned = False
        self._located: dict[LocalFile, Status | None] = {}
        """The local files that it has named, as they were at first."""

    def perform(self) -> None:
        parcel, work = self.ask("claim", self._worker.address, self._inbox.name, VERSION)
        parcel.frames[0].variables[TASK] = self._key
        self._events.subscribe(self._keep, {FileBegan, FileEnded, Logged, *parcel.wanted})
        with parcel.environment().entered(), self._ticking():
            storage.checks().append(self.require_shared)
            execution = parcel.unpack(_ClientLibrary(self, parcel), self._events, self._stop)
            outcome = work(execution, self.ask)
            self._require_written_shared()
        if self._abandoned:
            raise Stopped
        self._outbox.send(self._unsent, "end", outcome, parcel.changes(execution))

    def ask(self, service: str, *arguments: object) -> Any:
        """The events go along. Raises `Stopped` once the client has gone."""
        with self._asking:
            events = self._unsent[:]
            del self._unsent[: len(events)]
            reply = None if self._abandoned else self._exchange(events, service, *arguments)
            self._abandoned = reply is None
        stopping, answer = reply or (True, Stopped())
        if stopping:
            self._stop.set()
        if isinstance(answer, BaseException):
            raise answer
        return answer

    def require_shared(self, file: LocalFile) -> None:
        """Otherwise a folder that only the client has would pass for an empty one, or be made anew."""
        if file not in self._located:
            self._located[file] = _status(file)
        if not os.path.exists(file.path):
            seen = self.ask("nearest", file.path)
            if seen and not os.path.exists(seen):
                raise KettleError(f"The worker {self._worker.address} cannot see {seen}. {_SHARE}")

    def _require_written_shared(self) -> None:
        """A folder that each machine has for itself, such as /tmp, shows only in what the client then lacks."""
        written = [file.path for file, before in self._located.items() if _status(file) not in (None, before)]
        for path in self.ask("lacking", written) if written else ():
            if path.is_file():
                raise KettleError(f"{path} was written on the worker {self._worker.address} alone. {_SHARE}")

    def _exchange(self, *message: object) -> tuple[Any, ...] | None:
        with suppress(OSError):
            self._outbox.send(*message)
            while self._is_wanted():
                if reply := self._inbox.take(TICK_SECONDS):
                    return reply
        return None

    def _is_wanted(self) -> bool:
        """Dask cancels the tasks of a client that has gone, but cannot interrupt them."""
        known = self._worker.state.tasks.get(self._key)
        return known is not None and known.state == "executing"

    def _keep(self, event: Event) -> None:
        self._unsent.append(event)
        if len(self._unsent) >= MOST_EVENTS:
            with suppress(Stopped):
                self.ask("tick")

    @contextmanager
    def _ticking(self) -> Iterator[None]:
        def tick() -> None:
            with suppress(Stopped):
                while True:
                    over.sleep(TICK_SECONDS)
                    self._events.sample()
                    self.ask("tick")

        over = Stop()
        ticker = threads.start(tick)
        try:
            yield
        finally:
            over.set()
            ticker.join()


class _ClientLibrary(Library):
    """Jobs and transformations are found and read by the client."""

    def __init__(self, task: Task, parcel: Parcel) -> None:
        super().__init__(parcel.run.library.repository)
        self._task = task

    def called(self, kind: type[D], reference: SubFile) -> D:
        return cast(D, self._task.ask("called", kind, reference))


def _status(file: LocalFile) -> Status | None:
    with suppress(OSError):
        return file.status()
    return None
