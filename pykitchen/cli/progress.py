"""On a terminal: a live table of the running steps. It appears only once a run has taken a second."""

import sys
import threading
import time
from typing import Any

from pykitchen import threads
from pykitchen.engine.execution import Execution, Watcher
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun

DELAY_SECONDS = 1
REFRESH_SECONDS = 0.25


class Progress(Watcher):
    def __init__(self) -> None:
        self._running: dict[TransformationRun, float] = {}
        self._over = threading.Event()
        self._thread = threads.start(self._show)

    def began(self, execution: Execution[Any]) -> None:
        if isinstance(execution, TransformationRun):
            self._running[execution] = time.monotonic()

    def ended(self, execution: Execution[Any], result: Result) -> None:
        if isinstance(execution, TransformationRun):
            del self._running[execution]

    def close(self) -> None:
        self._over.set()
        self._thread.join()

    def _show(self) -> None:
        if self._over.wait(DELAY_SECONDS):
            return
        from rich.live import Live

        from pykitchen.cli.tables import table

        with Live(auto_refresh=False, transient=True, redirect_stderr=sys.stderr.isatty()) as live:
            while not self._over.wait(REFRESH_SECONDS):
                rows = self._rows()
                live.update(table(["Transformation", "Step", "Rows", "Rows/s", ""], rows) if rows else "", refresh=True)

    def _rows(self) -> list[tuple[str, str, int, int, str]]:
        found = []
        for transformation, began in self._running.copy().items():
            for copy in transformation.copies:
                rows, seconds = max(copy.counts.read, copy.counts.written), copy.seconds or time.monotonic() - began
                state = "failed" if copy.counts.errors else "done" if copy.port.ended else "running"
                found.append(
                    (transformation.definition.name, copy.log.subject, rows, int(rows / max(seconds, 1e-3)), state)
                )
        return found
