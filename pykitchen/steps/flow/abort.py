"""Abort: stops the transformation at the row after a threshold.

>>> show(grid("id:Integer", [1, 2, 3]), step("Abort", row_threshold=2, message="Too many rows"))
Row nr 3 causing abort "Abort and log as an error": [3]
Too many rows...
"""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import Batch, Effects, KettleError, Step, Tags, tag
from pykitchen.values.batch import shown_row


class Mode(Enum):
    ERROR = "ABORT_WITH_ERROR"
    QUIET = "ABORT"
    SAFE_STOP = "SAFE_STOP"


_LABELS = {
    Mode.ERROR: "Abort and log as an error",
    Mode.QUIET: "Abort the running transformation",
    Mode.SAFE_STOP: "Stop input processing",
}


class Settings(Tags):
    threshold: int = tag("row_threshold", "The rows to let pass.", variables=True)
    message: str = tag("message", "What to log.", variables=True)
    log_rows: bool = tag("always_log_rows", "Log the rows that pass.")
    mode: Mode | None = tag("abort_option", "Fail, stop without failing, or stop only the sources.")
    with_error: bool = tag("abort_with_error", "Whether to fail, in files without <abort_option>.", default=True)

    @property
    def chosen_mode(self) -> Mode:
        return self.mode or (Mode.ERROR if self.with_error else Mode.QUIET)


class Abort(Step[Settings]):
    any_layout = True

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(stays_because="it acts on the whole run", watches_others=settings.mode == Mode.SAFE_STOP)

    def run(self) -> Iterator[Batch]:
        passed = 0
        batches = self.read()
        for batch in batches:
            allowed = batch.slice(0, max(self.settings.threshold - passed, 0))
            if self.settings.log_rows:
                for number, row in enumerate(allowed.text_rows(), start=passed + 1):
                    self.log.minimal(f"Seen row nr {number} : {shown_row(row)}")
            passed += len(allowed)
            if len(allowed) == len(batch):
                yield batch
                continue
            safe_stop = self.settings.chosen_mode == Mode.SAFE_STOP
            if not safe_stop:
                self.counts.read = passed + 1
            yield batch.slice(0, len(allowed) + 1)
            self._abort(batch.slice(len(allowed), 1), passed + 1)
            if safe_stop:
                yield batch.slice(len(allowed) + 1)
                yield from batches
            return

    def _abort(self, row: Batch, number: int) -> None:
        mode = self.settings.chosen_mode
        self.log.error(f'Row nr {number} causing abort "{_LABELS[mode]}": {shown_row(row.text_rows()[0])}')
        message = self.settings.message or f"Aborting after having seen {number} rows."
        self.context.announce_abort()
        if mode == Mode.ERROR:
            raise KettleError(message)
        self.log.error(message)
        if mode == Mode.QUIET:
            self.context.abort_quietly()
        else:
            self.context.end_sources()
