"""Keeps a page on another site from acting through a browser that is logged in here.

A browser adds its login to every request, whoever's page causes it. Carte's services act on GET, and its clients
send no token. So a request that acts is judged by what a page cannot forge or suppress:

- `Sec-Fetch-Site`, `Origin` and `Referer` name the page, if they are there.
- On plain HTTP, a page can have a browser send a GET with none of them. It cannot change the `User-Agent`, so a
  browser that names no page is shown a button, whose POST does name ours.
"""

from collections.abc import Callable
from enum import Enum, auto
from urllib.parse import urlsplit

from starlette.datastructures import MutableHeaders
from starlette.requests import Request
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from pykitchen.server.replies import as_page

_READING_METHODS = ("GET", "HEAD")
_USUAL_HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; style-src 'self' 'unsafe-inline'; img-src 'self' data:; base-uri 'none'; "
        "form-action 'self'; frame-ancestors 'none'"
    ),
    "X-Frame-Options": "DENY",
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "same-origin",
    "Cache-Control": "no-store",
}


class Sender(Enum):
    PROGRAM = auto()
    OUR_PAGE = auto()
    OTHER_PAGE = auto()
    UNKNOWN_PAGE = auto()
    """A browser that does not say why it asks. The user may have typed the address."""


def sender_of(request: Request) -> Sender:
    headers = request.headers
    match headers.get("sec-fetch-site"):
        case "same-origin":
            return Sender.OUR_PAGE
        case "none":  # also after a typed address has been redirected by another site
            return Sender.UNKNOWN_PAGE
        case str():
            return Sender.OTHER_PAGE
    if page := headers.get("origin") or headers.get("referer"):
        return Sender.OUR_PAGE if _is_ours(page, request) else Sender.OTHER_PAGE
    if request.method in _READING_METHODS and _is_browser(headers.get("user-agent", "")):
        return Sender.UNKNOWN_PAGE
    return Sender.PROGRAM  # a browser sends Origin with every other method


def _is_ours(page: str, request: Request) -> bool:
    try:
        return urlsplit(page).netloc.lower() == request.headers.get("host", "?").lower()
    except ValueError:
        return False


def _is_browser(agent: str) -> bool:
    """All browsers say Gecko; PowerShell says only Mozilla. Hutool, a Java library, adds its name to Chrome's."""
    return "Gecko" in agent and not agent.endswith("Hutool")


class Guard:
    """`acts_on_get` tells the paths at which a GET changes something."""

    def __init__(self, app: ASGIApp, acts_on_get: Callable[[str], bool]) -> None:
        self._app = app
        self._acts_on_get = acts_on_get

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        request = Request(scope)
        answer = self._app
        if request.method not in _READING_METHODS or self._acts_on_get(scope["path"]):
            sender = sender_of(request)
            if sender == Sender.OTHER_PAGE:
                answer = PlainTextResponse("A page of another site may not start or stop anything here.\n", 403)
            elif sender == Sender.UNKNOWN_PAGE:
                answer = as_page("confirm.html", 403, path=scope["path"], arguments=request.query_params.multi_items())
        await answer(scope, receive, send)


class UsualHeaders:
    """No other site may frame an answer, and no text in one can become a script."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                headers = MutableHeaders(scope=message)
                for name, value in _USUAL_HEADERS.items():
                    headers.setdefault(name, value)
            await send(message)

        await self._app(scope, receive, with_headers)
