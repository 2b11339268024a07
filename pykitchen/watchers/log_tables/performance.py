"""Snapshots of what each step copy has done since the last one."""

from collections import deque
from collections.abc import Sequence
from dataclasses import asdict

from pykitchen.core.variables import Variables
from pykitchen.engine.events import StepState
from pykitchen.engine.execution import now
from pykitchen.engine.result import Counts
from pykitchen.model.definitions import Definition
from pykitchen.model.log_tables import number
from pykitchen.watchers.log_tables.store import Record


def counters(counts: Counts) -> dict[str, int]:
    return {"ERRORS" if name == "errors" else f"LINES_{name.upper()}": n for name, n in asdict(counts).items()}


class Snapshots:
    def __init__(self, definition: Definition, variables: Variables) -> None:
        header = definition.header
        self.seconds = max(number(header.get("step_performance_capturing_delay"), 1000), 10) / 1000
        limit = variables.expand(header.get("step_performance_capturing_size_limit"))
        limit = limit or variables.get("KETTLE_STEP_PERFORMANCE_SNAPSHOT_LIMIT", "")
        self.unwritten: deque[list[Record]] = deque(maxlen=max(int(number(limit)), 0) or None)
        self._taken = 0
        self._before: dict[str, dict[str, int]] = {}

    def take(self, steps: Sequence[StepState]) -> None:
        if steps:
            self._taken += 1
            self.unwritten.append([self._of(step) for step in steps])

    def drain(self) -> list[Record]:
        return [record for _ in range(len(self.unwritten)) for record in self.unwritten.popleft()]

    def _of(self, step: StepState) -> Record:
        before = self._before.get(step.subject, {})
        self._before[step.subject] = counters(step.counts)
        return {
            **{field: count - before.get(field, 0) for field, count in self._before[step.subject].items()},
            "SEQ_NR": self._taken,
            "LOGDATE": now(),
            "STEPNAME": step.name,
            "STEP_COPY": step.copy,
            "INPUT_BUFFER_ROWS": step.rows_before,
            "OUTPUT_BUFFER_ROWS": step.rows_behind,
        }
