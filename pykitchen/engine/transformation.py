"""Runs a transformation: a thread for each step copy, and a queue for each hop between two."""

import itertools
import threading
from functools import cached_property
from typing import TYPE_CHECKING, Any

from pykitchen.engine.execution import Call, Execution
from pykitchen.engine.hops import Port, Queue, Traffic
from pykitchen.engine.result import Counts, Result, ResultFile
from pykitchen.engine.step_copy import StepCopy
from pykitchen.errors import KettleError, describe
from pykitchen.model.definitions import Part, Transformation
from pykitchen.values.batch import NO_ROWS, Batch

if TYPE_CHECKING:
    from pykitchen.db.sessions import Sessions

_totalling = threading.Lock()


class TransformationRun(Execution[Transformation]):
    def __init__(self, definition: Transformation, call: Call) -> None:
        super().__init__(definition, call)
        self.traffic = Traffic()
        self.copies: list[StepCopy] = []
        self.could_start = False
        self.result_rows: list[Batch] | None = None
        """Once a step has set this, it replaces the rows of the previous result."""
        self.result_files: dict[str, ResultFile] = {}
        self.shared: dict[object, Any] = {}
        """For state that several steps or copies share, such as a named counter."""

    @cached_property
    def sessions(self) -> "Sessions":
        from pykitchen.db.sessions import Sessions

        return Sessions(self.definition, unique=self.definition.header.flag("unique_connections"))

    def halt(self, failed: StepCopy) -> None:
        """Stop all that is not downstream of a failed copy. What is gets the rows before the failure, then stops."""
        downstream, pending = set[Port](), [failed.port]
        while pending:
            found = {queue.consumer for queue in pending.pop().outputs} - downstream
            downstream |= found
            pending += found
        for copy in self.copies:
            if copy is not failed and copy.port not in downstream:
                copy.stop.set()

    def end_sources(self) -> None:
        """A safe stop: the steps without input end as if they had no more rows, and the rest finish their work."""
        for copy in self.copies:
            copy.ends_early = not copy.port.inputs

    def _execute(self) -> Result:
        self.log.basic(f"Dispatching started for transformation [{self.definition.name}]")
        errors = 0
        try:
            self._plan()
            with self.stop.calling(self._stop_copies):
                self._flow()
            if "sessions" in vars(self):
                self.sessions.end(commit=all(copy.finished for copy in self.copies))
        except KettleError as error:
            self.log.error(describe(error))
            errors += 1
        return self._result(errors)

    def _plan(self) -> None:
        copies: dict[Part, list[StepCopy]] = {}
        for part in self.definition.steps:
            count = self.variables.expand(part.node.get("copies")).strip() or "1"
            if not count.isdecimal() or not int(count):
                raise KettleError(f"The number of copies of the step [{part.name}] is [{count}]; it must be 1 or more")
            copies[part] = [StepCopy(self, part, number, int(count)) for number in range(int(count))]
        for source, target in self.definition.hops:
            pairs = zip if len(copies[source]) == len(copies[target]) else itertools.product
            for producer, consumer in pairs(copies[source], copies[target]):
                Queue(producer.port, consumer.port)
        self.copies = [copy for group in copies.values() for copy in group]

    def _flow(self) -> None:
        self.could_start = all(copy.start() for copy in self.copies)
        if not self.could_start:
            for copy in self.copies:
                copy.abandon()
            return
        threads = [threading.Thread(target=copy.run, name=copy.log.subject, daemon=True) for copy in self.copies]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()

    def _stop_copies(self) -> None:
        for copy in self.copies:
            copy.stop.set()

    def _result(self, errors: int) -> Result:
        with _totalling:
            for copy in self.copies:
                key = self.definition.name, copy.part.name
                self.run.counts[key] = self.run.counts.get(key, Counts()) + copy.counts
        errors += sum(copy.counts.errors for copy in self.copies) or self.call.stop.is_set
        most = Counts(*(max((getattr(c.counts, name) for c in self.copies), default=0) for name in Counts.__slots__))
        result = self.call.previous.but(ok=not errors, errors=errors, counts=most)
        if self.result_rows is not None:
            result = result.but(rows=Batch.concat(self.result_rows) if self.result_rows else NO_ROWS)
        return result.with_files(*self.result_files.values())
