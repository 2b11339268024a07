"""One run on a Carte server: it is posted, started, watched and, if need be, stopped."""

import time
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from typing import NamedTuple

from pykitchen.api import KettleError, Result, threads
from pykitchen.core.errors import Stopped
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.formats.carte.documents import unpacked_log
from pykitchen.model import xml
from pykitchen.model.definitions import Definition, Job
from pykitchen.net.carte import Carte, Server, Unreachable
from pykitchen.toolkit.remote import results

FIRST_POLL_SECONDS = 0.02
SLOWEST_POLL_SECONDS = 1.0
PATIENCE_SECONDS = 10
"""How long a server may be out of reach while a run is watched."""
STOPPING_SECONDS = 5


class Outcome(NamedTuple):
    result: Result
    log: str
    trouble: str
    """What the server says of it, if it has not ended by itself."""


class RemoteRun:
    def __init__(self, server: Server, definition: Definition, stop: Stop, log: Log) -> None:
        self._server = server
        self._stop = stop
        self._log = log
        self._carte = Carte(server, stop)
        self._is_job = isinstance(definition, Job)
        self._kind = "Job" if self._is_job else "Trans"
        self._naming = {"name": definition.name}
        """The id is added once there is one."""

    @contextmanager
    def connected(self) -> Iterator[None]:
        """A stop inside the block is passed on."""
        try:
            with self._carte:
                yield
        except Stopped:
            if "id" in self._naming:
                self._pass_stop_on()
            raise

    def post(self, document: bytes) -> None:
        answer = self._call(f"register{self._kind}", {}, document, "text/xml; charset=UTF-8")
        self._naming["id"] = answer.get("id")

    def post_archive(self, archive: bytes, top: str) -> None:
        answer = self._call("registerPackage", {"type": self._kind.lower(), "load": top}, archive, "binary/zip")
        self._naming["id"] = answer.get("id")

    def start(self) -> None:
        for service in ["startJob"] if self._is_job else ["prepareExec", "startExec"]:
            self._call(service, self._naming)
        self._log.detailed(f"It runs on {self._server.address} with the id {self._naming['id']}")

    def wait(self, with_rows: bool) -> Outcome:
        """Only a transformation gives rows and files back."""
        pause = FIRST_POLL_SECONDS
        status = self._status({"from": "0"})
        while not self._has_ended(status):
            self._stop.sleep(pause)
            pause = min(1.5 * pause, SLOWEST_POLL_SECONDS)
            status = self._status({"from": status.get("last_log_line_nr") or "0"})
        status = self._status({"from": "0", "sendResult": "Y" if with_rows else "N"})
        result = results.read(status.first("result"))
        trouble = status.get("error_desc")
        if status.flag("result/is_stopped"):
            trouble = trouble or "It was stopped there."
            result = result.failed(max(result.errors, 1))
        if not self._is_job:
            result = result.but(ok=not result.errors)
            self._call("cleanupTrans", self._naming)
        return Outcome(result, unpacked_log(status.get("logging_string")), trouble)

    def _has_ended(self, status: xml.Node) -> bool:
        return status.get("status_desc").startswith(("Finished", "Stopped")) and bool(status.all("result"))

    def _status(self, arguments: Mapping[str, str]) -> xml.Node:
        deadline = time.monotonic() + PATIENCE_SECONDS
        while True:
            try:
                return self._call(f"{self._kind.lower()}Status", {**self._naming, **arguments})
            except Unreachable as error:
                if time.monotonic() > deadline:
                    raise KettleError(f"{error}\nThe run {self._naming['id']} may still be going on there.") from None
                self._stop.sleep(SLOWEST_POLL_SECONDS)

    def _pass_stop_on(self) -> None:
        patience = Stop()
        timer = threads.later(STOPPING_SECONDS, patience.set)
        try:
            with Carte(self._server, patience) as carte:
                carte.call(f"stop{self._kind}", self._naming)
        except (KettleError, Stopped):
            self._log.error(f"{self._server.address} could not be told to stop the run {self._naming['id']}")
        finally:
            timer.cancel()

    def _call(self, service: str, arguments: Mapping[str, str], body: bytes = b"", body_type: str = "") -> xml.Node:
        address = self._server.address
        answer = xml.parse(self._carte.call(service, arguments, body, body_type), f"The answer of {address}")
        if answer.tag == "webresult" and answer.get("result").upper() != "OK":
            raise KettleError(f"{address} has answered {service} with an error: {answer.get('message')}")
        if answer.tag not in ("webresult", "jobstatus", "transstatus"):
            raise KettleError(f"{address} is no Carte server: it has answered {service} with <{answer.tag}>")
        return answer
