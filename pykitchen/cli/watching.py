"""What the command line keeps of a run, and shows while it lasts: resume state, progress and metrics."""

import sys
from typing import Any

from pykitchen.cli.options import CommandLine, run_to_resume
from pykitchen.cli.progress import ProgressTable
from pykitchen.core.errors import KettleError
from pykitchen.core.log import Level, Log
from pykitchen.engine.execution import Execution
from pykitchen.watchers.history.doubts import Resume
from pykitchen.watchers.history.flows import by_file
from pykitchen.watchers.history.recording import Recording
from pykitchen.watchers.history.resuming import Resumer
from pykitchen.watchers.progress import Progress


def resume_of(line: CommandLine) -> Resume | None:
    number = run_to_resume(line)
    if number is not None or line.flag("resume"):
        return Resume(number, line.flag("confirm"))
    if line.get("resume").upper() not in ("", "N", "NO", "FALSE"):  # to start afresh would discard the state
        raise KettleError(f"-resume is [{line.get('resume')}]; it must be the number of a run, or stand alone")
    if line.flag("confirm"):
        raise KettleError("-confirm only goes with -resume")
    return None


class Watching:
    """Only a `-resume` that cannot be honoured raises. Any other fault in here leaves the run alone."""

    def __init__(self, execution: Execution[Any], line: CommandLine, log: Log, recording: Recording) -> None:
        run = execution.run
        self._log = log
        self._recording = recording
        self._shows_metrics = line.flag("metrics")
        self._resumer = Resumer.hooked_into(execution, resume_of(line), log, recording.number)
        run.gathers_metrics = self._shows_metrics
        recording.watch(run.events, always=self._shows_metrics)
        is_watched = sys.stdout and sys.stdout.isatty() and log.level >= Level.Basic
        self._progress = ProgressTable(Progress(run.events)) if is_watched else None

    def end(self, exit_code: int) -> None:
        if self._progress:
            self._progress.close()
        if self._resumer:
            self._resumer.close(succeeded=exit_code == 0)
        if self._shows_metrics:
            self._log.plain(f"{'Seconds':>10} {'Calls':>7} {'Rows':>12}  Step or entry")
            parts = by_file(self._recording.tree.totals())
            for file, name, calls, seconds, rows, _ in sorted(parts, key=lambda part: -part.seconds):
                self._log.plain(f"{seconds:10.3f} {calls:7,} {rows:12,}  [{name}] in {file}")
