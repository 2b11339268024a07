"""How far the steps that are running have got."""

from typing import NamedTuple

from pykitchen.engine.events import Event, Events, FileBegan, FileEnded, StepsCounted, StepState


class Running(NamedTuple):
    name: str
    """Of the job or transformation."""
    steps: list[StepState]
    """As they were last counted."""


class Progress:
    def __init__(self, events: Events) -> None:
        self._events = events
        self._running: dict[str, Running] = {}
        """By run id."""
        events.subscribe(self._read, (FileBegan, StepsCounted, FileEnded))

    def now(self) -> list[Running]:
        self._events.sample()
        return list(self._running.values())

    def _read(self, event: Event) -> None:
        match event:
            case FileBegan():
                self._running[event.run] = Running(event.name, [])
            case StepsCounted() if running := self._running.get(event.run):
                running.steps[:] = event.steps
            case FileEnded():
                del self._running[event.run]
