"""One copy of a step while it runs: its thread's loop, its inputs and its outputs."""

import itertools
import sys
import time
import traceback
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from typing import TYPE_CHECKING, Any, Literal

from pykitchen.core.errors import BadRows, Failure, KettleError, Stopped, UnknownField, describe
from pykitchen.core.stop import Stop
from pykitchen.engine import registry
from pykitchen.engine.component import loaded
from pykitchen.engine.error_hop import ErrorHandling, ErrorLimits, TooManyRejected
from pykitchen.engine.events import StepState
from pykitchen.engine.evidence import is_evidence
from pykitchen.engine.hops import ERROR_LANE, Port, Queue
from pykitchen.engine.outputs import Outputs
from pykitchen.engine.result import Counts
from pykitchen.engine.step import KeepsWrites, Output, Rejected, Routed, Step
from pykitchen.model.definitions import Part
from pykitchen.model.tags import Target
from pykitchen.rows.layouts import Layout
from pykitchen.storage import working_for
from pykitchen.values.batch import NO_ROWS, Batch

if TYPE_CHECKING:
    from pykitchen.engine.transformation import TransformationRun

_NOTHING = Counts()
_MOST_CHUNKS = 8


class StepCopy:
    step: Step[Any]
    outputs: Outputs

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
        """How long it ran, once it has ended."""
        self._began: float | None = None
        self.finished = False
        """Whether it ran to its end."""
        self.ends_early = False
        self.stops_at_next_output = False
        self.writes_files = False
        self.distributes = part.distributes
        self._error_handling: ErrorHandling | None = None
        self.error_limits = ErrorLimits()
        self._main_inputs: list[Queue] = []
        self._upcoming: tuple[Queue, list[Batch]] | None = None
        self.layout = NO_ROWS
        """An empty batch with the fields that it writes, once it has written."""
        self._rows_before = 0

    @property
    def has_input(self) -> bool:
        return bool(self._main_inputs)

    @property
    def has_error_hop(self) -> bool:
        return self._error_handling is not None

    @property
    def keeps_evidence(self) -> bool:
        """Whether it writes a file that has to appear although the run fails. It then ends with its input."""
        return self.writes_files and is_evidence(self.port)

    @property
    def input_steps(self) -> list[str]:
        """The steps that hops come from, in lower case and in the order of the hops."""
        return list(dict.fromkeys(queue.source for queue in self.port.inputs))

    @property
    def keeps_writes(self) -> bool:
        return isinstance(vars(self).get("step"), KeepsWrites)

    def state(self) -> StepState:
        """Hold the lock of the hops."""
        port, seconds = self.port, self.seconds
        state: Literal["running", "done", "failed"] = "done" if port.ended else "running"
        if self.counts.errors:
            state = "failed"
        if not port.ended and self._began is not None:
            seconds = time.monotonic() - self._began
        before = sum(queue.spool.rows_held for queue in port.inputs)
        behind = sum(queue.spool.rows_held for queue in port.outputs)
        return StepState(self.part.name, self.number, state, self.counts.copy(), seconds, port.waited, before, behind)

    def tolerates(self, failures: Sequence[Failure]) -> bool:
        """Whether the step goes on after these failures in the present batch. Ask after each: it judges the last."""
        return self.has_error_hop and not self._limit_passed(len(failures), failures[-1])

    def first_excess(self, failures: Sequence[Failure]) -> tuple[int, TooManyRejected] | None:
        """If these failures in the present batch pass a limit of the error hop: how many it takes, and the error."""
        for taken, failure in enumerate(failures, start=1):
            if error := self._limit_passed(taken, failure):
                return taken, error
        return None

    def wait_for(self, others: Sequence["StepCopy"]) -> None:
        """Wait until these have finished. Raises `Stopped` if one fails."""
        self.port.wait_for([other.port for other in others])
        if not all(other.finished for other in others):
            raise Stopped

    def start(self) -> bool:
        try:
            self.resources.enter_context(self.stop.calling(self.port.wake))
            cls = registry.find(registry.STEPS, self.part.type)
            with working_for(self.stop, self.variables):
                settings, info = loaded(cls, self.part, self.variables)
                self.step = cls(settings, self)
                handling = self.transformation.definition.error_handling(self.part)
                if handling and self.step.can_reject():
                    self._error_handling = ErrorHandling.load(handling, self.variables)
                    self.error_limits = self._error_handling.limits()
                self._main_inputs = [queue for queue in self.port.inputs if queue.source not in info]
                error_target = self._error_handling.target.lower() if self._error_handling else None
                self.outputs = Outputs(self.port, self.distributes, error_target)
                self._mark_lanes(error_target)
                self.step.start()
        except Stopped:
            return False
        except BaseException as error:
            self._fail(error)
            return False
        return True

    def abandon(self) -> None:
        """Release what `start` took, when the transformation does not run after all."""
        self.stop.set()
        self.run()

    def release(self) -> None:
        """Let go of the step and its rows. They stand in cycles, which Python collects only now and then."""
        if step := vars(self).pop("step", None):
            vars(step).clear()
        del self.transformation

    def run(self) -> None:
        self._began = time.monotonic()
        try:
            with working_for(self.stop, self.variables), self.resources:
                self.stop.check()
                with self._keeping_writes():
                    self._flow()
            self.finished = True
        except Stopped:
            pass
        except BaseException as error:  # a panic inside Polars is no Exception
            if not self.stop.is_set:
                self._fail(error)
        self.seconds = time.monotonic() - self._began
        try:
            if self.counts != _NOTHING:
                self.log.basic(f"Finished processing ({self.counts})")
        finally:
            self.port.end(self.finished, self.layout)

    def read(self, step: str | None = None) -> Iterator[Batch]:
        queues = self._main_inputs if step is None else [q for q in self.port.inputs if q.source == step.lower()]
        if step is not None and not queues:
            raise KettleError(f"No enabled hop leads here from the step [{step}]")
        return self.read_from(queues)

    def read_from(self, queues: Sequence[Queue], counted: bool = True) -> Iterator[Batch]:
        run = self.transformation.run
        layout, empty, rows = Layout(run.safe_mode, self.step.any_layout), NO_ROWS, 0
        while taken := self._take(queues):
            for batch in _cut_at(self.error_limits.share_counts_from - rows, _joined(taken[1])):
                if size := len(batch):
                    self._rows_before, rows = rows, rows + size
                    self.counts.read += size if counted else 0
                    yield layout.fit(batch, taken[0].source)
                    if rows == self.error_limits.share_counts_from:
                        self._check_share(rows)
                elif batch.fields:
                    empty = batch
        if not rows:
            yield empty
        elif self.error_limits.group > 1:
            self._check_share(rows)

    def upcoming(self) -> Batch | None:
        """The batch that `read` will take next, if it has arrived."""
        if not self._upcoming and any(len(queue.spool) for queue in self._main_inputs):
            taken = self._take(self._main_inputs)
            self._upcoming = taken and (taken[0], list(_joined(taken[1])))
        return self._upcoming[1][0] if self._upcoming else None

    def _limit_passed(self, count: int, last: Failure) -> TooManyRejected | None:
        row = self._rows_before + last.row + 1 if self.counts.read else 0
        return self.error_limits.passed_at(self.counts.rejected + count, row)

    def _check_share(self, read: int) -> None:
        if error := self.error_limits.passed(self.counts.rejected, read):
            raise error

    @contextmanager
    def _keeping_writes(self) -> Iterator[None]:
        try:
            yield
        except Stopped:
            if isinstance(self.step, KeepsWrites) and self.transformation.is_aborted_quietly:
                self.stop.check()
                self.step.keep_written()
            raise
        except TooManyRejected:
            if isinstance(self.step, KeepsWrites) and self.step.keeps_past_error_limit:
                self.step.keep_written()
            raise

    def _mark_lanes(self, error_target: str | None) -> None:
        targets = {name.lower() for name in self.step.settings.find(Target)} if len(self.port.outputs) > 1 else ()
        for queue in self.port.outputs:
            if queue.target == error_target:
                queue.lane = ERROR_LANE
            elif queue.target in targets:
                queue.lane = queue.target

    def _take(self, queues: Sequence[Queue]) -> tuple[Queue, list[Batch]] | None:
        if self._upcoming and self._upcoming[0] in queues:
            self.stop.check()
            taken, self._upcoming = self._upcoming, None
            return taken
        return self.port.take(queues, self.transformation.batch_rows)

    def _flow(self) -> None:
        outputs = self.step.run()
        self.resources.callback(getattr(outputs, "close", tuple))
        try:
            for output in outputs:
                self._send(output)
                if self.stops_at_next_output:
                    raise Stopped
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
            return
        batch, most = output.batch if isinstance(output, Routed) else output, self.transformation.batch_rows
        if batch is output and not self.layout.fields:
            self.layout = batch.slice(0, 0)
        for piece in batch.pieces(most) if len(batch) > most else (batch,):
            if isinstance(output, Routed):
                self.outputs.to_step(output.target, piece)
                self.counts.written += len(piece)
            else:
                self.counts.written += self.outputs.to_all(piece)

    def _reject(self, rejected: Rejected) -> None:
        handling = self._error_handling
        if handling is None:
            if rejected.failures:
                raise BadRows(rejected.failures)
            return
        excess = self.first_excess(rejected.failures)
        if excess:
            rejected = Rejected(rejected.batch, rejected.failures[: excess[0]])
        self.outputs.to_step(handling.target, handling.rows(rejected, self.step.error_code), rejected=True)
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


def _cut_at(row: int, batches: Iterator[Batch]) -> Iterator[Batch]:
    """The same rows, with a batch that ends after so many."""
    for batch in batches:
        if 0 < row < len(batch):
            yield batch.slice(0, row)
            yield batch.slice(row)
        else:
            yield batch
        row -= len(batch)


def _joined(batches: list[Batch]) -> Iterator[Batch]:
    """Neighbours of one layout as one batch."""
    if len(batches) == 1:
        yield batches[0]
        return
    for _, alike in itertools.groupby(batches, lambda batch: batch.fields):
        batch = Batch.concat(list(alike))
        yield Batch(batch.fields, batch.frame.rechunk()) if len(batches) > _MOST_CHUNKS else batch
