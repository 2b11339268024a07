"""The contracts that steps implement."""

from collections.abc import Iterable, Iterator, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import polars as pl

from pykitchen.core.errors import BadRows, Failure, KettleError
from pykitchen.engine import registry
from pykitchen.engine.component import Component, S
from pykitchen.engine.context import StepContext
from pykitchen.engine.outputs import Output, Rejected
from pykitchen.engine.result import FileKind, ResultFile
from pykitchen.engine.uses import Used, Uses
from pykitchen.storage import File
from pykitchen.values import sizes
from pykitchen.values.batch import ONE_ROW, Batch
from pykitchen.values.exact import row_numbers
from pykitchen.values.fields import Fields

if TYPE_CHECKING:
    from pykitchen.db.session import Session

FIRST_RATION = 250


class KeepsWrites:
    """For a step with an open transaction, which Kettle commits when an Abort step without an error ends the run.

    Such a step is not interrupted then. It takes the rows that it has been handed, and ends with its input.
    """

    keeps_past_error_limit = False
    """Kettle also commits it when the step fails for a limit of its error hop."""

    def keep_written(self) -> None:
        """Commit. Called in place of `finish`."""
        raise NotImplementedError


class Step(Component[S]):
    """A step that drives itself: a source, or one that reads its inputs in an order of its own.

    It should yield a batch even if it has no rows, so that later steps learn its fields.
    """

    error_code: ClassVar[str | None] = None
    """The code of rejected rows. Without one the step has no error handling, and an error hop is an ordinary hop."""
    any_layout: ClassVar[bool] = False
    """Batches of unlike inputs arrive as they are, not in the layout of the first."""
    needs_own_driver: ClassVar[bool] = False
    """Its connection does not go through JDBC even if the user has chosen that."""
    seldom_connects: ClassVar[bool] = False
    """It may name a connection without logging in, so no login is made ready for it."""
    comments_fields: ClassVar[bool] = False
    """In Kettle, the fields that it makes carry their names as comments."""
    injection_replaces_lists: ClassVar[bool] = False
    """Kettle's older way of injecting drops the template's own list entries; the newer way writes over them."""
    ignored_injection_keys: ClassVar[tuple[str, ...]] = ()
    """Those of tags that cannot change a result."""

    def __init__(self, settings: S, context: StepContext) -> None:
        copy = context.copy
        self.settings = settings
        self.context = context
        self.copy = copy
        self.name = copy.part.name
        self.log = copy.log
        self.variables = copy.variables
        self.stop = copy.stop
        self.resources = copy.resources
        self.counts = copy.counts
        self.batch_rows = copy.batch_rows

    @staticmethod
    def uses(settings: S) -> Uses | None:
        """The incoming values that it needs. None is all of them."""
        return None

    @cached_property
    def used_from_here(self) -> Used:
        """The fields that it or a later step needs. Ask only once rows move."""
        later = self.copy.port.used_downstream()
        own = self.uses(self.settings)
        return Used(None if own is None or later is None else [*own.fields, *later])

    @cached_property
    def used_later(self) -> Used:
        """The fields that a later step needs. Ask only once rows move."""
        return Used(self.copy.port.used_downstream())

    def start(self) -> None:
        """Connect and open, before any row moves. A failure here is pan's exit 3."""

    def run(self) -> Iterator[Output]:
        raise NotImplementedError

    def can_reject(self) -> bool:
        """Whether an error hop is one, for a step whose settings decide that."""
        return self.error_code is not None

    def sorts_by(self, fields: Fields, keys: Sequence[int]) -> bool:
        """Whether its rows are certain to leave in the ascending order of the fields at these positions."""
        return False

    def read(self, step: str | None = None) -> Iterator[Batch]:
        """The rows of the named step, or else of all inputs that are not declared as `Info`.

        An input without rows gives one empty batch. One that fails raises `Stopped`, so code behind the loop only
        runs once everything has really been read.
        """
        return self.copy.read(step)

    def connect(self, connection: str, database: str = "", with_copies: bool = False) -> "Session":
        """A session for this step, closed when it ends. What is not committed by then is rolled back.

        `with_copies`, all copies of the step take turns in one transaction, so that none waits for another's lock.
        """
        return self.resources.enter_context(
            self.context.session(connection, database, with_copies, self.needs_own_driver)
        )

    def add_result_file(self, file: File, kind: FileKind = FileKind.GENERAL, comment: str = "") -> None:
        self.context.add_result_file(ResultFile(file, kind, self.context.definition.name, self.name, comment))


