"""What travels to a worker with a job or transformation, and what comes back."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from typing import Any, NamedTuple
from weakref import WeakSet

from pykitchen.core import system
from pykitchen.core.environment import Environment, current
from pykitchen.core.log import Level, Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.core.zones import zone
from pykitchen.engine.events import Events, Kind
from pykitchen.engine.execution import Call, Execution, Increment, Run
from pykitchen.engine.namespaces import Binding, Namespace
from pykitchen.engine.result import Result
from pykitchen.model.definitions import Definition
from pykitchen.model.library import Library

Ask = Callable[..., Any]
"""Calls the client's service of the given name, and gives its answer."""
Services = Mapping[str, Callable[..., object]]


class Frame(NamedTuple):
    """An execution as it was when the task was made."""

    id: str
    definition: Definition
    variables: Variables
    parameters: Mapping[str, Binding]
    linked: bool
    arguments: tuple[str | None, ...]
    started: int
    increment: Increment
    through: str

    @classmethod
    def of(cls, execution: Execution[Any]) -> "Frame":
        namespace = execution.namespace
        return cls(
            execution.id,
            replace(execution.definition),
            namespace.variables.copy(),
            namespace.parameters,
            namespace.linked,
            execution.call.arguments,
            execution.started,
            execution.increment,
            execution.call.through,
        )


class Changes(NamedTuple):
    """What a task has done to its run."""

    variables: list[dict[str, str | None]]
    """The changes, in the order of `variable_spaces`."""

    def apply(self, execution: Execution[Any]) -> None:
        for changes, space in zip(self.variables, execution.variable_spaces(), strict=True):
            space.apply(changes)


@dataclass(frozen=True)
class Parcel:
    kind: type[Execution[Any]]
    frames: list[Frame]
    """The execution, its caller, and so on up."""
    previous: Result
    run: Run
    subject: str
    level: Level
    properties: dict[str, str]
    """The client's system properties and settings."""
    wanted: list[Kind]
    """The events that someone reads."""

    @classmethod
    def of(cls, execution: Execution[Any]) -> "Parcel":
        run = execution.run
        log = execution.call.log
        frames = [Frame.of(each) for each in execution.lineage()]
        library = Library(run.library.repository)
        hooks = [theirs for hook in run.hooks if (theirs := hook.for_worker())]
        bare = replace(run, library=library, variables=run.variables.copy(), hooks=hooks, cluster=None)
        del bare.recursions, bare.events  # these cannot travel
        settings = {name: value for name, value in current().variables.items() if name.startswith("PYKITCHEN_")}
        place = {"user.timezone": zone().id, "PYKITCHEN_INSTALL_DIR": str(system.install_folder())}
        properties = system.properties() | settings | place
        previous = execution.call.previous
        return cls(type(execution), frames, previous, bare, log.subject, log.level, properties, run.events.wanted())

    def environment(self) -> Environment:
        """The client's zone, locale, folder and switches. Rows still spill to this machine's folder."""
        own = Environment.of_process({"PYKITCHEN_INSTALL_DIR": self.properties["PYKITCHEN_INSTALL_DIR"]})
        return replace(own, inherited=self.properties | {"java.io.tmpdir": system.setting("java.io.tmpdir")})

    def unpack(self, library: Library, events: Events, stop: Stop) -> Execution[Any]:
        """The execution, below stand-ins for its callers, which only hold variables and dates."""
        variables = self.run.variables.copy()
        run = replace(self.run, library=library, variables=variables, events=events, recursions=WeakSet())
        log = Log(self.subject, self.level, sinks=())
        execution = None
        for frame in reversed(self.frames):
            namespace = Namespace(frame.definition, frame.variables.copy(), frame.parameters, frame.linked)
            call = Call(
                run, log, stop, {}, frame.arguments, self.previous, execution, namespace, frame.id, frame.through
            )
            kind = self.kind if frame is self.frames[0] else Execution
            execution = kind(frame.definition, call)
            execution.started = frame.started
            execution.increment = frame.increment
        assert execution
        return execution

    def changes(self, execution: Execution[Any]) -> Changes:
        before = [*(frame.variables for frame in self.frames), self.run.variables]
        changes = list(map(Variables.changes_since, execution.variable_spaces(), before))
        return Changes(changes)
