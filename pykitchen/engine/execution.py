"""What running jobs and running transformations have in common."""

import sys
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from time import time_ns
from typing import Generic, Literal, Protocol, TypeVar
from weakref import WeakSet

from pykitchen.core import system
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.core.version import VERSION
from pykitchen.db.ledger import Ledger
from pykitchen.engine.events import Events, FileBegan, FileEnded
from pykitchen.engine.namespaces import Namespace, at_top
from pykitchen.engine.result import Result
from pykitchen.engine.trail import Trail
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.model.layout import layout_of
from pykitchen.model.library import Library

MAX_DEPTH = 100
"""Of jobs and transformations inside one another."""
MAX_OPEN_RECURSIONS = 300
"""Of files that run inside themselves. Where one does so twice side by side, they multiply long before that depth."""
EARLIEST = -2_208_992_400_000
"""Where a date range starts if nothing has been loaded yet: 1900-01-01 in Central European Time."""

D = TypeVar("D", bound=Definition, covariant=True)
Arguments = tuple[str | None, ...]

_OUTSIDE_ANY_FILE = {
    "Internal.Kettle.Version": system.KETTLE_VERSION,
    "Internal.Kettle.Build.Version": f"pykitchen {VERSION}",
    "Internal.Kettle.Build.Date": "",
    "Internal.Job.Name": "Parent Job Name",
    "Internal.Job.Filename.Name": "Parent Job Filename",
    "Internal.Job.Filename.Directory": "Parent Job File Directory",
    "Internal.Job.Repository.Directory": "Parent Job Repository Directory",
    "Internal.Step.Name": "step-name",
    "Internal.Step.CopyNr": "0",
    "Internal.Slave.Transformation.Number": "0",
    "Internal.Cluster.Size": "1",
}


def now() -> int:
    return time_ns() // 1_000_000


class Hook:
    """Steers a run, from the thread that runs it. A `KettleError` fails that run. What only watches reads `events`."""

    def began(self, execution: "Execution[Definition]") -> None:
        """Before a job or transformation does anything. It may set the batch id and the date range."""

    def prepared(self, execution: "Execution[Definition]") -> None:
        """A transformation's steps have started, and no row has flowed yet."""

    def ended(self, execution: "Execution[Definition]", result: Result) -> None:
        """Also if `began` has failed."""

    def recalled(self, job: "Execution[Job]", entry: Part, previous: Result) -> Result | None:
        """Asked before each entry. A result stands in for running it."""
        return None

    def entry_ended(self, job: "Execution[Job]", entry: Part, result: Result) -> None:
        """After each entry that really ran."""

    def sent_away(self, execution: "Execution[Definition]") -> None:
        """In place of `began` and `ended`, for one that is about to run in another process."""

    def for_worker(self) -> "Hook | None":
        """What takes its place in another process, if anything does."""
        return None


class Cluster(Protocol):
    """Other processes that can take over independent work."""

    def takes(self, job: Job, entry: str) -> bool:
        """Whether the file that this entry calls is for a worker, even without a slave server."""

    def rounds_at_once(self, entry: str) -> int:
        """How many of the entry's rounds may overlap."""

    def execute(self, execution: "Execution[Definition]") -> Result:
        """Run it on a worker. Raises `KettleError` if the worker is lost."""

    def place(self, transformation: "Execution[Transformation]") -> None:
        """Put stand-ins in the place of the planned copies that are to run on workers."""


@dataclass
class Run:
    """One command line or API call: what Kettle keeps in its JVM."""

    library: Library = field(default_factory=Library)
    safe_mode: bool = False
    batch_rows: int = field(default_factory=lambda: int(system.setting("PYKITCHEN_BATCH_ROWS", "50000")))
    variables: Variables = field(default_factory=lambda: Variables(_OUTSIDE_ANY_FILE | system.properties()))
    events: Events = field(default_factory=Events)
    hooks: list[Hook] = field(default_factory=list)
    recursions: WeakSet["Execution[Definition]"] = field(default_factory=WeakSet)
    """The files that are running inside themselves."""
    keeps_log_tables: bool = True
    gathers_metrics: bool = False
    resumes: bool = False
    """It carries on with a job that has failed."""
    cluster: Cluster | None = None
    passed_batch_id: int | None = None
    """That of a job on another machine, which has sent the top file to this server."""


