"""Sums the counts of each step over its copies and calls."""

import threading

from pykitchen.engine.events import Event, FileBegan, FileEnded, StepsEnded
from pykitchen.engine.result import Counts


class Totals:
    reads = (FileBegan, StepsEnded, FileEnded)

    def __init__(self) -> None:
        self.counts: dict[tuple[str, str], Counts] = {}
        """By transformation name and step name."""
        self._names: dict[str, str] = {}
        self._adding = threading.Lock()

    def __call__(self, event: Event) -> None:
        match event:
            case FileBegan():
                self._names[event.run] = event.name
            case StepsEnded():
                with self._adding:
                    for step in event.steps:
                        key = self._names[event.run], step.name
                        self.counts[key] = self.counts.get(key, Counts()) + step.counts
            case FileEnded():
                del self._names[event.run]
