"""The transformation, step, performance and metrics log tables."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.engine.execution import Execution, now
from pykitchen.engine.log_tables import date_range
from pykitchen.engine.log_tables.performance import Snapshots, counters
from pykitchen.engine.log_tables.recorder import Recorder
from pykitchen.engine.log_tables.store import Record, Store
from pykitchen.engine.log_tables.tables import Kind, LogTable
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun

MOST_SNAPSHOTS = 1000
"""This many are written without waiting for the interval or the end."""


class TransformationRecorder(Recorder):
    kind = Kind.TRANS
    execution: TransformationRun
    _snapshots: Snapshots | None = None

    def began(self, execution: Execution[Any]) -> None:
        super().began(execution)
        table = self.tables.get(Kind.TRANS_PERFORMANCE)
        wanted = execution.definition.header.flag("capture_step_performance")
        if table and wanted and (Kind.TRANS in self.tables or table.interval > 0):
            self._watch_performance(table)

    def _watch_performance(self, table: LogTable) -> None:
        snapshots = self._snapshots = Snapshots(self.execution)
        draining = threading.Lock()

        def write() -> None:
            with draining:
                self.append(table, snapshots.drain())

        def take() -> None:
            snapshots.take()
            if len(snapshots.unwritten) > (snapshots.unwritten.maxlen or MOST_SNAPSHOTS):
                write()

        self.every(snapshots.seconds, take)
        if table.interval > 0:
            self.every(table.interval, write)

    def _find_range(self, store: Store) -> None:
        self.replay_date, self.dependency_date = date_range.for_transformation(self.execution, store)

    def _progress(self) -> Record:
        return counters(self.execution.counted()) | {"ERRORS": sum(c.counts.errors for c in self.execution.copies)}

    def _outcome(self, result: Result) -> tuple[str, Record]:
        """A run that was aborted without an error has not loaded its date range either."""
        return "stop" if result.errors or self.execution.stop.is_set else "end", {
            **self._progress(),
            "ERRORS": int(result.errors),
        }

    def _details(self) -> dict[Kind, Sequence[Record]]:
        details: dict[Kind, Sequence[Record]] = {Kind.METRICS: self._metrics()}
        if table := self.tables.get(Kind.STEP):
            details[Kind.STEP] = [
                {
                    **counters(copy.counts),
                    "CHANNEL_ID": self.channel_of(copy.log.subject),
                    "STEPNAME": copy.part.name,
                    "STEP_COPY": copy.number,
                    "LOG_FIELD": self.log_text(table, "start", copy.log.subject),
                }
                for copy in self.execution.copies
            ]
        if self._snapshots:
            self._snapshots.take()
            details[Kind.TRANS_PERFORMANCE] = self._snapshots.drain()
        return details

    def _metrics(self) -> list[Record]:
        what = {"METRICS_CODE": "METRIC_TRANSFORMATION_EXECUTION", "METRICS_DESCRIPTION": "Execute a transformation"}
        moments = {"START": self.execution.started, "STOP": now()} if self.execution.run.gathers_metrics else {}
        return [{**what, "METRICS_TYPE": kind, "METRICS_DATE": date} for kind, date in moments.items()]

    def _parts(self) -> Iterator[tuple[str, Record]]:
        for copy in self.execution.copies:
            record = {"LOGGING_OBJECT_TYPE": "STEP", "OBJECT_NAME": copy.part.name, "OBJECT_COPY": str(copy.number)}
            yield copy.log.subject, record
