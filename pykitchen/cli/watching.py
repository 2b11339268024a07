"""What the command line keeps of a run, and shows while it lasts: history, resume state, progress and metrics."""

import sqlite3
import sys
from contextlib import suppress
from typing import Any

from pykitchen.cli.options import CommandLine
from pykitchen.cli.progress import ProgressTable
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level, Log
from pykitchen.engine.events import Event, Logged
from pykitchen.engine.execution import Execution
from pykitchen.model.definitions import Job
from pykitchen.watchers.history import runs, store
from pykitchen.watchers.history.journal import Journal
from pykitchen.watchers.history.resuming import Resumer
from pykitchen.watchers.history.timings import Timings
from pykitchen.watchers.progress import Progress


class Errors:
    """Keeps the first error messages."""

    def __init__(self) -> None:
        self.text = ""

    def __call__(self, event: Event) -> None:
        if isinstance(event, Logged) and event.level == Level.Error and len(self.text) < runs.ERROR_LENGTH:
            self.text += event.lines


class Watching:
    """Only a `-resume` that cannot be honoured raises. Any other fault in here leaves the run alone."""

    def __init__(self, execution: Execution[Any], line: CommandLine, log: Log) -> None:
        run = execution.run
        self._log = log
        self._shows_metrics = line.flag("metrics")
        self._resumer = self._open_journal(execution, line.flag("resume"))
        if self._resumer:
            run.hooks.append(self._resumer)
        run.resumes = line.flag("resume")
        run.gathers_metrics = self._shows_metrics
        self._errors = Errors()
        self._timings = Timings()
        if store.enabled():
            run.events.subscribe(self._errors, [Logged])
        if store.enabled() or self._shows_metrics:
            run.events.subscribe(self._timings, Timings.reads)
        is_watched = sys.stdout and sys.stdout.isatty() and log.level >= Level.Basic
        self._progress = ProgressTable(Progress(run.events)) if is_watched else None
        self._number = None
        if store.enabled():
            try:
                self._number = runs.begin(str(execution.definition.file))
            except KettleError as error:
                log.detailed(str(error))

    def end(self, exit_code: int) -> None:
        if self._progress:
            self._progress.close()
        if self._resumer:
            self._resumer.close(succeeded=exit_code == 0)
        parts = self._timings.parts()
        if self._number:
            with suppress(KettleError):
                runs.end(self._number, exit_code, self._errors.text, parts)
        if self._shows_metrics:
            self._log.plain(f"{'Seconds':>10} {'Calls':>7} {'Rows':>12}  Step or entry")
            for file, name, calls, seconds, rows, _ in sorted(parts, key=lambda part: -part.seconds):
                self._log.plain(f"{seconds:10.3f} {calls:7,} {rows:12,}  [{name}] in {file}")

    def _open_journal(self, execution: Execution[Any], resume: bool) -> Resumer | None:
        job = execution.definition
        try:
            store.expire_states()
            if not isinstance(job, Job) or not job.start or job.start.node.flag("repeat"):
                raise KettleError("Only a job that does not repeat can be resumed")
            if not store.enabled():
                raise KettleError("Nothing can be resumed while PYKITCHEN_HISTORY is off")
            return Resumer(Journal(job.file, execution.call, resume), resume, self._log)
        except (KettleError, OSError, sqlite3.Error) as error:
            if resume:
                raise KettleError(describe(error)) from None
            return None
