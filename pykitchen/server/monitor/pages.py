"""What the monitor's pages share."""

import functools
from collections.abc import Callable
from urllib.parse import urlencode

from starlette.requests import Request
from starlette.responses import HTMLResponse, Response

from pykitchen.core.errors import KettleError
from pykitchen.core.log import local_time
from pykitchen.tools import run_views
from pykitchen.tools.pages import render
from pykitchen.watchers.history.runs import State

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; form-action 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)
_LOOKS = {
    State.QUEUED: "dead",
    State.RUNNING: "busy",
    State.SUCCEEDED: "good",
    State.FAILED: "bad",
    State.STOPPED: "odd",
    State.REFUSED: "bad",
    State.CUT_OFF: "odd",
}
_MOST_DIGITS = 15

Handler = Callable[[Request], Response]


def page(template: str, status: int = 200, /, **values: object) -> Response:
    helpers = {"views": run_views, "local_time": local_time, "looks": _LOOKS, "address": address}
    content = render(template, __package__, **helpers, **values).encode(errors="backslashreplace")
    return HTMLResponse(content, status, {"Content-Security-Policy": _POLICY})


def address(path: object, **arguments: object) -> str:
    """Empty arguments are left out."""
    query = urlencode({name: value for name, value in arguments.items() if value not in (None, "")})
    return f"./{path}?{query}" if query else f"./{path}"


def number_in(request: Request, name: str) -> int | None:
    text = request.query_params.get(name, "")
    return int(text) if text.isdecimal() and len(text) <= _MOST_DIGITS else None


def telling_trouble(handler: Handler) -> Handler:
    """A run that has been pruned, or a history that cannot be read, gets a page that says so."""

    @functools.wraps(handler)
    def answer(request: Request) -> Response:
        try:
            return handler(request)
        except KettleError as error:
            return page("trouble.html", 404, title="Nothing to show", reasons=[str(error)], number=None, confirm="")

    return answer
