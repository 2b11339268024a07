"""One run: its error, one of its flows, and its log."""

from starlette.requests import Request
from starlette.responses import PlainTextResponse, Response

from pykitchen.server.monitor import log_view
from pykitchen.server.monitor.pages import address, number_in, page, telling_trouble
from pykitchen.tools import run_views
from pykitchen.watchers.history import doubts, flows, logs, runs
from pykitchen.watchers.history.flows import Flow
from pykitchen.watchers.history.runs import RunRecord, State

_FLOW_STATES = {State.RUNNING: "running", State.FAILED: "failed", State.STOPPED: "failed", State.CUT_OFF: "interrupted"}
"""That of the flow in which a run is, or has ended."""


@telling_trouble
def show(request: Request) -> Response:
    run = runs.get(request.path_params["number"])
    tree = flows.read(run)
    chosen = number_in(request, "flow") or 0
    search = log_view.Search(request.query_params.get("q", ""), "errors" in request.query_params)
    may_resume = run.kind == "job" and run.engine == "pykitchen" and run.state in doubts.RESUMABLE
    overtaker = doubts.overtaker(run) if may_resume else None
    place = run_views.deepest(tree, _FLOW_STATES.get(run.state, ""))
    return page(
        "run.html",
        run=run,
        errors=run_views.messages(run.error.removesuffix(doubts.CONFIRMATION)),
        may_confirm=bool(run.resumes) and run.error.endswith(doubts.CONFIRMATION),
        may_resume=may_resume and not overtaker,
        overtaker=overtaker,
        is_stopping=not run.state.is_final and runs.is_asked_to_stop(run.number),
        place=run_views.callers(tree, place) if place else [],
        shown=_shown(run, tree, tree[chosen if chosen < len(tree) else 0]) if tree else None,
        search=search,
        log=log_view.excerpt(logs.read(run.number), search, number_in(request, "first"), number_in(request, "until")),
    )


@telling_trouble
def whole_log(request: Request) -> Response:
    number = runs.get(request.path_params["number"]).number
    return PlainTextResponse(logs.as_text(number))


def _shown(run: RunRecord, tree: list[Flow], flow: Flow) -> dict[str, object]:
    rows = run_views.rows_of(tree, flow)
    links = {called.id: address(run.number, flow=called.id) for row in rows for called in row.called}
    picture = run_views.picture_of(flow, rows, links)
    strays = [other for other in tree if other.parent == flow.id and not other.through]  # as format 1 has them
    return {"flow": flow, "callers": run_views.callers(tree, flow), "rows": rows, "picture": picture, "strays": strays}
