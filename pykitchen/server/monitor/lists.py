"""The list of all runs, and the past runs of one job or transformation."""

import statistics
import time

from starlette.requests import Request
from starlette.responses import Response

from pykitchen.core.errors import KettleError
from pykitchen.server.monitor.pages import number_in, page, telling_trouble
from pykitchen.server.monitor.plots import plot
from pykitchen.tools.run_views import amount, duration
from pykitchen.watchers.history import runs
from pykitchen.watchers.history.runs import Filter, RunRecord, State

PAGE_RUNS = 60
PERIODS = {12: "Last 12 hours", 24: "Last 24 hours", 168: "Last 7 days", 720: "Last 30 days"}
"""By their hours."""


@telling_trouble
def all_runs(request: Request) -> Response:
    text = request.query_params.get("q", "").strip()
    state = next((each for each in State if each == request.query_params.get("state")), None)
    hours = number_in(request, "hours")
    wanted = Filter(text=text or None, since=time.time() - 3600 * hours if hours else None)
    found, older = _one_page(request, wanted._replace(states=[state] if state else []))
    chosen = {"q": text, "state": state, "hours": hours}
    return page("runs.html", runs=found, older=older, counts=runs.count(wanted), chosen=chosen, periods=PERIODS)


@telling_trouble
def runs_of_file(request: Request) -> Response:
    file = request.query_params.get("file", "")
    found, older = _one_page(request, Filter(file=file))
    if not found:
        raise KettleError(f"The history has no run of {file}")
    ran = [run for run in reversed(found) if run.state not in (State.QUEUED, State.REFUSED)]
    plots = [
        plot("Duration", ran, [run.elapsed for run in ran], duration),
        plot("Rows", ran, [run.rows for run in ran], amount),
    ]
    succeeded = [run.seconds for run in ran if run.state == State.SUCCEEDED and run.seconds is not None]
    usual = statistics.median(succeeded) if succeeded else None
    return page(
        "job.html", runs=found, older=older, plots=plots if ran else [], ran=ran, succeeded=succeeded, usual=usual
    )


def _one_page(request: Request, wanted: Filter) -> tuple[list[RunRecord], int | None]:
    """The runs, and where the next page begins if there is one."""
    found = runs.find(wanted._replace(before=number_in(request, "before")), PAGE_RUNS + 1)
    shown = found[:PAGE_RUNS]
    return shown, shown[-1].number if len(found) > PAGE_RUNS else None
