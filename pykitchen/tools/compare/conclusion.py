"""Gives a job its verdict, and says what the runs leave in doubt."""

import re
from collections.abc import Sequence

from pykitchen.tools.compare import logs
from pykitchen.tools.compare.findings import Comparison, Finding, Kind, Run, Status, Verdict
from pykitchen.tools.compare.rehearsal import Outcome
from pykitchen.tools.compare.ways_out import Guard, Reach

_HELD_BACK = re.compile("Read-only file system|Network is unreachable")
_CUT_OFF = re.compile("Connection refused|Unknown ?host|resolve host|name resolution|not connect to", re.IGNORECASE)


def run_of(outcome: Outcome) -> Run:
    subject, message = logs.first_error(outcome.stage.log)
    if outcome.ending.code and not message:
        message = logs.last_line(outcome.stage.log)
    return Run(outcome.ending.code, round(outcome.ending.seconds, 2), f"{subject}: {message}" if subject else message)


def exit_codes(outcomes: Sequence[Outcome]) -> Finding:
    ours, *kettles = (outcome.ending.code for outcome in outcomes)
    summary = f"{' and '.join(map(str, dict.fromkeys(kettles)))} with Kettle, {ours} with pykitchen"
    status = Status.SAME if ours == kettles[0] else Status.DIFFERENT
    return Finding(Kind.EXIT_CODE, "", status if len(set(kettles)) == 1 else Status.NOT_COMPARABLE, summary)


def conclude(comparison: Comparison, outcomes: Sequence[Outcome], guard: Guard) -> None:
    if reason := _hindrance(comparison, outcomes, guard):
        comparison.verdict = Verdict.UNPROVEN
    elif comparison.with_status(Status.DIFFERENT):
        comparison.verdict = Verdict.DIFFERENT
    elif reason := _failure(comparison):
        comparison.verdict = Verdict.UNPROVEN
    comparison.reason = reason
    for engine, run in {"Kettle": comparison.kettle[0], "pykitchen": comparison.pykitchen}.items():
        if run and run.first_error not in reason:
            comparison.notes.append(f"{engine} logged an error: {run.first_error}")
    comparison.notes += [f"Allowed to reach outside: {way}" for way in guard.allowed]
    comparison.notes += [f"Kept inside the sandbox: {way}" for way in guard.held_back if way.reach == Reach.NETWORK]


def _hindrance(comparison: Comparison, outcomes: Sequence[Outcome], guard: Guard) -> str:
    """What compare itself has kept a run from doing. Then neither equal results nor differences prove anything."""
    if any(outcome.ending.code is None for outcome in outcomes):
        return "A run took longer than --timeout, and was ended."
    if not comparison.sandboxed:
        return ""
    signs = [logs.first_line(outcome.stage.log, _HELD_BACK) for outcome in outcomes]
    if guard.held_back:
        signs += [logs.first_line(outcome.stage.log, _CUT_OFF) for outcome in outcomes]
    if any(way.reach == Reach.NETWORK for way in guard.held_back):
        signs.append(comparison.kettle[0].first_error)
    if sign := next(filter(None, signs), ""):
        return f"The sandbox held something back: {sign}\nCopy a folder with --folder, or --allow a step."
    return ""


def _failure(comparison: Comparison) -> str:
    """Two engines that both fail have shown little."""
    if failed := next((run for run in comparison.kettle if run.exit_code != 0), None):
        return f"Kettle fails on the copies, with exit code {failed.exit_code}: {failed.first_error}"
    has_written = any(finding.kind in (Kind.TABLE, Kind.FILE) for finding in comparison.findings)
    if (error := comparison.kettle[0].first_error) and not has_written:
        return f"Kettle logs an error on the copies, and writes nothing: {error}"
    return ""
