"""One copy of a step, as the step and its neighbours see it: its inputs, its error hop, and how far it has got."""

import itertools
import time
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import ExitStack
from typing import Any, Literal, NamedTuple

from pykitchen.core.errors import Failure, KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.engine.error_hop import ErrorHandling, ErrorLimits, TooManyRejected
from pykitchen.engine.events import StepState
from pykitchen.engine.evidence import is_evidence
from pykitchen.engine.execution import Execution
from pykitchen.engine.hops import Port, Queue, Traffic
from pykitchen.engine.outputs import Outputs
from pykitchen.engine.result import Counts
from pykitchen.model.definitions import Part
from pykitchen.rows.layouts import Layout
from pykitchen.values.batch import NO_ROWS, Batch

_MOST_CHUNKS = 8


class Excess(NamedTuple):
    failures: int
    """How many it takes."""
    error: TooManyRejected


class Copy:
    step: Any
    """The `Step`, from its start to the end of the transformation."""
    outputs: Outputs

    def __init__(
        self, run: Execution[Any], traffic: Traffic, batch_rows: int, part: Part, number: int, count: int
    ) -> None:
        self.part = part
        self.number = number
        self.count = count
        """How many copies the step has."""
        self.log = run.log.about(f"{part.name}.{number}")
        self.variables = run.variables.copy()
        self.variables["Internal.Step.Name"] = part.name
        self.variables["Internal.Step.CopyNr"] = str(number)
        self.variables["Internal.Step.Unique.Number"] = str(number)
        self.variables["Internal.Step.Unique.Count"] = str(count)
        self.stop = Stop()
        self.port = Port(part.name.lower(), traffic, self.stop)
        self.resources = ExitStack()
        self.counts = Counts()
        self.copied = 0
        self.seconds = 0.0
        """How long it ran, once it has ended."""
        self._began: float | None = None
        self.finished = False
        """Whether it ran to its end."""
        self.ends_early = False
        self.writes_files = False
        self.distributes = part.distributes
        self._error_handling: ErrorHandling | None = None
        self.error_limits = ErrorLimits()
        self._main_inputs: list[Queue] = []
        self._upcoming: deque[tuple[Queue, list[Batch]]] = deque()
        self.layout = NO_ROWS
        """An empty batch with the fields that it writes, once it has written."""
        self._rows_before = 0
        self.batch_rows = batch_rows
        self.ration = 0
        """If above 0, the step is handed about so many rows at a time."""
        self._safe_mode = run.run.safe_mode
        self._any_layout = False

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

    def leads_to(self, step: str) -> bool:
        """Whether an enabled hop does."""
        return step in self.outputs

    def state(self) -> StepState:
        """Hold the lock of the hops."""
        port = self.port
        counts = self.counts.copy()
        state: Literal["running", "done", "failed"] = "done" if port.ended else "running"
        seconds = self.seconds if port.ended or self._began is None else time.monotonic() - self._began
        return StepState(
            self.part.name,
            self.number,
            "failed" if counts.errors else state,
            counts,
            seconds,
            port.waited_until_now(),
            0 if port.ended else _held(port.inputs),
            _held(port.outputs),
            self.copied,
            port.ended and not self.finished,
        )

    def tolerates(self, failures: Sequence[Failure]) -> bool:
        """Whether the step goes on after these failures in the present batch. Ask after each: it judges the last."""
        return self.has_error_hop and not self._limit_passed(len(failures), failures[-1])

    def first_excess(self, failures: Sequence[Failure]) -> Excess | None:
        """Whether these failures in the present batch pass a limit of the error hop."""
        for taken, failure in enumerate(failures, start=1):
            if error := self._limit_passed(taken, failure):
                return Excess(taken, error)
        return None

    def wait_for(self, others: Sequence["Copy"]) -> None:
        """Wait until these have finished. Raises `Stopped` if one fails."""
        self.port.wait_for([other.port for other in others])
        if not all(other.finished for other in others):
            raise Stopped

    def read(self, step: str | None = None) -> Iterator[Batch]:
        if step is None:
            return self.read_from(self._main_inputs)
        queues = [queue for queue in self.port.inputs if queue.source == step.lower()]
        if not queues:
            raise KettleError(f"No enabled hop leads here from the step [{step}]")
        return self.read_from(queues)

    def read_each_hop(self) -> list[tuple[str, Iterator[Batch]]]:
        """The rows of each copy that leads here, with the name of its step in lower case."""
        return [(queue.source, self.read_from([queue])) for queue in self.port.inputs]

    def read_from(self, queues: Sequence[Queue], counted: bool = True) -> Iterator[Batch]:
        layout = Layout(self._safe_mode, self._any_layout)
        empty = NO_ROWS
        rows = 0
        while taken := self._take(queues):
            queue, batches = taken
            for batch in _cut_at(self.error_limits.share_counts_from - rows, self._rationed(_joined(batches))):
                if size := len(batch):
                    self._rows_before = rows
                    rows += size
                    if counted:
                        self.counts.read += size
                    yield layout.fit(batch, queue.source)
                    if rows == self.error_limits.share_counts_from:
                        self._check_share(rows)
                elif batch.fields:
                    empty = batch
        if not rows:
            yield empty
        elif self.error_limits.group > 1:
            self._check_share(rows)

    def _rationed(self, batches: Iterator[Batch]) -> Iterator[Batch]:
        """The ration may change after each. No short rest is cut off."""
        for batch in batches:
            while self._exceeds_ration(batch):
                ration = self.ration
                yield batch.slice(0, ration)
                batch = batch.slice(ration)
            yield batch

    def _exceeds_ration(self, batch: Batch) -> bool:
        return 0 < 2 * self.ration < len(batch)

    def upcoming(self, count: int) -> list[Batch]:
        """Batches that have arrived and that `read` will give as they are. It looks as far as `count` of them."""
        while len(self._upcoming) < count and any(len(queue.spool) for queue in self._main_inputs):
            if taken := self.port.take(self._main_inputs, self.batch_rows):
                queue, batches = taken
                self._upcoming.append((queue, list(_joined(batches))))
        return [batches[0] for _, batches in self._upcoming if not self._exceeds_ration(batches[0])]

    def _limit_passed(self, count: int, last: Failure) -> TooManyRejected | None:
        row = self._rows_before + last.row + 1 if self.counts.read else 0
        return self.error_limits.passed_at(self.counts.rejected + count, row)

    def _check_share(self, read: int) -> None:
        if error := self.error_limits.passed(self.counts.rejected, read):
            raise error

    def _take(self, queues: Sequence[Queue]) -> tuple[Queue, list[Batch]] | None:
        if self._upcoming and self._upcoming[0][0] in queues:
            self.stop.check()
            return self._upcoming.popleft()
        return self.port.take(queues, self.batch_rows)


def _held(queues: Sequence[Queue]) -> int:
    rows = 0
    for queue in queues:
        if queue.spool.held:
            rows += queue.spool.rows_held
    return rows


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
        group = list(alike)
        batch = Batch.concat(list(filter(len, group)) or group[:1])  # an empty one has types for its unused columns
        yield Batch(batch.fields, batch.frame.rechunk()) if len(batches) > _MOST_CHUNKS else batch