@dataclass(frozen=True)
class Call:
    """How a job or transformation is started."""

    run: Run
    log: Log
    stop: Stop
    parameters: Mapping[str, str] = field(default_factory=dict)
    """Those that the user gave, if nothing calls it."""
    arguments: Arguments = ()
    previous: Result = field(default_factory=Result)
    parent: "Execution[Definition] | None" = None
    namespace: Namespace | None = None
    """What its caller has prepared."""
    id: str = ""
    """The one that it has been given in another process."""
    through: str = ""
    """The step or entry of the `parent` that calls it."""


@dataclass
class Increment:
    """A run's batch id, and the range of dates that it is to load. A log table sets them."""

    batch_id: int
    start: int | None
    end: int
    is_used: bool = False
    """A step has asked for the range, so the next run depends on this one's record."""

    def edge(self, name: Literal["start", "end"]) -> int | None:
        self.is_used = True
        return self.start if name == "start" else self.end


class Execution(Generic[D]):
    def __init__(self, definition: D, call: Call) -> None:
        self.definition = definition
        self.call = call
        self.run = call.run
        self.id: str = call.id or call.run.events.new_id(call.parent.id if call.parent else None)
        self.log = call.run.events.relaying(call.log, definition.name, self.id)
        self.namespace = call.namespace or at_top(definition, call.run.variables, call.parameters)
        self.variables = self.namespace.variables
        self.stop = Stop()
        self.started = now()
        self.increment = Increment(-1 if definition.kind == "job" else 0, EARLIEST, self.started)
        self.ledgers: dict[str, Ledger] = {}
        """By step or entry. A hook puts one here to learn what its sessions have kept."""
        self._limit_recursion()

    @cached_property
    def trail(self) -> Trail:
        """A transformation's stays empty."""
        return Trail(self.definition.name)

    def execute(self) -> Result:
        """Run to the end. Failures are logged and counted in the result, not raised."""
        with self.call.stop.calling(self.stop.set):
            try:
                self.begin()
                result = self._execute()
            except KettleError as error:
                self.log.error(str(error))
                result = self.call.previous.failed()
        return self.end(result)

    def begin(self) -> None:
        """For a caller that takes the phases one by one. Even if it raises, `end` must follow."""
        definition = self.definition
        events = self.run.events
        if events.wants(FileBegan):
            file = str(definition.file)
            events.send(
                FileBegan(self.id, definition.kind, definition.name, file, self.call.through, layout_of(definition))
            )
        for hook in reversed(self.run.hooks):
            hook.began(self)

    def end(self, result: Result) -> Result:
        """The result, which a hook may yet turn into a failure."""
        self.run.recursions.discard(self)
        for hook in self.run.hooks:
            try:
                hook.ended(self, result)
            except KettleError as error:
                self.log.error(str(error))
                result = result.failed(result.errors + 1)
        if self.run.events.wants(FileEnded):
            self.run.events.send(FileEnded(self.id, result.ok, int(result.errors)))
        return result

    def _limit_recursion(self) -> None:
        """Ends the whole run: an executor would get over a failure, and call again for its next row."""
        callers = list(self.lineage())[1:]
        if len(callers) > 10:  # each level takes a dozen frames, and Python allows 1,000
            sys.setrecursionlimit(max(sys.getrecursionlimit(), 1000 + 20 * MAX_DEPTH))
        if any(caller.definition is self.definition for caller in callers):
            self.run.recursions.add(self)
        if len(callers) >= MAX_DEPTH or len(self.run.recursions) > MAX_OPEN_RECURSIONS:
            excess = f"{MAX_DEPTH} levels deep" if len(callers) >= MAX_DEPTH else f"{MAX_OPEN_RECURSIONS} times at once"
            self.log.error(f"{self.definition.file} is called more than {excess}. Does it call itself?")
            callers[-1].call.stop.set()
            raise Stopped

    def _execute(self) -> Result:
        raise NotImplementedError

    def lineage(self) -> Iterator["Execution[Definition]"]:
        """This execution, its caller, and so on up."""
        execution: Execution[Definition] | None = self
        while execution:
            yield execution
            execution = execution.call.parent

    def variable_spaces(self) -> list[Variables]:
        """Its own variables, those of each caller in turn, and the run's."""
        return [*(each.variables for each in self.lineage()), self.run.variables]
