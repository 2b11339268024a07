"""Adds up where a run's time and rows went."""

import threading

from pykitchen.engine.events import EntryEnded, Event, FileBegan, FileEnded, StepsEnded
from pykitchen.watchers.history.runs import PartRecord


class Timings:
    reads = (FileBegan, EntryEnded, StepsEnded, FileEnded)

    def __init__(self) -> None:
        self.parts: dict[tuple[str, str], PartRecord] = {}
        self._files: dict[str, str] = {}
        """By run id."""
        self._adding = threading.Lock()

    def __call__(self, event: Event) -> None:
        match event:
            case FileBegan():
                self._files[event.run] = event.file
            case EntryEnded():
                self._add(event.run, event.name, 1, event.seconds, 0, event.errors)
            case StepsEnded():
                for step in event.steps:
                    busy = step.seconds - step.waited
                    calls = 1 if step.copy == 0 else 0
                    self._add(event.run, step.name, calls, busy, step.rows, step.counts.errors)
            case FileEnded():
                del self._files[event.run]

    def _add(self, run: str, name: str, calls: int, seconds: float, rows: int, errors: int) -> None:
        key = self._files[run], name
        with self._adding:
            old = self.parts.get(key) or PartRecord(*key)
            seconds = round(old.seconds + seconds, 6)
            self.parts[key] = PartRecord(*key, old.calls + calls, seconds, old.rows + rows, old.errors + errors)
