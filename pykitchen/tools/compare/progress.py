"""On a terminal: what compare is doing, and a bar while it reads the results."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich import progress
from rich.console import Console


class Progress:
    def __init__(self, display: progress.Progress) -> None:
        self._display = display
        self._task = display.add_task("", total=None)
        self._total = 0
        self._done = 0

    def begin(self, what: str, total_bytes: int = 0) -> None:
        self._display.remove_task(self._task)
        self._task = self._display.add_task(what, total=total_bytes or None)
        self._total = total_bytes
        self._done = 0

    def advance(self, more_bytes: int) -> None:
        """Rows that differ are read again, so the end may move away."""
        self._done += more_bytes
        self._display.update(self._task, completed=self._done, total=max(self._total, self._done * 1.05))


@contextmanager
def shown() -> Iterator[Progress]:
    console = Console(stderr=True)
    text = progress.TextColumn("{task.description}", markup=False)
    columns = text, progress.BarColumn(), progress.TaskProgressColumn(), progress.TimeElapsedColumn()
    with progress.Progress(*columns, console=console, transient=True, disable=not console.is_terminal) as display:
        yield Progress(display)
