"""A run's outcome and its steps' states, in Carte's words."""

from collections.abc import Iterable

from pykitchen.engine.events import StepState
from pykitchen.engine.job import JobRun
from pykitchen.engine.result import Result
from pykitchen.engine.transformation import TransformationRun
from pykitchen.formats.carte.documents import element, fragment
from pykitchen.server.messages import Ending, Status, Steps, Wishes, contents_file
from pykitchen.toolkit.remote import results
from pykitchen.watchers.history import store


def of(execution: JobRun | TransformationRun, result: Result, number: int, seconds: float) -> Ending:
    """A transformation's result rows and files are put beside its log."""
    is_stopped = execution.call.stop.is_set and not result.ok  # or else the stop came too late
    if isinstance(execution, JobRun):
        status = Status.STOPPED if is_stopped else _job_status(execution, result)
    else:
        if is_stopped:  # which is no error here: clients look at the flag
            errors = sum(copy.counts.errors for copy in execution.copies)
            result = result.but(ok=not errors, errors=errors)
        status = Status.FAILED if result.errors else Status.FINISHED
        if len(result.rows) or result.files:
            store.replace(contents_file(number), fragment(element("result", {}, *results.contents(result))))
    return Ending(status, results.summary(result, is_stopped, int(seconds * 1000)))


def _job_status(job: JobRun, result: Result) -> Status:
    if job.stop.is_set and not result.ok:
        return Status.ABORTED
    return Status.FAILED if result.errors else Status.FINISHED


def steps(states: Iterable[StepState], wishes: Wishes, is_stopped: bool) -> Steps:
    return [_step(state, wishes, is_stopped) for state in states]


def _step(state: StepState, wishes: Wishes, is_stopped: bool) -> dict[str, object]:
    counts = state.counts
    is_running = state.state == "running"
    lines = max(counts.input, counts.read, counts.output + counts.updated, counts.written)
    return {
        "stepname": state.name,
        "copy": state.copy,
        "linesRead": counts.read,
        "linesWritten": counts.written,
        "linesInput": counts.input,
        "linesOutput": counts.output,
        "linesUpdated": counts.updated,
        "linesRejected": counts.rejected,
        "errors": counts.errors,
        "statusDescription": _description(state, wishes, is_stopped),
        "seconds": round(state.seconds, 1),
        "speed": f"{lines / state.seconds:,.0f}" if state.seconds else "-",
        "priority": f"{state.rows_before}/{state.rows_behind}" if is_running else "-",
        "stopped": is_stopped or state.state == "failed",
        "paused": is_running and wishes.pauses,
    }


def _description(state: StepState, wishes: Wishes, is_stopped: bool) -> str:
    if state.state != "running":
        return "Stopped" if is_stopped or state.state == "failed" else "Finished"
    if is_stopped:
        return "Halting"
    if wishes.holds:
        return "Idle"
    return "Paused" if wishes.pauses else "Running"
