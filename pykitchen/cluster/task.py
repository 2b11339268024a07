"""A task, as the client sees it: hands out its work once, and serves its requests until it ends."""

# mypy: allow-untyped-calls

import os
import time
import uuid
from collections.abc import Callable
from contextlib import ExitStack, closing
from dataclasses import replace
from pathlib import Path
from typing import Any, TypeVar, cast

from distributed import Client

from pykitchen.cluster import worker
from pykitchen.cluster.address import require_tls
from pykitchen.cluster.mail import Inbox, Outbox
from pykitchen.cluster.parcel import Ask, Parcel, Services
from pykitchen.core.errors import KettleError, LoadError, Stopped, describe
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.version import VERSION
from pykitchen.engine.events import Event, FileBegan, FileEnded, Logged
from pykitchen.engine.execution import Execution

WAIT_SECONDS = 60
"""For the scheduler to answer, and for a cluster without workers to get one."""
QUIET_SECONDS = 1
"""After this long without a message, Dask is asked whether the task is still alive."""

T = TypeVar("T")
Work = Callable[[Execution[Any], Ask], T]
"""What a worker is to do with its copy of the execution."""


class Task:
    def __init__(self, client: Client, tls: bool, execution: Execution[Any], log: Log, stop: Stop) -> None:
        self._client = client
        self._tls = tls
        self._execution = execution
        self._log = log
        self._stop = stop
        self._worker = ""
        """The one that has been given the work."""
        self._had_workers = time.monotonic()
        self._open: list[str] = []
        """The runs that have begun on the worker, and not ended."""

    def run(self, work: Work[T], services: Services) -> T:
        own: Services = {
            "claim": lambda *_: (Parcel.of(self._execution), work),
            "called": lambda kind, reference: replace(self._execution.run.library.called(kind, reference)),
            "nearest": _nearest,
            "lacking": _lacking,
            "tick": tuple,
        }
        try:
            with ExitStack() as resources:
                return cast(T, self._serve({**own, **services}, resources))
        except OSError as error:
            raise self._lost(f"The scheduler was lost: {describe(error)}") from None
        finally:
            while self._open:
                self._pass_on(FileEnded(self._open[-1], ok=False, errors=1))

    def _serve(self, services: Services, resources: ExitStack) -> object:
        inbox = resources.enter_context(closing(Inbox(self._client)))
        key = f"pykitchen-{uuid.uuid4().hex}"
        future = self._client.submit(worker.perform, key, inbox.name, key=key)
        resources.callback(future.release)
        while True:
            message = inbox.take(QUIET_SECONDS)
            if not self._worker:
                self._stop.check()
            if message is None:
                self._check_alive(future)
                continue
            events, service, *arguments = message
            for event in events:
                self._pass_on(event)
            if service == "end":
                outcome, changes = arguments
                changes.apply(self._execution)
                return outcome
            if service == "claim":
                outbox = resources.enter_context(closing(self._admit(*arguments)))
            outbox.send(self._stop.is_set, _answer(services[service], arguments))

    def _pass_on(self, event: Event) -> None:
        match event:
            case Logged():
                self._log.repeat(event.lines, event.level)
            case FileBegan():
                self._open.append(event.run)
            case FileEnded():
                self._open.remove(event.run)
        self._execution.run.events.send(event)

    def _admit(self, address: str, inbox: str, version: str) -> Outbox:
        """A second claim comes from Dask running a lost task again."""
        if self._worker:
            raise self._lost(f"The worker {self._worker} was lost")
        require_tls(address, "worker", self._tls)
        if version != VERSION:
            raise KettleError(f"The worker {address} has pykitchen {version}. Install {VERSION} there.")
        self._worker = address
        self._log.detailed(f"Running on the worker {address}")
        return Outbox(self._client, inbox)

    def _check_alive(self, future: Any) -> None:
        if future.status == "error":
            raise self._lost(f"The cluster could not run the task: {describe(future.exception())}")
        if future.cancelled():
            raise self._lost("The scheduler has cancelled the task")
        workers = self._client.nthreads()
        if self._worker and self._worker not in workers:
            raise self._lost(f"The worker {self._worker} was lost")
        if workers:
            self._had_workers = time.monotonic()
        elif time.monotonic() - self._had_workers > WAIT_SECONDS:
            raise KettleError(f"The cluster has had no worker for {WAIT_SECONDS} seconds")

    def _lost(self, cause: str) -> KettleError:
        return KettleError(
            f"{cause}. Its work may be partly committed, so it is not run again." if self._worker else cause
        )


def _answer(service: Callable[..., object], arguments: list[Any]) -> object:
    """An error is raised on the worker."""
    try:
        return service(*arguments)
    except Stopped as stopped:
        return stopped
    except (KettleError, OSError) as error:
        return (LoadError if isinstance(error, LoadError) else KettleError)(describe(error))


def _lacking(paths: list[Path]) -> list[Path]:
    """A network file system may take a moment to show a new file. Listing the folder refreshes it."""
    for pause in (0, 1, 4):
        time.sleep(pause)
        paths = [path for path in paths if not os.path.exists(path) and path not in path.parent.glob("*")]
        if not paths:
            break
    return paths


def _nearest(path: Path) -> Path | None:
    """The file, or else the closest folder above it that exists."""
    return next(filter(os.path.exists, (path, *path.parents)), None)
