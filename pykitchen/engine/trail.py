"""The path that a job has taken, as mails and scripts see it."""

from collections import deque
from time import time_ns
from typing import NamedTuple

from pykitchen.engine.result import Counts, Result

MAX_MARKS = 5000


class Mark(NamedTuple):
    job: str
    entry: str = ""
    detail: str = ""
    event: str = ""
    """Empty for the heading of a sub-job."""
    time: int = 0
    depth: int = 0


class EntryEnd(NamedTuple):
    """An entry's result without its rows and files, for scripts."""

    name: str
    ok: bool
    errors: int
    exit_status: int
    entry_number: int
    counts: Counts
    log_text: str
    """Kept only for an entry that failed."""


class Trail:
    """Only the latest marks are kept."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._marks: deque[Mark] = deque(maxlen=MAX_MARKS)
        self.ends: deque[EntryEnd] = deque(maxlen=MAX_MARKS)
        self.errors = 0
        """Of all entries so far."""

    def started(self, entry: str, reason: str) -> None:
        self._marks.append(Mark(self._job, entry, reason, "Start of job execution", time_ns() // 1_000_000))

    def finished(self, entry: str, result: Result) -> None:
        counts = f"nr={result.entry_number}, errors={result.errors}, exit_status={result.exit_status}"
        detail = f"[{counts}, result={str(result.ok).lower()}]"
        self._marks.append(Mark(self._job, entry, detail, "Job execution finished", time_ns() // 1_000_000))
        log_text = "" if result.ok else result.log_text
        self.ends.append(
            EntryEnd(entry, result.ok, result.errors, result.exit_status, result.entry_number, result.counts, log_text)
        )
        self.errors += result.errors

    def include(self, called: "Trail") -> None:
        deeper = [Mark(*mark[:-1], mark.depth + 1) for mark in called.copy()]
        self._marks.extend([Mark(called._job), *deeper])

    def copy(self) -> deque[Mark]:
        return self._marks.copy()
