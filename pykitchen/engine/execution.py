"""What running jobs and running transformations have in common."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from enum import Enum
from time import time_ns
from typing import TYPE_CHECKING, Generic, TypeVar

import pykitchen
from pykitchen import system
from pykitchen.engine.result import Counts, Result
from pykitchen.errors import KettleError
from pykitchen.log import Log
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.library import Library
from pykitchen.stop import Stop
from pykitchen.variables import Variables

if TYPE_CHECKING:
    from pykitchen.engine.job import JobRun

MAX_DEPTH = 100
"""Of jobs and transformations inside one another."""

D = TypeVar("D", bound=Definition, covariant=True)

_OUTSIDE_ANY_FILE = {
    "Internal.Kettle.Version": system.KETTLE_VERSION,
    "Internal.Kettle.Build.Version": f"pykitchen {pykitchen.__version__}",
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


class Watcher:
    """Told of each job, transformation and entry, from the thread that runs it. A `KettleError` fails that run."""

    def began(self, execution: "Execution[Definition]") -> None:
        pass

    def ended(self, execution: "Execution[Definition]", result: Result) -> None:
        pass

    def recalled(self, job: "JobRun", entry: Part, previous: Result) -> Result | None:
        """Asked before each entry. A result stands in for running it."""
        return None

    def entry_ended(self, job: "JobRun", entry: Part, result: Result) -> None:
        """After each entry that really ran."""


@dataclass
class Run:
    """One command line or API call: what Kettle keeps in its JVM."""

    library: Library = field(default_factory=Library)
    safe_mode: bool = False
    batch_rows: int = field(default_factory=lambda: int(system.setting("PYKITCHEN_BATCH_ROWS", "50000")))
    variables: Variables = field(default_factory=lambda: Variables(_OUTSIDE_ANY_FILE | system.properties()))
    counts: dict[tuple[str, str], Counts] = field(default_factory=dict)
    """By transformation and step, summed over copies and calls."""
    watchers: list[Watcher] = field(default_factory=list)


@dataclass(frozen=True)
class Call:
    """How a job or transformation is started."""

    run: Run
    log: Log
    stop: Stop
    variables: Variables
    """Those that it inherits."""
    parameters: Mapping[str, str] = field(default_factory=dict)
    arguments: tuple[str | None, ...] = ()
    previous: Result = field(default_factory=Result)
    parent: "Execution[Definition] | None" = None


class Scope(Enum):
    """How far up a variable is set."""

    JVM = "JVM"
    ROOT_JOB = "ROOT_JOB"
    GRANDPARENT = "GP_JOB"
    PARENT = "PARENT_JOB"
    CURRENT = "CURRENT_JOB"


class Execution(Generic[D]):
    def __init__(self, definition: D, call: Call) -> None:
        self.definition = definition
        self.call = call
        self.run = call.run
        self.log = call.log.about(definition.name)
        self.variables = definition.variables(call.variables, call.parameters)
        self.stop = Stop()
        self.started = time_ns() // 1_000_000
        if len(list(self.lineage())) > MAX_DEPTH:
            raise KettleError(f"{definition.file} is called more than {MAX_DEPTH} levels deep. Does it call itself?")

    def execute(self) -> Result:
        """Run to the end. Failures are logged and counted in the result, not raised."""
        with self.call.stop.calling(self.stop.set):
            try:
                for watcher in self.run.watchers:
                    watcher.began(self)
                result = self._execute()
            except KettleError as error:
                self.log.error(str(error))
                result = self.call.previous.failed()
        for watcher in self.run.watchers:
            try:
                watcher.ended(self, result)
            except KettleError as error:
                self.log.error(str(error))
                result = result.failed(result.errors + 1)
        return result

    def _execute(self) -> Result:
        raise NotImplementedError

    def lineage(self) -> Iterator["Execution[Definition]"]:
        """This execution, its caller, and so on up."""
        execution: Execution[Definition] | None = self
        while execution:
            yield execution
            execution = execution.call.parent

    def set_variable(self, name: str, value: str | None, scope: Scope) -> bool:
        """Set or unset a variable here and in the callers up to `scope`. False if there are too few calling jobs."""
        wanted = {Scope.CURRENT: 0, Scope.PARENT: 1, Scope.GRANDPARENT: 2}.get(scope)
        spaces = [self.variables, *([self.run.variables] if scope == Scope.JVM else [])]
        jobs = 0
        for caller in list(self.lineage())[1:]:
            if jobs != wanted:
                spaces.append(caller.variables)
                jobs += caller.definition.kind == "job"
        for space in spaces:
            if value is None:
                space.pop(name, None)
            else:
                space[name] = value
        return wanted in (None, jobs)
