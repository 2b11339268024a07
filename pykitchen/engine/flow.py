"""What the steps of one running transformation have in common, and can do to it."""

import math
from functools import cached_property
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from pykitchen.core.errors import KettleError
from pykitchen.engine.copy import Copy
from pykitchen.engine.execution import Call, Execution
from pykitchen.engine.hops import Traffic
from pykitchen.engine.plan import plan_of
from pykitchen.engine.result import Counts, ResultFile
from pykitchen.model.definitions import Transformation
from pykitchen.values.batch import Batch

if TYPE_CHECKING:
    from pykitchen.db.sessions import Sessions

SMALL_ROWSET = 100
"""Up to this size it is set so that no step gets far ahead, such as a look-up of the insert behind it."""

C = TypeVar("C", bound=Copy)


class Flow(Execution[Transformation], Generic[C]):
    def __init__(self, definition: Transformation, call: Call) -> None:
        super().__init__(definition, call)
        self.plan = plan_of(definition)
        self.traffic = Traffic()
        self.batch_rows = self.run.batch_rows
        rowset = definition.header.get("size_rowset").strip()
        if rowset.isdecimal() and 0 < int(rowset) <= SMALL_ROWSET:
            self.traffic.hold_one_batch()
            self.batch_rows = min(self.batch_rows, math.ceil(int(rowset) / 2))  # a hop holds one, and its reader one
        self._aborted_quietly = False
        self.copies: list[C] = []
        self.stopped_safely = False
        self.result_rows: list[Batch] | None = None
        """Once a step has set this, it replaces the rows of the previous result."""
        self.result_files: dict[str, ResultFile] = {}
        self.shared: dict[object, Any] = {}
        """For state that several steps or copies share, such as a named counter."""

    @cached_property
    def sessions(self) -> "Sessions":
        from pykitchen.db.sessions import Sessions

        return Sessions(self.definition, self.definition.header.flag("unique_connections"), self.plan.connecting)

    def halt(self, failed: Copy) -> None:
        """Stop all that is not downstream of a failed copy. What is gets the rows before the failure, then stops."""
        downstream = failed.port.downstream()
        for copy in self.copies:
            if copy is not failed and copy.port not in downstream and not copy.keeps_evidence:
                copy.stop.set()

    def abort_quietly(self) -> None:
        """Stop without an error. What has been written to databases stays."""
        self.traffic.aborted_quietly = True
        self._aborted_quietly = True
        self.stop.set()

    @property
    def is_aborted_quietly(self) -> bool:
        """Itself or a transformation that it runs in, and nothing has failed."""
        runs = [run for run in self.lineage() if isinstance(run, Flow)]
        has_failed = any(copy.counts.errors for run in runs for copy in run.copies)
        return any(run._aborted_quietly for run in runs) and not has_failed

    def copies_of(self, step: str) -> list[C]:
        return [copy for copy in self.copies if copy.port.name == step.lower()]

    def copy_of(self, step: str, number: int) -> C:
        copies = self.copies_of(step)
        if number >= len(copies):
            raise KettleError(f"The step [{step}] has no copy {number}" if copies else f"No step [{step}] is running")
        return copies[number]

    def counted(self) -> Counts:
        """The result's counters so far."""
        return Counts(
            **{
                counter: sum(getattr(copy.counts, counter) for copy in self.copies_of(step))
                for counter, step in self.definition.counted_steps.items()
            }
        )

    def end_sources(self) -> None:
        """A safe stop: the steps without input end as if they had no more rows, and the rest finish their work."""
        self.stopped_safely = True
        for copy in self.copies:
            copy.ends_early = not copy.port.inputs
