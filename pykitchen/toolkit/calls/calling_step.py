"""What the steps that call another file share: its variables, and running it as part of the caller's flow."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Any, TypeVar

from pykitchen.api import Batch, KettleError, Result, Step, Tags, tag
from pykitchen.core.errors import Stopped
from pykitchen.engine.callees import Caller, for_file_names
from pykitchen.engine.execution import Call
from pykitchen.engine.hops import Queue
from pykitchen.engine.namespaces import Namespace
from pykitchen.engine.step_copy import StepCopy
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Definition, Transformation
from pykitchen.model.library import SubFile

D = TypeVar("D", bound=Definition)


class Passed(Tags):
    name: str = tag("variable", "The variable or parameter.")
    field: str = tag("field", "In an executor, the field that gives its value.")
    value: str = tag("input", "Its value, which may hold variables; if blank, the caller's.")


class Parameters(Tags):
    listed: tuple[Passed, ...] = tag("variablemapping", "The values to give.")
    inherit: bool = tag("inherit_all_vars", "Pass all the caller's variables down.")


def called_by(step: Step[Any], kind: type[D]) -> D:
    """The file that the step names."""
    reference = SubFile.load(step.copy.part.node, for_file_names(step.variables, step.transformation.namespace))
    return step.transformation.run.library.called(kind, reference)


def as_caller(step: Step[Any], passes_all: bool) -> Caller:
    return Caller(step.variables, step.transformation.namespace, step.transformation.run.variables, passes_all)


def call_from(step: Step[Any], namespace: Namespace, **particulars: Any) -> Call:
    caller = step.transformation
    call = Call(caller.run, step.log, step.stop, arguments=caller.call.arguments, parent=caller, namespace=namespace)
    return replace(call, **particulars) if particulars else call


class Embedded:
    """A transformation whose hops join the caller's, so that rows stream through and waits cannot deadlock."""

    def __init__(self, step: Step[Any], definition: Transformation, call: Call) -> None:
        self.step = step
        self.run = TransformationRun(definition, call)
        self.run.traffic = step.transformation.traffic
        self.run.plan()
        self._result: Result | None = None

    def __enter__(self) -> "Embedded":
        """Start it. Leaving the block stops what is still running."""
        try:
            self.run.begin()
        except KettleError:
            self.run.end(self.run.call.previous.failed())
            raise
        with self.step.stop.calling(self.run.stop.set):
            started = self.run.start()
        if not started:
            self._end()
            self.step.stop.check()
            raise KettleError(f"{self.run.definition.file} could not be started")
        return self

    def __exit__(self, *_: object) -> None:
        self.run.stop.set()
        self._end()

    def only_copy(self, name: str) -> StepCopy:
        copies = self.run.copies_of(name)
        if len(copies) != 1:
            problem = "must have one copy" if copies else "is missing or has no enabled hop"
            raise KettleError(f"The step [{name}] of {self.run.definition.file} {problem}")
        return copies[0]

    def tap(self, name: str) -> Queue:
        """A hop to the caller for all that this step writes."""
        return Queue(self.only_copy(name).port, self.step.copy.port, is_tap=True)

    def flow(self, tap: Queue | None = None) -> Iterator[Batch]:
        """Run it to its end, giving the rows of the tap. Its failure is raised."""
        own = self.step.copy
        self.run.launch()
        try:
            if tap:
                yield from own.read_from([tap], counted=False)
        except Stopped:
            self.step.stop.check()
        own.port.wait_for([copy.port for copy in self.run.copies])
        if tap:
            own.port.inputs.remove(tap)
        if not self._end().ok:
            raise KettleError(f"{self.run.definition.file} has failed")

    def _end(self) -> Result:
        if self._result is None:
            self._result = self.run.end(self.run.finish())
        return self._result
