"""Adds up where a run's time and rows went."""

import threading
from collections import defaultdict

from pykitchen.engine.events import EntryEnded, Event, FileBegan, FileEnded, StepsEnded
from pykitchen.watchers.history.runs import PartRecord


class _Total:
    def __init__(self) -> None:
        self.calls = 0
        self.seconds = 0.0
        self.rows = 0
        self.errors = 0


class Timings:
    reads = (FileBegan, EntryEnded, StepsEnded, FileEnded)

    def __init__(self) -> None:
        self._totals: defaultdict[tuple[str, str], _Total] = defaultdict(_Total)
        """By file and name."""
        self._files: dict[str, str] = {}
        """By run id."""
        self._adding = threading.Lock()

    def __call__(self, event: Event) -> None:
        match event:
            case FileBegan():
                self._files[event.run] = event.file
            case EntryEnded():
                self._add_entry(event)
            case StepsEnded():
                self._add_steps(event)
            case FileEnded():
                del self._files[event.run]

    def parts(self) -> list[PartRecord]:
        with self._adding:
            return [
                PartRecord(file, name, total.calls, round(total.seconds, 6), total.rows, total.errors)
                for (file, name), total in self._totals.items()
            ]

    def _add_entry(self, entry: EntryEnded) -> None:
        with self._adding:
            total = self._totals[self._files[entry.run], entry.name]
            total.calls += 1
            total.seconds += entry.seconds
            total.errors += entry.errors

    def _add_steps(self, ended: StepsEnded) -> None:
        file = self._files[ended.run]
        with self._adding:
            for step in ended.steps:
                total = self._totals[file, step.name]
                if step.copy == 0:
                    total.calls += 1
                total.seconds += step.seconds - step.waited
                total.rows += step.rows
                total.errors += step.counts.errors
