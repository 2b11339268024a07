"""Abort: stops the transformation at the row after a threshold."""

from collections.abc import Iterator
from enum import Enum

from pykitchen.api import Batch, Effects, KettleError, Step, Tags, tag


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


class Abort(Step[Settings]):
    any_layout = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(stays_because="it acts on the whole run", watches_others=s.mode == Mode.SAFE_STOP)

    def run(self) -> Iterator[Batch]:
        s, passed = self.settings, 0
        mode = s.mode or (Mode.ERROR if s.with_error else Mode.QUIET)
        batches = self.read()
        for batch in batches:
            allowed = batch.slice(0, max(s.threshold - passed, 0))
            if s.log_rows:
                for number, row in enumerate(allowed.text_rows(), start=passed + 1):
                    self.log.minimal(f"Seen row nr {number} : {_shown(row)}")
            passed += len(allowed)
            if len(allowed) == len(batch):
                yield batch
                continue
            if mode != Mode.SAFE_STOP:
                self.counts.read = passed + 1
            yield batch.slice(0, len(allowed) + 1)
            row = batch.slice(len(allowed), 1).text_rows()[0]
            self.log.error(f'Row nr {passed + 1} causing abort "{_LABELS[mode]}": {_shown(row)}')
            message = s.message or f"Aborting after having seen {passed + 1} rows."
            self.context.announce_abort()
            if mode == Mode.ERROR:
                raise KettleError(message)
            self.log.error(message)
            if mode == Mode.QUIET:
                self.context.abort_quietly()
                return
            self.context.end_sources()
            yield batch.slice(len(allowed) + 1)
            yield from batches


def _shown(row: tuple[str | None, ...]) -> str:
    return ", ".join(f"[{'null' if value is None else value}]" for value in row)
