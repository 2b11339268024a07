"""One copy of a step while it runs: its thread's loop, its inputs and its outputs."""

import itertools
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import TYPE_CHECKING, Any

from pykitchen.engine import registry
from pykitchen.engine.component import settings_class
from pykitchen.engine.error_hop import ErrorHandling
from pykitchen.engine.hops import Port, Queue
from pykitchen.engine.layouts import Layout
from pykitchen.engine.result import Counts
from pykitchen.engine.step import Output, Rejected, Routed, Step
from pykitchen.errors import BadRows, Failure, KettleError, Stopped, UnknownField, describe
from pykitchen.model.definitions import Part
from pykitchen.model.tags import Info
from pykitchen.stop import Stop
from pykitchen.values.batch import NO_ROWS, Batch

if TYPE_CHECKING:
    from pykitchen.engine.transformation import TransformationRun


class StepCopy:
    step: Step[Any]

    def __init__(self, transformation: "TransformationRun", part: Part, number: int, count: int) -> None:
        self.transformation = transformation
        self.part = part
        self.number = number
        self.count = count
        """How many copies the step has."""
        self.log = transformation.log.about(f"{part.name}.{number}")
        self.variables = transformation.variables.copy()
        self.variables["Internal.Step.Name"] = part.name
        self.variables["Internal.Step.CopyNr"] = self.variables["Internal.Step.Unique.Number"] = str(number)
        self.variables["Internal.Step.Unique.Count"] = str(count)
        self.stop = Stop()
        self.port = Port(part.name.lower(), transformation.traffic, self.stop)
        self.resources = ExitStack()
        self.counts = Counts()
        self.seconds = 0.0
        self.finished = False
        """Whether it ran to its end."""
        self.ends_early = False
        self._error_handling: ErrorHandling | None = None
        self._main_inputs: list[Queue] = []
        self._main_outputs: list[Queue] = []
        self._distributes = part.node.flag("distribute", True)
        self._dealt: dict[str | None, int] = {}
        self._layout = NO_ROWS
        self._rows_before = 0

    @property
    def has_input(self) -> bool:
        return bool(self._main_inputs)

    @property
    def has_error_hop(self) -> bool:
        return self._error_handling is not None

    def start(self) -> bool:
        try:
            self.resources.enter_context(self.stop.calling(self.port.wake))
            cls = registry.find(registry.STEPS, self.part.type)
            settings = settings_class(cls).load(self.part.node, self.variables)
            handling = self.transformation.definition.error_handling(self.part)
            if handling and cls.error_code is not None:
                self._error_handling = ErrorHandling.load(handling, self.variables)
            info = {name.lower() for name in settings.find(Info)}
            error_target = self._error_handling and self._error_handling.target.lower()
            self._main_inputs = [queue for queue in self.port.inputs if queue.producer.name not in info]
            self._main_outputs = [queue for queue in self.port.outputs if queue.consumer.name != error_target]
            self.step = cls(settings, self)
            self.step.start()
        except Stopped:
            return False
        except Exception as error:
            self._fail(error)
            return False
        return True

    def abandon(self) -> None:
        """Release what `start` took, when the transformation does not run after all."""
        self.stop.set()
        self.run()

    def run(self) -> None:
        began = time.monotonic()
        try:
            with self.resources:
                self.stop.check()
                self._flow()
            self.finished = True
        except Stopped:
            pass
        except BaseException as error:  # a panic inside Polars is no Exception
            if not self.stop.is_set:
                self._fail(error)
        self.seconds = time.monotonic() - began
        if self.counts != Counts():
            self.log.basic(f"Finished processing ({self.counts})")
        self.port.end(self.finished, self._layout)

    def read(self, step: str | None = None) -> Iterator[Batch]:
        queues = self._main_inputs if step is None else [q for q in self.port.inputs if q.producer.name == step.lower()]
        if step is not None and not queues:
            raise KettleError(f"No enabled hop leads here from the step [{step}]")
        run = self.transformation.run
        layout, empty, rows = Layout(run.safe_mode, self.step.any_layout), NO_ROWS, 0
        while taken := self.port.take(queues, run.batch_rows):
            for _, alike in itertools.groupby(taken[1], lambda batch: batch.fields):
                batch = Batch.concat(list(alike))
                if len(batch):
                    self._rows_before, rows = rows, rows + len(batch)
                    self.counts.read += len(batch)
                    yield layout.fit(batch, taken[0].producer.name)
                elif batch.fields:
                    empty = batch
        if not rows:
            yield empty

    def _flow(self) -> None:
        outputs = self.step.run()
        self.resources.callback(getattr(outputs, "close", tuple))
        try:
            for output in outputs:
                self._send(output)
                if self.ends_early:
                    break
        except UnknownField:
            if self.counts.read or not self.port.inputs:
                raise
            for batch in self.read():  # the error stands if a row is still to come
                if len(batch):
                    raise

    def _send(self, output: Output) -> None:
        self.stop.check()
        if isinstance(output, Rejected):
            self._reject(output)
        elif isinstance(output, Routed):
            self._deal(output.batch, self._queues_to(output.target), output.target)
            self.counts.written += len(output.batch)
        else:
            self._layout = output.slice(0, 0) if self._layout is NO_ROWS else self._layout
            groups = [self._main_outputs] if self._distributes else [[queue] for queue in self._main_outputs] or [[]]
            for queues in groups:
                self._deal(output, queues, None)
                self.counts.written += len(output)

    def _queues_to(self, step: str) -> list[Queue]:
        queues = [queue for queue in self.port.outputs if queue.consumer.name == step.lower()]
        if not queues:
            raise KettleError(f"No enabled hop leads from here to the step [{step}]")
        return queues

    def _deal(self, batch: Batch, queues: Sequence[Queue], turn: str | None) -> None:
        """Give the rows to the queues in turn, one by one."""
        dealt = self._dealt.get(turn, 0)
        self._dealt[turn] = dealt + len(batch)
        for number, queue in enumerate(queues):
            share = batch
            if len(queues) > 1:
                share = Batch(batch.fields, batch.frame.gather_every(len(queues), (number - dealt) % len(queues)))
            if not len(share):
                queue.layout = share
            for piece in share.pieces(self.transformation.run.batch_rows):
                self.port.put(queue, piece)

    def _reject(self, rejected: Rejected) -> None:
        handling = self._error_handling
        if handling is None:
            if rejected.failures:
                raise BadRows(rejected.failures)
            return
        excess = handling.excess(rejected, self.counts, self._rows_before)
        if excess:
            rejected = Rejected(rejected.batch, rejected.failures[: excess[0]])
        self._deal(handling.rows(rejected, self.step.error_code), self._queues_to(handling.target), handling.target)
        self.counts.rejected += len(rejected.failures)
        if excess:
            raise excess[1]

    def _fail(self, error: BaseException) -> None:
        self.counts.errors += 1
        message = self._locate(error.failures[0]) if isinstance(error, BadRows) else describe(error)
        self.log.error(f"{message}\nIn the step [{self.part.name}] of {self.transformation.definition.file}")
        self.log.debug("".join(traceback.format_exception(sys.exception())))
        self.transformation.halt(self)

    def _locate(self, failure: Failure) -> str:
        row = [f"row {self._rows_before + failure.row + 1}"] if self.counts.read else []
        place = ", ".join([*row, *([f"field [{failure.field}]"] if failure.field else [])])
        return f"{place[:1].upper()}{place[1:]}: {failure.message}" if place else failure.message
