"""What the server and the process of a run tell each other."""

from enum import StrEnum
from pathlib import Path
from typing import NamedTuple

import msgspec

from pykitchen.formats.carte.orders import Order
from pykitchen.watchers.history import store
from pykitchen.watchers.history.runs import Subject

Steps = list[dict[str, object]]
"""For each copy, the texts of its `<stepstatus>`."""


class Status(StrEnum):
    WAITING = "Waiting"
    RUNNING = "Running"
    PAUSED = "Paused"
    FINISHED = "Finished"
    FAILED = "Finished (with errors)"
    STOPPED = "Stopped"
    ABORTED = "Stopped (with errors)"


class Wishes(NamedTuple):
    """Sent whole, whenever one changes."""

    holds: bool = False
    """Its steps start, but no row flows yet."""
    pauses: bool = False
    ends_sources: bool = False
    stops: bool = False
    cuts_off: bool = False
    """The server is shutting down."""


class Task(NamedTuple):
    """The first message to a process."""

    order: Order
    subject: Subject
    """As the history is to show it."""
    number: int
    """In the history."""
    wishes: Wishes
    answers_a_request: bool
    """Someone waits for its servlet output."""


class Counted(NamedTuple):
    steps: Steps


class Prepared(NamedTuple):
    steps: Steps


class Output(NamedTuple):
    content: bytes


class Ended(NamedTuple):
    """The history has all of the run by now."""

    status: Status
    trouble: str = ""


class Ending(msgspec.Struct):
    """What only Carte's protocol tells of a run. Its process puts it beside the log, so it needs no server for that."""

    status: Status
    result: dict[str, object]
    steps: Steps = []
    trouble: str = ""

    @classmethod
    def without_result(cls, status: Status, trouble: str = "") -> "Ending":
        """Of a run whose process could not tell."""
        errors = 1 if status in (Status.FAILED, Status.ABORTED) else 0
        result: dict[str, object] = {
            "nr_errors": errors,
            "result": status == Status.FINISHED,
            "exit_status": 0,
            "is_stopped": status in (Status.STOPPED, Status.ABORTED),
        }
        return cls(status, result, trouble=trouble)

    @classmethod
    def of_run(cls, number: int) -> "Ending | None":
        try:
            return msgspec.json.decode(_ending_file(number).read_bytes(), type=cls)
        except (FileNotFoundError, msgspec.DecodeError):
            return None

    def keep(self, number: int) -> None:
        store.replace(_ending_file(number), msgspec.json.encode(self))


CUT_OFF = "The run was cut off, because the server was stopped or its machine went down."


def contents_file(number: int) -> Path:
    """The files and rows of a transformation's result, if it has any."""
    return store.folder_of(number) / "carte-result.xml"


def _ending_file(number: int) -> Path:
    return store.folder_of(number) / "carte.json"
