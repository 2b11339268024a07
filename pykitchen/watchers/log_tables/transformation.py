"""The transformation, step, performance and metrics log tables."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.engine.events import Event, StepsCounted, StepsEnded
from pykitchen.engine.execution import Execution, now
from pykitchen.engine.result import Counts, Result
from pykitchen.model.log_tables import Kind, LogTable
from pykitchen.watchers.log_tables import date_range
from pykitchen.watchers.log_tables.performance import Snapshots, counters
from pykitchen.watchers.log_tables.recorder import Recorder
from pykitchen.watchers.log_tables.store import Record, Store

MOST_SNAPSHOTS = 1000
"""This many are written without waiting for the interval or the end."""


class TransformationRecorder(Recorder):
    kind = Kind.TRANS
    reads = (StepsCounted, StepsEnded)

    def __init__(self, execution: Execution[Any], above: Recorder | None) -> None:
        super().__init__(execution, above)
        self._snapshots: Snapshots | None = None
        self._latest: StepsCounted | StepsEnded = StepsCounted(execution.id, [], Counts())
        self._noting = threading.Lock()

    def begin(self) -> None:
        super().begin()
        table = self.tables.get(Kind.TRANS_PERFORMANCE)
        wanted = self.execution.definition.header.flag("capture_step_performance")
        if table and wanted and (Kind.TRANS in self.tables or table.interval > 0):
            self._watch_performance(table)

    def _watch_performance(self, table: LogTable) -> None:
        snapshots = Snapshots(self.execution.definition, self.execution.variables)
        self._snapshots = snapshots
        draining = threading.Lock()

        def write() -> None:
            with draining:
                self.append(table, snapshots.drain())

        def take() -> None:
            snapshots.take(self._sampled().steps)
            if len(snapshots.unwritten) > (snapshots.unwritten.maxlen or MOST_SNAPSHOTS):
                write()

        self.every(snapshots.seconds, take)
        if table.interval > 0:
            self.every(table.interval, write)

    def _note(self, event: Event) -> None:
        """A sample that another thread has taken may arrive behind the final counts."""
        with self._noting:
            if isinstance(event, StepsCounted | StepsEnded) and not isinstance(self._latest, StepsEnded):
                self._latest = event

    def _sampled(self) -> StepsCounted | StepsEnded:
        self.execution.run.events.sample(self.execution.id)
        return self._latest

    def _find_range(self, store: Store) -> None:
        self.replay_date, self.dependency_date = date_range.for_transformation(self.execution, store)

    def _progress(self) -> Record:
        latest = self._sampled()
        return counters(latest.counts) | {"ERRORS": sum(step.counts.errors for step in latest.steps)}

    def _outcome(self, result: Result) -> tuple[str, Record]:
        """A run that was aborted without an error has not loaded its date range either."""
        status = "stop" if result.errors or self.execution.stop.is_set else "end"
        return status, {**self._progress(), "ERRORS": int(result.errors)}

    def _details(self) -> dict[Kind, Sequence[Record]]:
        details: dict[Kind, Sequence[Record]] = {Kind.METRICS: self._metrics()}
        if table := self.tables.get(Kind.STEP):
            details[Kind.STEP] = [
                {
                    **counters(step.counts),
                    "CHANNEL_ID": self.channel_of(step.subject),
                    "STEPNAME": step.name,
                    "STEP_COPY": step.copy,
                    "LOG_FIELD": self.log_text(table, "start", step.subject),
                }
                for step in self._latest.steps
            ]
        if self._snapshots:
            self._snapshots.take(self._latest.steps)
            details[Kind.TRANS_PERFORMANCE] = self._snapshots.drain()
        return details

    def _metrics(self) -> list[Record]:
        what = {"METRICS_CODE": "METRIC_TRANSFORMATION_EXECUTION", "METRICS_DESCRIPTION": "Execute a transformation"}
        moments = {"START": self.execution.started, "STOP": now()} if self.execution.run.gathers_metrics else {}
        return [{**what, "METRICS_TYPE": kind, "METRICS_DATE": date} for kind, date in moments.items()]

    def _parts(self) -> Iterator[tuple[str, Record]]:
        for step in self._latest.steps:
            record = {"LOGGING_OBJECT_TYPE": "STEP", "OBJECT_NAME": step.name, "OBJECT_COPY": str(step.copy)}
            yield step.subject, record
