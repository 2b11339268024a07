"""Whether it is safe to resume a failed run."""

from collections.abc import Iterator, Mapping
from typing import NamedTuple

from pykitchen.core import environment
from pykitchen.core.errors import KettleError
from pykitchen.core.log import local_time
from pykitchen.model.definitions import Job, Transformation
from pykitchen.model.library import Library
from pykitchen.watchers.history import flows, leftovers, runs
from pykitchen.watchers.history.journal import Failure
from pykitchen.watchers.history.launches import Launch
from pykitchen.watchers.history.runs import RunRecord, State

CONFIRMATION = "To resume all the same, add -confirm."
"""Ends each refusal that the user may overrule."""
RESUMABLE = (State.FAILED, State.STOPPED, State.CUT_OFF)
_STARTED = (State.RUNNING, State.SUCCEEDED, *RESUMABLE)


class Resume(NamedTuple):
    """What the user has asked for."""

    number: int | None = None
    """Or else the last run with the same parameters."""
    confirmed: bool = False


def check_number(number: int, job: Job, own: int | None) -> None:
    """Raise if that run can never be resumed."""
    failed = runs.get(number)
    if failed.state not in RESUMABLE:
        raise KettleError(f"Run {number} cannot be resumed: its state is [{failed.state}]")
    if failed.file != str(job.file):
        raise KettleError(f"Run {number} is one of {failed.file}, not of {job.file}")
    _refuse_repetitions(job, failed, _later(failed.file, failed.started, (number, own)))


def check(failure: Failure, job: Job, library: Library, asked: Resume, own: int | None) -> None:
    """Raise if the run that has left this state is not the one asked for, or not safe to resume."""
    if asked.number and failure.number not in (None, asked.number):
        raise KettleError(f"Run {failure.number} has overtaken run {asked.number}, which can no longer be resumed")
    doubts = [_of_leftovers(f"The entry [{entry}]", targets) for entry, targets in failure.leftovers]
    if own is None:
        doubts.append("The history cannot be used, so it is not known whether a later run has overtaken the failure.")
    elif later := _later(str(job.file), failure.began, (failure.number, own)):
        _refuse_repetitions(job, runs.get(own), later)
        doubts.append(_of_later_run(later[0]))
    if own and failure.is_early:
        doubts += _of_early_run(job, library, failure.began)
    if asked.number and (launch := Launch.read(asked.number)):
        doubts += of_variables(launch)
    if doubts and not asked.confirmed:
        raise KettleError("\n".join([*doubts, CONFIRMATION]))


def overtaker(failed: RunRecord) -> RunRecord | None:
    """The latest run since, with the very same parameters and arguments."""
    later = _later(failed.file, failed.started, (failed.number,))
    alike = (run for run in later if (run.parameters, run.arguments) == (failed.parameters, failed.arguments))
    return next(alike, None)


def of_variables(launch: Launch) -> list[str]:
    lacking = [name for name in launch.other_variables if name not in environment.current().variables]
    if not lacking:
        return []
    return [f"The run had environment variables that are not stored, and are not set here: {', '.join(lacking)}."]


def _later(file: str, moment: float, but: tuple[int | None, ...]) -> list[RunRecord]:
    found = runs.find(runs.Filter(file=file, since=moment, states=_STARTED))
    return [run for run in found if run.number not in but]


def _refuse_repetitions(job: Job, failed: RunRecord, later: list[RunRecord]) -> None:
    for run in later:
        if (_values(job, run.parameters), run.arguments) == (_values(job, failed.parameters), failed.arguments):
            advice = f"Resume run {run.number}, or run" if run.state in RESUMABLE else "If need be, run"
            raise KettleError(
                f"The failure was overtaken by {_described(run)}, with the same parameters. {advice} the job afresh."
            )


def _values(job: Job, given: Mapping[str, str]) -> list[str]:
    return [given.get(name) or default for name, default, _ in job.parameters]


def _described(run: RunRecord) -> str:
    return f"run {run.number} ({run.state}, started {local_time(run.started)})"


def _of_leftovers(culprit: str, targets: list[str]) -> str:
    return (
        f"{culprit} may have committed part of its rows to {' and '.join(targets)}. "
        "It would start over, and write them twice unless they are removed first."
    )


def _of_later_run(later: RunRecord) -> str:
    return (
        f"The job has run again since, with other parameters: {_described(later)}. "
        "What the finished entries had prepared may be gone, and newer data may be overwritten."
    )


def _of_early_run(job: Job, library: Library, ended: float) -> Iterator[str]:
    """Its record tells which transformations failed, and which of their steps had rows. A killed run has none."""
    found = runs.find(runs.Filter(file=str(job.file), until=ended), limit=1)
    recorded = {flow.file: flow for run in found for flow in flows.read(run)}
    for definition in library.loaded:
        flow = recorded.get(str(definition.file))
        has_failed = flow.state == "failed" if flow else not recorded
        if isinstance(definition, Transformation) and has_failed:
            busy = [part.name for part in flow.parts.values() if part.rows] if flow else None
            if targets := leftovers.guessed(definition, busy):
                yield _of_leftovers(f"The transformation [{definition.name}]", targets)
