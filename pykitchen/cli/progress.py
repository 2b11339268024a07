"""On a terminal: a live table of the running steps. It appears only once a run has taken a second."""

import sys
import threading

from pykitchen.core import threads
from pykitchen.engine.events import Event, Events, FileBegan, FileEnded, StepsCounted, StepState

DELAY_SECONDS = 1
REFRESH_SECONDS = 0.25


class Progress:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._running: dict[str, tuple[str, list[StepState]]] = {}
        """By run id: the file's name, and its steps as they were last counted."""
        self._over = threading.Event()
        events.subscribe(self._read, (FileBegan, StepsCounted, FileEnded))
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

    def _read(self, event: Event) -> None:
        match event:
            case FileBegan():
                self._running[event.run] = event.name, []
            case StepsCounted() if running := self._running.get(event.run):
                running[1][:] = event.steps
            case FileEnded():
                del self._running[event.run]

    def _rows(self) -> list[tuple[str, str, int, int, str]]:
        self._events.sample()
        return [
            (name, step.subject, step.rows, int(step.rows / max(step.seconds, 1e-3)), step.state)
            for name, steps in self._running.copy().values()
            for step in steps
        ]