class Operator(Step[S]):
    """A step that is handed its input, a batch at a time."""

    starts_alone: ClassVar[bool] = False
    """Without an input hop, it is given one row that has no fields."""
    adds_any_size: ClassVar[bool] = False
    """It works out values of any length for all its rows at once. So it gets few, and then as many as those allow."""

    def bind(self, fields: Fields) -> None:
        """Prepare, once the incoming fields are known. If no row follows, an error here is dropped."""

    def process(self, batch: Batch) -> Batch | Iterable[Output]:
        """Handle a batch, which is empty if the input has no rows at all.

        Raise `BadRows` only before anything is changed or yielded: the call is then repeated without those rows.
        Later, yield `Rejected`.
        """
        raise NotImplementedError

    def finish(self) -> Iterable[Output]:
        """Flush and commit. Called only if all the input has been read and nothing has failed."""
        return ()

    def run(self) -> Iterator[Output]:
        bound = False
        if self.adds_any_size:
            self.copy.ration = FIRST_RATION
        batches = [ONE_ROW] if self.starts_alone and not self.copy.has_input else self.read()
        for batch in batches:
            try:
                if not bound:
                    self.bind(batch.fields)
                    bound = True
                outputs = self._process_good_rows(batch)
                yield from self._measured(batch, outputs) if self.adds_any_size else outputs
            except KettleError:
                if len(batch):
                    raise
        yield from self.finish()

    def _measured(self, batch: Batch, outputs: Iterator[Output]) -> Iterator[Output]:
        """Sets the next ration by the bytes that the rows have gained."""
        gained = -batch.bytes
        for output in outputs:
            if isinstance(output, Batch):
                gained += output.bytes
            yield output
        if len(batch):
            self.copy.ration = sizes.fitting(len(batch), gained)

    def _process_good_rows(self, batch: Batch) -> Iterator[Output]:
        rows = batch
        failures: list[Failure] = []
        kept: pl.Series | None = None
        while True:
            produced = False
            try:
                outputs = self.process(rows)
                for output in [outputs] if isinstance(outputs, Batch) else outputs:
                    produced = True
                    if kept is not None and isinstance(output, Rejected) and output.batch is rows:
                        due, failures = _interleaved(_in_batch(output.failures, kept), failures)
                        yield Rejected(batch, due)
                    else:
                        yield output
                break
            except BadRows as bad:
                if produced or not len(rows):
                    raise KettleError(str(bad)) from None
                kept = row_numbers(len(batch)) if kept is None else kept
                failures += _in_batch(bad.failures, kept)
                failures.sort(key=lambda failure: failure.row)
                kept = self._still_to_process(kept, failures)
                rows = batch.take(kept)
        if failures:
            yield Rejected(batch, failures)

    def _still_to_process(self, rows: pl.Series, failures: list[Failure]) -> pl.Series:
        """Neither those that have failed, nor those behind the failure that ends the step."""
        good = rows.filter(~rows.is_in([failure.row for failure in failures]))
        if not self.copy.has_error_hop:
            return good.filter(good < failures[0].row)
        if excess := self.copy.first_excess(failures):
            return good.filter(good < failures[excess.failures - 1].row)
        return good


def step_class(step_type: str) -> type[Step[Any]]:
    """Raises `Unsupported` for an unknown type."""
    found: type[Step[Any]] = registry.find(registry.STEPS, step_type)
    return found


def _in_batch(failures: Sequence[Failure], kept: pl.Series) -> list[Failure]:
    """The failures of the `kept` rows, with their positions in the whole batch."""
    rows = kept.gather([failure.row for failure in failures])
    return [failure._replace(row=row) for failure, row in zip(failures, rows, strict=True)]


def _interleaved(new: list[Failure], waiting: list[Failure]) -> tuple[list[Failure], list[Failure]]:
    """The failures up to the last new one in the order of their rows, and those that go on waiting."""
    last = max((failure.row for failure in new), default=-1)
    due = new + [failure for failure in waiting if failure.row < last]
    return sorted(due, key=lambda failure: failure.row), [failure for failure in waiting if failure.row > last]
