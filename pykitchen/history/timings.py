"""Adds up where a run's time and rows went."""

import threading
import time
from typing import Any

from pykitchen.engine.execution import Execution, Watcher
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun
from pykitchen.history.runs import PartRecord
from pykitchen.model.definitions import Part


class Timings(Watcher):
    def __init__(self) -> None:
        self.parts: dict[tuple[str, str], PartRecord] = {}
        self._began: dict[tuple[int, int], float] = {}
        self._adding = threading.Lock()

    def recalled(self, job: Execution[Any], entry: Part, previous: Result) -> None:
        self._began[id(job), threading.get_ident()] = time.monotonic()

    def entry_ended(self, job: Execution[Any], entry: Part, result: Result) -> None:
        seconds = time.monotonic() - self._began.pop((id(job), threading.get_ident()))
        self._add(job, entry, 1, seconds, 0, result.errors)

    def ended(self, execution: Execution[Any], result: Result) -> None:
        for copy in execution.copies if isinstance(execution, TransformationRun) else ():
            rows, busy = max(copy.counts.read, copy.counts.written), copy.seconds - copy.port.waited
            self._add(execution, copy.part, copy.number == 0, busy, rows, copy.counts.errors)

    def _add(self, execution: Execution[Any], part: Part, calls: int, seconds: float, rows: int, errors: int) -> None:
        key = str(execution.definition.file), part.name
        with self._adding:
            old = self.parts.get(key) or PartRecord(*key)
            seconds = round(old.seconds + seconds, 6)
            self.parts[key] = PartRecord(*key, old.calls + calls, seconds, old.rows + rows, old.errors + errors)
