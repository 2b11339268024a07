"""A past run as a page that stands alone: the error, and each flow's picture with its counts and times."""

from pykitchen.core.log import local_time
from pykitchen.tools import run_views
from pykitchen.tools.pages import render
from pykitchen.watchers.history import flows
from pykitchen.watchers.history.runs import RunRecord


def as_html(run: RunRecord) -> str:
    tree = flows.read(run)
    links = {flow.id: f"#flow-{flow.id}" for flow in tree}
    shown = []
    for flow in tree:
        rows = run_views.rows_of(tree, flow)
        shown.append((flow, run_views.callers(tree, flow), run_views.picture_of(flow, rows, links), rows))
    return render("run.html", run=run, started=local_time(run.started), shown=shown, views=run_views)
