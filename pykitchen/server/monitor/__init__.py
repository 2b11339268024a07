"""The monitor: pages on all runs in the history, with buttons to stop them, run them again and resume them.

The pages are made here, whole. A small script fetches a page again to keep its live parts current. All addresses are
relative and on one level, so it can be mounted anywhere.
"""

from starlette.routing import Mount, Route
from starlette.staticfiles import StaticFiles

from pykitchen.server.monitor import actions, lists, run_page

routes = [
    Route("/", lists.all_runs),
    Route("/job", lists.runs_of_file),
    Route("/{number:int}", run_page.show),
    Route("/{number:int}.log", run_page.whole_log),
    Route("/{number:int}.stop", actions.stop, methods=["POST"]),
    Route("/{number:int}.again", actions.run_again, methods=["POST"]),
    Route("/{number:int}.resume", actions.resume, methods=["POST"]),
    Mount("/static", StaticFiles(packages=[(__name__, "static")])),
]
