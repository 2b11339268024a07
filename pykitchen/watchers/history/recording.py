"""Writes a run to the history while it goes on. A fault in here ends the recording, never the run."""

import os
import threading
from collections import deque
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from pykitchen.core import redaction, threads
from pykitchen.core.errors import describe
from pykitchen.core.log import Level
from pykitchen.engine.events import Events
from pykitchen.model.library import Library
from pykitchen.watchers.history import runs, store
from pykitchen.watchers.history.flow_tree import FlowTree
from pykitchen.watchers.history.flows import FlowWriter
from pykitchen.watchers.history.hiding import Hiding
from pykitchen.watchers.history.launches import Launch
from pykitchen.watchers.history.logs import LogWriter
from pykitchen.watchers.history.presence import Presence
from pykitchen.watchers.history.runs import State, Subject

TICK_SECONDS = 0.25
"""How often the log is written, and a request to stop is looked for."""
TICKS_TO_A_COUNT = 4
ERROR_LENGTH = 4000


class _Record:
    """A run's row and folder."""

    def __init__(self, subject: Subject, library: Library, launch: Launch | None, queued: int | None) -> None:
        self.hiding = Hiding(library)
        self.owner = Presence()
        self._subject = subject
        self._launch = launch
        self._shown = self.hiding.subject(subject)
        self._knowledge = self.hiding.knowledge()
        self._secrets = self.hiding.secrets()
        try:
            self.number = runs.begin(self._shown, self.owner, queued)
        except BaseException:
            self.owner.close()
            raise
        self.log = LogWriter(self.number)
        self.flows = FlowWriter(self.number)

    def write_launch(self) -> None:
        if self._launch:
            self._launch.write(self.number, self.hiding)

    def hide_new_secrets(self) -> None:
        if (knowledge := self.hiding.knowledge()) == self._knowledge:
            return
        self._knowledge = knowledge
        if (shown := self.hiding.subject(self._subject)) != self._shown:
            runs.correct(self.number, shown)
            self._shown = shown
        self.write_launch()
        earlier = self._secrets
        self._secrets = self.hiding.secrets()
        if new := self._secrets - earlier:
            self.log.revise(lambda text: redaction.without_values(text, new))


class Recording:
    """Give its `sink` to the log, `begin`, `watch` once the run is sure to start, and `end`."""

    def __init__(self, on_stop: Callable[[], object], number: int | None = None) -> None:
        """`number` is that of a queued run. `on_stop` is called from another thread."""
        self.number = number
        self.fault = ""
        """The first one."""
        self.tree = FlowTree()
        self._on_stop = on_stop
        self._is_wanted = number is not None or store.enabled()
        self._record: _Record | None = None
        self._events: Events | None = None
        self._has_run = False
        self._is_stopping = False
        self._unwritten: deque[str] = deque()
        self._errors = ""
        self._over = threading.Event()
        self._writing = threading.Lock()

    def sink(self, lines: str, level: Level) -> None:
        if self._is_wanted:
            self._unwritten.append(lines)
            if level == Level.Error and len(self._errors) < ERROR_LENGTH:
                self._errors += lines

    def begin(self, subject: Subject, library: Library | None = None, launch: Launch | None = None) -> None:
        """The files in the `library` tell which parameters are secrets. A second call does nothing."""
        self._has_run = subject.engine != "pykitchen"
        if self._record or not self._is_wanted:
            return
        with self._guarded():
            self._record = _Record(subject, library or Library(), launch, self.number)
            self.number = self._record.number
            threads.start(self._tick, self._record)
            self._record.write_launch()
        self._is_wanted = self._record is not None

    def watch(self, events: Events, always: bool = False) -> None:
        """If `always`, the `tree` is made even without a history."""
        self._has_run = True
        if self._is_wanted or always:
            self._events = events
            events.subscribe(self.tree, FlowTree.reads)

    def end(self, exit_code: int, stopped: bool = False, error: str = "") -> None:
        self._is_wanted = False
        self._over.set()
        record = self._record
        self._record = None
        if not record:
            return
        with self._guarded():
            self._write_log(record)
        with self._guarded():
            record.flows.add(self.tree.changes())
        with self._guarded():
            flows = self.tree.totals()
            rows = flows[0].rows if flows else None
            error = record.hiding.text(error or self._errors)[:ERROR_LENGTH]
            runs.end(record.number, self._state(exit_code, stopped), exit_code, error, rows)
        record.owner.close()

    def _state(self, exit_code: int, stopped: bool) -> State:
        if exit_code == 0:
            return State.SUCCEEDED
        if stopped or self._is_stopping:
            return State.STOPPED
        return State.FAILED if self._has_run else State.REFUSED

    def _tick(self, record: _Record) -> None:
        ticks = 0
        while not self._over.wait(TICK_SECONDS):
            with self._guarded():
                if not self._is_stopping and runs.is_asked_to_stop(record.number):
                    self._is_stopping = True
                    threads.start(self._on_stop)
            with self._guarded():
                self._write_log(record)
            if ticks % TICKS_TO_A_COUNT == 0:
                self._count(record)
            ticks += 1

    def _write_log(self, record: _Record) -> None:
        lines = [self._unwritten.popleft() for _ in range(len(self._unwritten))]
        record.hide_new_secrets()
        if lines:
            record.log.add(record.hiding.text("".join(lines)))

    def _count(self, record: _Record) -> None:
        with self._guarded():
            if self._events and not self._over.is_set():
                self._events.sample()
                record.flows.add(self.tree.changes())
            os.utime(store.folder_of(record.number))  # tells how long a run has lasted that is cut off

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        with self._writing:
            try:
                yield
            except Exception as error:
                self.fault = self.fault or describe(error)
