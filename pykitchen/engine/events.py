"""What a run tells those who watch it. Events hold only plain values, so they can be sent to another process.

Each run of a job or transformation has an id, which is its caller's id, a slash, and a part of its own.
"""

import itertools
import os
import threading
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

from pykitchen.core.log import Level, Log, Sink
from pykitchen.engine.result import Counts
from pykitchen.model.layout import Layout


class FileBegan(NamedTuple):
    """A job or transformation, however it is called."""

    run: str
    kind: str
    name: str
    file: str
    through: str
    """The step or entry that calls it, if any does."""
    layout: Layout


class FileEnded(NamedTuple):
    """Only a sample that another thread was taking may come behind it."""

    run: str
    ok: bool
    errors: int


class EntryBegan(NamedTuple):
    run: str
    name: str
    drawing: str


class EntryRecalled(NamedTuple):
    """A resumed job passes over it, so it neither begins nor ends."""

    run: str
    name: str
    drawing: str


class EntryEnded(NamedTuple):
    run: str
    name: str
    drawing: str
    """Tells apart the places at which one entry is drawn."""
    seconds: float
    ok: bool
    errors: int
    counts: Counts
    result_rows: int
    result_files: int
    log_text: str


class StepState(NamedTuple):
    """One copy of a step at one moment."""

    name: str
    copy: int
    state: Literal["running", "done", "failed"]
    counts: Counts
    seconds: float
    waited: float
    """The part of `seconds` that it spent waiting for other steps."""
    rows_before: int
    """Held in the hops that lead to it."""
    rows_behind: int
    copied: int = 0
    """The part of `counts.written` that is the same rows again, for further hops."""
    is_cut_short: bool = False
    """It has ended before its rows did, on a stop or a failure."""

    @property
    def subject(self) -> str:
        """Its name in the log."""
        return f"{self.name}.{self.copy}"

    @property
    def rows(self) -> int:
        return max(self.counts.read, self.sent)

    @property
    def sent(self) -> int:
        return self.counts.written - self.copied


class StepsCounted(NamedTuple):
    """A running transformation's answer to `Events.sample`."""

    run: str
    steps: list[StepState]
    counts: Counts
    """Those of its result."""


class StepsEnded(NamedTuple):
    """A transformation's final counts."""

    run: str
    steps: list[StepState]
    counts: Counts


class Logged(NamedTuple):
    run: str
    """The innermost one; empty for a line from outside any file."""
    level: Level
    lines: str


Event = FileBegan | FileEnded | EntryBegan | EntryRecalled | EntryEnded | StepsCounted | StepsEnded | Logged
Kind = type[Event]
Reader = Callable[[Event], None]
"""Called in the thread that sends the event, so several calls may overlap. It must be quick, and must not raise."""


def is_within(run: str, outer: str) -> bool:
    """Whether it is that run, or one that is called from it at any depth."""
    return run == outer or run.startswith(f"{outer}/")


class Events:
    """The stream of one command line or API call. Senders ask `wants` before they make an event."""

    def __init__(self) -> None:
        self._readers: dict[Kind, tuple[Reader, ...]] = {}
        self._subscribing = threading.Lock()
        self._origin = os.urandom(5).hex()
        """Keeps the ids of different processes apart."""
        self._numbers = itertools.count(1)
        self.counters: dict[str, Callable[[], StepsCounted]] = {}
        """For each transformation that is running in this process."""

    def subscribe(self, reader: Reader, kinds: Iterable[Kind]) -> None:
        with self._subscribing:
            for kind in kinds:
                self._readers[kind] = (*self._readers.get(kind, ()), reader)

    def unsubscribe(self, reader: Reader) -> None:
        with self._subscribing:
            for kind, readers in self._readers.items():
                self._readers[kind] = tuple(each for each in readers if each != reader)

    def wants(self, kind: Kind) -> bool:
        return bool(self._readers.get(kind))

    def wanted(self) -> list[Kind]:
        return [kind for kind, readers in self._readers.copy().items() if readers]

    def send(self, event: Event) -> None:
        for reader in self._readers.get(type(event), ()):
            reader(event)

    def sample(self, run: str | None = None) -> None:
        """Have this running transformation, or all, send its counts. So no step pays for them while rows move."""
        if self.wants(StepsCounted):
            for each, counter in self.counters.copy().items():
                if run in (None, each):
                    self.send(counter())

    def new_id(self, caller: str | None) -> str:
        own = f"{self._origin}-{next(self._numbers)}"
        return f"{caller}/{own}" if caller else own

    def relaying(self, log: Log, subject: str, run: str) -> Log:
        """A log about this subject, whose lines are also events of this run."""
        relay: Sink = partial(self._logged, run)
        return Log(subject, log.level, log.sinks, relay)

    def _logged(self, run: str, lines: str, level: Level) -> None:
        if self.wants(Logged):
            self.send(Logged(run, level, lines))
