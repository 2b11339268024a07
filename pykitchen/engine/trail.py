"""The path that a job has taken, as a mail reports it."""

from collections import deque
from time import time_ns
from typing import NamedTuple

from pykitchen.engine.result import Result

MAX_MARKS = 5000


class Mark(NamedTuple):
    job: str
    entry: str = ""
    detail: str = ""
    event: str = ""
    """Empty for the heading of a sub-job."""
    time: int = 0
    depth: int = 0


class Trail:
    """Only the latest marks are kept."""

    def __init__(self, job: str) -> None:
        self._job = job
        self._marks = deque[Mark](maxlen=MAX_MARKS)

    def started(self, entry: str, reason: str) -> None:
        self._marks.append(Mark(self._job, entry, reason, "Start of job execution", time_ns() // 1_000_000))

    def finished(self, entry: str, result: Result) -> None:
        counts = f"nr={result.entry_number}, errors={result.errors}, exit_status={result.exit_status}"
        detail = f"[{counts}, result={str(result.ok).lower()}]"
        self._marks.append(Mark(self._job, entry, detail, "Job execution finished", time_ns() // 1_000_000))

    def include(self, called: "Trail") -> None:
        self._marks.extend([Mark(called._job), *(Mark(*mark[:-1], mark.depth + 1) for mark in called.copy())])

    def copy(self) -> deque[Mark]:
        return self._marks.copy()
