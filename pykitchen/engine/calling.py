"""Runs the job or transformation that a step or entry calls. A `Callee` gives the namespace of each run."""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.log import Log
from pykitchen.engine.context import behind
from pykitchen.engine.copy import Copy
from pykitchen.engine.entry import Entry
from pykitchen.engine.execution import Arguments, Call
from pykitchen.engine.hops import Port, Queue
from pykitchen.engine.job import JobRun
from pykitchen.engine.namespaces import Namespace
from pykitchen.engine.result import Result
from pykitchen.engine.step import Step
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Job, Transformation
from pykitchen.values.batch import NO_ROWS, Batch


def execution_of(definition: Job | Transformation, call: Call) -> JobRun | TransformationRun:
    return JobRun(definition, call) if isinstance(definition, Job) else TransformationRun(definition, call)


def _called(
    by: Step[Any] | Entry[Any], namespace: Namespace, previous: Result, arguments: Arguments, log: Log
) -> JobRun | TransformationRun:
    caller = behind(by.context)
    definition = namespace.definition
    assert isinstance(definition, Job | Transformation)
    call = Call(caller.run, log, by.stop, {}, arguments, previous, caller, namespace, through=by.name)
    return execution_of(definition, call)


def run_for_entry(
    entry: Entry[Any], namespace: Namespace, previous: Result, arguments: Arguments, on_a_server: bool
) -> Result:
    """If there is a cluster, a worker takes what is meant for a server, and what may overlap with other work."""
    job = behind(entry.context)
    called = _called(entry, namespace, previous, arguments, entry.log)
    cluster = job.run.cluster
    if cluster and (on_a_server or cluster.takes(job.definition, entry.name)):
        for hook in job.run.hooks:
            hook.sent_away(called)
        result = cluster.execute(called)
    else:
        result = called.execute()
    if isinstance(called, JobRun):
        job.trail.include(called.trail)
    return result


def send_away(entry: Entry[Any], namespace: Namespace) -> None:
    """Tell the hooks that the entry is about to have a slave server run this."""
    called = _called(entry, namespace, Result(), (), entry.log)
    for hook in called.run.hooks:
        hook.sent_away(called)


class Ending(NamedTuple):
    """How a run for a step has gone. The flags are a transformation's."""

    result: Result
    could_start: bool = True
    gave_rows: bool = True
    """If not, the result holds those that it was given."""
    stopped_safely: bool = False


def run_for_step(step: Step[Any], namespace: Namespace, rows: Batch, log: Log) -> Ending:
    """It gets the rows as those of its previous result, and has hops of its own."""
    called = _called(step, namespace, Result(rows=rows), step.context.arguments, log)
    result = called.execute()
    if isinstance(called, JobRun):
        return Ending(result)
    return Ending(result, called.could_start, bool(called.result_rows), called.stopped_safely)


class Embedded:
    """A transformation whose hops join the calling step's, so that rows stream through and waits cannot deadlock.

    Lead the hops in and out, enter it, and take its `flow`.
    """

    def __init__(self, step: Step[Any], namespace: Namespace, arguments: Arguments = (), rows: Batch = NO_ROWS) -> None:
        """The `rows` are those of its previous result."""
        run = _called(step, namespace, Result(rows=rows), arguments, step.log)
        assert isinstance(run, TransformationRun)
        self._own = step.copy
        self._run = run
        self._tap: Queue | None = None
        self._result: Result | None = None
        self.file = run.definition.file
        run.traffic = self._own.port.traffic
        run.lay_out()

    def __enter__(self) -> "Embedded":
        """Start it. Leaving the block stops what is still running."""
        try:
            self._run.begin()
        except KettleError:
            self._run.end(Result().failed())
            raise
        with self._own.stop.calling(self._run.stop.set):
            started = self._run.start()
        if not started:
            self._end()
            self._own.stop.check()
            raise KettleError(f"{self.file} could not be started")
        return self

    def __exit__(self, *_: object) -> None:
        self._run.stop.set()
        self._end()

    @property
    def stopped_safely(self) -> bool:
        return self._run.stopped_safely

    def copies_of_class(self, wanted: type[Step[Any]]) -> list[Copy]:
        """Not those of its subclasses."""
        found: list[Copy] = []
        for copy in self._run.copies:
            with suppress(KettleError):  # an unknown type is reported when it starts
                if self._run.plan[copy.part].component is wanted:
                    found.append(copy)
        return found

    def only_copy(self, name: str) -> Copy:
        copies = self._run.copies_of(name)
        if len(copies) != 1:
            problem = "must have one copy" if copies else "is missing or has no enabled hop"
            raise KettleError(f"The step [{name}] of {self.file} {problem}")
        return copies[0]

    def share(self, key: object, value: object) -> None:
        """Its steps find the value through `context.shared`."""
        self._run.shared[key] = value

    def can_lead_in(self, source: str = "") -> bool:
        return bool(_hops(self._own.port.inputs, source))

    def can_lead_out(self, target: str = "") -> bool:
        return bool(_hops(self._own.port.outputs, target))

    def lead_in(self, entrance: Copy, source: str = "") -> None:
        """Hand over the caller's hops from this step, or else all that are left."""
        for queue in _hops(self._own.port.inputs, source):
            queue.lead_to(entrance.port)

    def lead_out(self, way_out: Copy, target: str = "") -> None:
        """Hand over the caller's hops to this step, or else all that are left."""
        way_out.distributes = self._own.distributes
        for queue in _hops(self._own.port.outputs, target):
            queue.lead_from(way_out.port)

    def feed(self, entrance: Copy, rows: Batch) -> None:
        """Give it these rows, and no more."""
        feeder = Port(self._own.part.name, self._run.traffic, self._own.stop)
        feeder.put(Queue(feeder, entrance.port), rows)
        feeder.end(finished=True)

    def tap(self, name: str) -> None:
        """Have `flow` give all that this step writes."""
        self._tap = Queue(self.only_copy(name).port, self._own.port, is_tap=True)

    def flow(self) -> Iterator[Batch]:
        """Run it to its end. Its failure is raised."""
        own = self._own
        self._run.launch()
        try:
            if self._tap:
                yield from own.read_from([self._tap], counted=False)
        except Stopped:
            own.stop.check()
        own.port.wait_for([copy.port for copy in self._run.copies])
        if self._tap:
            own.port.inputs.remove(self._tap)
        if not self._end().ok:
            raise KettleError(f"{self.file} has failed")

    def _end(self) -> Result:
        if self._result is None:
            self._result = self._run.end(self._run.finish())
        return self._result


def _hops(queues: Sequence[Queue], step: str) -> list[Queue]:
    return [queue for queue in queues if not step or step.lower() in (queue.source, queue.target)]
