"""Snapshots of what each step copy has done since the last one."""

from collections import deque
from dataclasses import asdict

from pykitchen.engine.execution import now
from pykitchen.engine.log_tables.store import Record
from pykitchen.engine.log_tables.tables import number
from pykitchen.engine.result import Counts
from pykitchen.engine.step_copy import StepCopy
from pykitchen.engine.transformation import TransformationRun


def counters(counts: Counts) -> dict[str, int]:
    return {"ERRORS" if name == "errors" else f"LINES_{name.upper()}": n for name, n in asdict(counts).items()}


class Snapshots:
    def __init__(self, run: TransformationRun) -> None:
        header, variables = run.definition.header, run.variables
        self.seconds = max(number(header.get("step_performance_capturing_delay"), 1000), 10) / 1000
        limit = variables.expand(header.get("step_performance_capturing_size_limit"))
        limit = limit or variables.get("KETTLE_STEP_PERFORMANCE_SNAPSHOT_LIMIT", "")
        self.unwritten = deque[list[Record]](maxlen=max(int(number(limit)), 0) or None)
        self._run = run
        self._taken = 0
        self._before: dict[StepCopy, dict[str, int]] = {}

    def take(self) -> None:
        if self._run.copies:
            self._taken += 1
            self.unwritten.append([self._of(copy) for copy in self._run.copies])

    def drain(self) -> list[Record]:
        return [record for _ in range(len(self.unwritten)) for record in self.unwritten.popleft()]

    def _of(self, copy: StepCopy) -> Record:
        before, self._before[copy] = self._before.get(copy, {}), counters(copy.counts)
        with copy.port.traffic.lock:
            inputs, outputs = (sum(q.spool.rows_held for q in side) for side in (copy.port.inputs, copy.port.outputs))
        return {
            **{field: count - before.get(field, 0) for field, count in self._before[copy].items()},
            "SEQ_NR": self._taken,
            "LOGDATE": now(),
            "STEPNAME": copy.part.name,
            "STEP_COPY": copy.number,
            "INPUT_BUFFER_ROWS": inputs,
            "OUTPUT_BUFFER_ROWS": outputs,
        }
