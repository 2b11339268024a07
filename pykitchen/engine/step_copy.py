"""Drives one copy of a step: makes and starts it, sends on what it yields, and reports its failure."""

import sys
import time
import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from pykitchen.core.errors import BadRows, Failure, Stopped, UnknownField, describe
from pykitchen.engine.context import StepContext
from pykitchen.engine.copy import Copy
from pykitchen.engine.error_hop import ErrorHandling, TooManyRejected
from pykitchen.engine.flow import Flow
from pykitchen.engine.hops import ERROR_LANE
from pykitchen.engine.outputs import Output, Outputs, Rejected, Routed
from pykitchen.engine.result import Counts
from pykitchen.engine.step import KeepsWrites, Step
from pykitchen.model.definitions import Part
from pykitchen.model.tags import Target
from pykitchen.storage import working_for
from pykitchen.values.batch import Batch

PAUSE_SECONDS = 0.05
_NOTHING = Counts()


class StepCopy(Copy):
    step: Step[Any]

    def __init__(self, transformation: Flow["StepCopy"], part: Part, number: int, count: int) -> None:
        super().__init__(transformation, transformation.traffic, transformation.batch_rows, part, number, count)
        self.transformation = transformation
        self.stops_at_next_output = False

    @property
    def keeps_writes(self) -> bool:
        return isinstance(vars(self).get("step"), KeepsWrites)

    def start(self) -> bool:
        try:
            self.resources.enter_context(self.stop.calling(self.port.wake))
            planned = self.transformation.plan[self.part]
            with working_for(self.stop, self.variables):
                loaded = planned.load(self.variables)
                self.step = planned.component(loaded.settings, StepContext(self.transformation, self))
                self._any_layout = self.step.any_layout
                self._main_inputs = [queue for queue in self.port.inputs if queue.source not in loaded.info_steps]
                self._sort_outputs()
                if not (self.has_error_hop or self._mixes_inputs()):
                    self.port.uses = loaded.uses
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

    def _mixes_inputs(self) -> bool:
        """Then fields are matched by their positions, so their names prove nothing."""
        return len(self._main_inputs) > 1 or len(self.input_steps) < len(self.port.inputs)

    def _sort_outputs(self) -> None:
        error_target = None
        handling = self.transformation.definition.error_handling(self.part)
        if handling and self.step.can_reject():
            self._error_handling = ErrorHandling.load(handling, self.variables)
            self.error_limits = self._error_handling.limits()
            error_target = self._error_handling.target.lower()
        self.outputs = Outputs(self.port, self.distributes, error_target)
        self._mark_lanes(error_target)

    def _mark_lanes(self, error_target: str | None) -> None:
        targets = {name.lower() for name in self.step.settings.find(Target)} if len(self.port.outputs) > 1 else ()
        for queue in self.port.outputs:
            if queue.target == error_target:
                queue.lane = ERROR_LANE
            elif queue.target in targets:
                queue.lane = queue.target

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
        while self.port.traffic.is_paused:
            self.stop.sleep(PAUSE_SECONDS)
        if isinstance(output, Rejected):
            self._reject(output)
            return
        if isinstance(output, Routed):
            for piece in self._pieces(output.batch):
                self.outputs.to_step(output.target, piece)
                self.counts.written += len(piece)
            return
        if not self.layout.fields:
            self.layout = output.slice(0, 0)
        for piece in self._pieces(output):
            written = self.outputs.to_all(piece)
            self.counts.written += written
            self.copied += written - len(piece)

    def _pieces(self, batch: Batch) -> Iterator[Batch]:
        """Bounded in rows and in bytes."""
        for rows in batch.pieces(self.batch_rows) if len(batch) > self.batch_rows else (batch,):
            yield from rows.bounded()

    def _reject(self, rejected: Rejected) -> None:
        handling = self._error_handling
        if handling is None:
            if rejected.failures:
                raise BadRows(rejected.failures)
            return
        excess = self.first_excess(rejected.failures)
        if excess:
            rejected = Rejected(rejected.batch, rejected.failures[: excess.failures])
        for piece in handling.rows(rejected, self.step.error_code).bounded():
            self.outputs.to_step(handling.target, piece, rejected=True)
        self.counts.rejected += len(rejected.failures)
        if excess:
            raise excess.error

    def _fail(self, error: BaseException) -> None:
        self.counts.errors += 1
        message = self._locate(error.failures[0]) if isinstance(error, BadRows) else describe(error)
        self.log.error(f"{message}\nIn the step [{self.part.name}] of {self.transformation.definition.file}")
        self.log.debug("".join(traceback.format_exception(sys.exception())))
        self.transformation.halt(self)

    def _locate(self, failure: Failure) -> str:
        places = []
        if self.counts.read:
            places.append(f"row {self._rows_before + failure.row + 1}")
        if failure.field:
            places.append(f"field [{failure.field}]")
        place = ", ".join(places)
        return f"{place[:1].upper()}{place[1:]}: {failure.message}" if place else failure.message
