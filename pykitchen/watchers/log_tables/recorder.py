"""Keeps the log tables of one job or transformation: what the two have in common."""

import getpass
import socket
import threading
import uuid
from collections import deque
from collections.abc import Callable, Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from typing import Any, ClassVar

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.db.locks import taking_turns
from pykitchen.engine.events import Event, Logged, is_within
from pykitchen.engine.execution import Execution, now
from pykitchen.engine.result import Result
from pykitchen.model.log_tables import Kind, LogTable, log_tables, number
from pykitchen.watchers.log_tables.store import Record, Store, connected

MOST_CHANNELS = 10_000
"""Of a long loop, only the latest reach the channel table."""


class Recorder:
    """One for each run that has log tables, and for each below one, whose channels those may list."""

    kind: ClassVar[Kind]
    """The table with one row for each run."""
    reads: ClassVar[tuple[type[Event], ...]]

    def __init__(self, execution: Execution[Any], above: "Recorder | None") -> None:
        self.execution = execution
        self.tables = log_tables(execution.definition, execution.variables)
        self.channel = uuid.uuid4()
        self.replay_date = execution.started
        self.dependency_date = execution.started
        self._above = above
        self._channels: deque[Record] = deque(maxlen=MOST_CHANNELS)
        self._listeners: list[Recorder] = self._above._listeners if self._above else []
        """Those that list this run's channels."""
        own = self.tables.get(Kind.CHANNEL)
        if own and own.place not in [each.tables[Kind.CHANNEL].place for each in self._listeners]:
            self._listeners = [*self._listeners, self]
        kept = int(number(system.setting("KETTLE_MAX_LOG_SIZE_IN_LINES"), 5000))
        self._lines: deque[str] = deque(maxlen=kept if kept > 0 else None)
        self._has_begun = False
        self._ending = Stop()
        self._timers: list[threading.Thread] = []  # noqa: TID251
        self._failure: KettleError | None = None

    # What jobs and transformations define

    def _note(self, event: Event) -> None:
        """One of the kinds that it `reads`, from its own run."""
        raise NotImplementedError

    def _find_range(self, store: Store) -> None:
        raise NotImplementedError

    def _progress(self) -> Record:
        """The counters of a run that has no result yet."""
        return {}

    def _outcome(self, result: Result) -> tuple[str, Record]:
        """The status and the counters."""
        raise NotImplementedError

    def _details(self) -> dict[Kind, Sequence[Record]]:
        """The rows for the other tables, at the end."""
        raise NotImplementedError

    def _parts(self) -> Iterator[tuple[str, Record]]:
        """The channels of the steps or entries, each with its subject in the log."""
        raise NotImplementedError

    # The course of a run

    def begin(self) -> None:
        events = self.execution.run.events
        events.subscribe(self._read, self.reads)
        if any("LOG_FIELD" in table.enabled for table in self.tables.values()):
            events.subscribe(self._read, [Logged])
        if table := self.tables.get(self.kind):
            with self._store(table) as store:
                try:
                    self._start(store)
                except KettleError as error:
                    raise KettleError(f"Unable to start logging to the table [{table.name}]: {error}") from None
            if table.interval > 0 and _key(table):
                self.every(table.interval, lambda: self._update(table, "running", self._progress(), self._ending))
        self._has_begun = True

    def end(self, result: Result) -> None:
        execution = self.execution
        self._ending.set()
        for timer in self._timers:
            timer.join()
        execution.run.events.unsubscribe(self._read)
        if not self._has_begun:
            return
        for listener in self._listeners:
            listener._channels.extend(self._own_channels())
        details = self._details()
        if self in self._listeners:
            details[Kind.CHANNEL] = [{**each, "ROOT_CHANNEL_ID": str(self.channel)} for each in self._channels]
        with ExitStack() as writes:  # so that one table's failure keeps no other from being written
            current = log_tables(execution.definition, execution.variables) if self.tables else {}
            for kind in details.keys() & self.tables.keys():
                writes.callback(self.append, current.get(kind, self.tables[kind]), details[kind], expire=True)
            if table := self.tables.get(self.kind):
                self._update(table, *self._outcome(result))
        if self._failure:
            raise self._failure

    def every(self, seconds: float, action: Callable[[], object]) -> None:
        """Repeat something until the run ends. Its failure stops the run."""

        def repeat() -> None:
            try:
                while True:
                    self._ending.sleep(seconds)
                    action()
            except Stopped:
                pass
            except KettleError as error:
                if not self._ending.is_set:
                    self._failure = error
                    self.execution.stop.set()

        self._timers.append(threads.start(repeat))

    def append(self, table: LogTable, records: Sequence[Record], expire: bool = False) -> None:
        with self._store(table) as store:
            with store.writing():
                store.insert([{**self._identity(), "LOG_DATE": now(), **record} for record in records])
            if expire:
                store.expire(self.execution.definition.name)

    def channel_of(self, subject: str) -> str:
        """That of a step copy or an entry. What it calls knows it by its subject in the log."""
        return str(uuid.uuid5(self.channel, subject))

    def log_text(self, table: LogTable, status: str, subject: str | None = None) -> str:
        lines = [line for line in self._lines.copy() if subject is None or line.startswith(f" - {subject} - ", 19)]
        return "".join(lines[-max(table.most_lines, 0) :]) + f"\n{status.upper()}\n"

    def _read(self, event: Event) -> None:
        if isinstance(event, Logged):
            if is_within(event.run, self.execution.id):
                self._lines.extend(event.lines.splitlines(keepends=True))
        elif event.run == self.execution.id:
            self._note(event)

    @contextmanager
    def _store(self, table: LogTable, stop: Stop | None = None) -> Iterator[Store]:
        with connected(self.execution, table.connection, stop) as session:
            yield Store(table, session, self.execution.log)

    def _start(self, store: Store) -> None:
        field = store.table.field("ID_BATCH", "ID_JOB")
        sql = store.sql
        self._find_range(store)
        with ExitStack() as lock:
            if field:
                lock.enter_context(taking_turns(store.session, sql))
                self.execution.increment.batch_id = store.next_id(field)
            with store.writing():
                store.insert([self._record(store.table, "start", self._progress())])

    def _update(self, table: LogTable, status: str, counters: Record, stop: Stop | None = None) -> None:
        ends_range = status == "end" and self.execution.increment.is_used
        with self._store(table, stop) as store:
            with store.writing("The next run would load this range of dates again." if ends_range else ""):
                record = self._record(table, status, counters)
                if key := _key(table):
                    store.update(record, key)
                else:
                    store.insert([record])
            if status == "end" or (status == "stop" and self.kind == Kind.TRANS):
                store.expire(self.execution.definition.name)

    def _identity(self) -> Record:
        return {
            **dict.fromkeys(("ID_BATCH", "ID_JOB"), self.execution.increment.batch_id),
            **dict.fromkeys(("TRANSNAME", "JOBNAME"), self.execution.definition.name),
            "CHANNEL_ID": str(self.channel),
        }

    def _record(self, table: LogTable, status: str, counters: Record) -> Record:
        return {
            **self._identity(),
            **counters,
            "STATUS": status,
            "STARTDATE": self.execution.increment.start,
            "ENDDATE": self.execution.increment.end,
            "LOGDATE": now(),
            "DEPDATE": self.dependency_date,
            "REPLAYDATE": self.replay_date,
            "LOG_FIELD": self.log_text(table, status),
            "EXECUTING_SERVER": system.setting("KETTLE_SYSTEM_HOSTNAME") or socket.gethostname(),
            "EXECUTING_USER": _user(),
            "CLIENT": "KITCHEN" if list(self.execution.lineage())[-1].definition.kind == "job" else "PAN",
        }

    def _own_channels(self) -> list[Record]:
        definition = self.execution.definition
        own = str(self.channel)
        whole = {
            "CHANNEL_ID": own,
            "LOGGING_OBJECT_TYPE": self.kind.name,
            "OBJECT_NAME": definition.name,
            "REPOSITORY_DIRECTORY": definition.repository_folder or definition.header.get("directory") or "/",
            "FILENAME": definition.file.url,
            "PARENT_CHANNEL_ID": self._above.channel_of(self.execution.call.log.subject) if self._above else None,
        }
        parts = [
            {**part, "CHANNEL_ID": self.channel_of(name), "PARENT_CHANNEL_ID": own} for name, part in self._parts()
        ]
        return [*parts, whole]


def _key(table: LogTable) -> str | None:
    """What finds the run's row again. Without one, its start and its end get a row each."""
    return table.field("ID_BATCH", "ID_JOB", "CHANNEL_ID")


def _user() -> str | None:
    with suppress(KeyError, OSError, ImportError):  # a container's user may have no name
        return getpass.getuser()
    return None
