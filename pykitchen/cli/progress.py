"""On a terminal: a live table of the running steps. It appears only once a run has taken a second."""

import sys
import threading

from pykitchen.core import threads
from pykitchen.watchers.progress import Progress

DELAY_SECONDS = 1
REFRESH_SECONDS = 0.25


class ProgressTable:
    def __init__(self, progress: Progress) -> None:
        self._progress = progress
        self._over = threading.Event()
        self._thread = threads.start(self._show)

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
        return [
            (running.name, step.subject, step.rows, int(step.rows / max(step.seconds, 1e-3)), step.state)
            for running in self._progress.now()
            for step in running.steps
        ]
