"""Runs a transformation: a thread for each step copy, and a queue for each hop between two."""

import itertools
from contextlib import ExitStack

from pykitchen.core.errors import KettleError, Stopped, Unsupported, describe
from pykitchen.core.threads import Task
from pykitchen.engine.events import StepsCounted, StepsEnded
from pykitchen.engine.execution import Call
from pykitchen.engine.flow import Flow
from pykitchen.engine.hops import Queue
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.result import Result
from pykitchen.engine.step_copy import StepCopy
from pykitchen.model.definitions import Part, Transformation
from pykitchen.values.batch import NO_ROWS, Batch

MAX_COPIES = 1000
"""Of one step."""


class TransformationRun(Flow[StepCopy]):
    def __init__(self, definition: Transformation, call: Call) -> None:
        super().__init__(definition, call)
        self.could_start = False
        self._tasks: list[Task] = []
        self._until_finished = ExitStack()

    def begin(self) -> None:
        self.run.events.counters[self.id] = self._sample
        super().begin()
        self.log.basic(f"Dispatching started for transformation [{self.definition.name}]")

    def end(self, result: Result) -> Result:
        events = self.run.events
        del events.counters[self.id]
        if events.wants(StepsEnded):
            events.send(StepsEnded(*self._sample()))
        return super().end(result)

    def _sample(self) -> StepsCounted:
        with self.traffic.lock:
            steps = [copy.state() for copy in self.copies]
        return StepsCounted(self.id, steps, self.counted())

    def _execute(self) -> Result:
        try:
            self.lay_out()
            if self.run.cluster:
                self.run.cluster.place(self)
        except KettleError as error:
            self.log.error(describe(error))
            return self._result(1)
        if self.start():
            for hook in self.run.hooks:
                hook.prepared(self)
            self.launch()
        return self.finish()

    def lay_out(self) -> None:
        """Make the copies and their hops. A caller that takes the phases one by one can then attach hops of its own."""
        if refused := self.plan.refusals:
            raise Unsupported(f"{self.definition.file}: {refused[0]}")
        self.connect_copies()

    def connect_copies(self) -> None:
        schemas = {part: Partitioning.of(part, self.definition, self.variables) for part in self.definition.steps}
        copies = {part: self._make_copies(part, schema) for part, schema in schemas.items()}
        for source, target in self.definition.hops:
            if len(copies[source]) == len(copies[target]) and _alike(schemas[source], schemas[target]):
                for producer, consumer in zip(copies[source], copies[target], strict=True):
                    Queue(producer.port, consumer.port)
            else:
                for producer, consumer in itertools.product(copies[source], copies[target]):
                    Queue(producer.port, consumer.port, schemas[target])
        self.copies = [copy for group in copies.values() for copy in group]

    def start(self) -> bool:
        """Start the copies in turn, until one cannot. From here on, `finish` must be called."""
        self._until_finished.enter_context(self.stop.calling(self._stop_copies))
        self._until_finished.enter_context(list(self.lineage())[-1].call.stop.calling(self._stop_copies))
        self.could_start = all(copy.start() for copy in self.copies)
        return self.could_start

    def launch(self) -> None:
        for copy in self.copies:
            try:
                self._tasks.append(Task(copy.run, copy.log.subject))
            except RuntimeError:
                self.log.error(f"The system allows no thread for [{copy.log.subject}]. Use fewer copies.")
                copy.counts.errors += 1
                self._stop_copies()
                return

    def finish(self) -> Result:
        """Wait for the copies that were launched, and release the others."""
        with self._until_finished:
            for copy in self.copies[len(self._tasks) :]:
                copy.abandon()
            for task in self._tasks:
                task.wait()
        for copy in self.copies:
            copy.release()
        self.shared.clear()
        try:
            if "sessions" in vars(self):
                keeps = all(copy.finished for copy in self.copies) or self.is_aborted_quietly
                self.sessions.end(commit=keeps, stop=self.call.stop)
        except Stopped:
            return self._result(1)
        except KettleError as error:
            self.log.error(describe(error))
            return self._result(1)
        return self._result(0)

    def _make_copies(self, part: Part, schema: Partitioning | None) -> list[StepCopy]:
        asked = self.variables.expand(part.copies).strip() or "1"
        count = str(len(schema.ids)) if schema else asked
        if not count.isdecimal() or not 0 < int(count) <= MAX_COPIES:
            raise KettleError(
                f"The number of copies of the step [{part.name}] is [{count}]; it must be 1 to {MAX_COPIES}"
            )
        copies = [StepCopy(self, part, number, int(count)) for number in range(int(count))]
        for copy, name in zip(copies, schema.ids if schema else (), strict=False):
            copy.variables["Internal.Step.Partition.ID"] = name
            copy.variables["Internal.Step.Partition.Number"] = f"{copy.number:03}"
        return copies

    def _stop_copies(self) -> None:
        is_cancelled = list(self.lineage())[-1].call.stop.is_set
        keeps_writes = self.is_aborted_quietly and not is_cancelled
        shares_sessions = self.definition.header.flag("unique_connections")
        for copy in self.copies:
            if keeps_writes and copy.keeps_writes:
                continue
            if keeps_writes and shares_sessions and copy.part.node.get("connection"):
                copy.stops_at_next_output = True  # to interrupt it would end the writers' transaction
            elif is_cancelled or not copy.keeps_evidence:
                copy.stop.set()

    def _result(self, errors: int) -> Result:
        of_steps = sum(copy.counts.errors for copy in self.copies)
        if self.call.stop.is_set:
            of_steps = max(of_steps, 1)
        errors += of_steps
        if errors and not self.could_start:
            return self.call.previous.failed(errors)
        counts = self.counted()
        result = self.call.previous.but(ok=not errors, errors=errors, counts=counts, files_retrieved=0, deleted=0)
        if self.result_rows is not None:
            result = result.but(rows=_as_one(self.result_rows))
        return result.with_files(*self.result_files.values())


def _alike(before: Partitioning | None, after: Partitioning | None) -> bool:
    """Whether both steps have the same partition schema, or none."""
    if before and after:
        return before.schema == after.schema
    return before is after


def _as_one(batches: list[Batch]) -> Batch:
    """Without any rows, the first batch still gives the fields."""
    filled = [batch for batch in batches if len(batch)]
    return Batch.concat(filled or batches[:1] or [NO_ROWS])
