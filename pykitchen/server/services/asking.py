"""A request to one of Carte's services. GET and POST are alike."""

import asyncio
from collections.abc import Callable
from typing import TypeVar
from urllib.parse import parse_qsl

from starlette.requests import Request
from starlette.responses import Response

from pykitchen.core.environment import Environment
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import redacted
from pykitchen.server.configuration import Configuration
from pykitchen.server.dispatcher import Dispatcher
from pykitchen.server.limits import MOST_ARGUMENTS, MOST_FORM_BYTES
from pykitchen.server.register import Ticket
from pykitchen.server.replies import Refusal, as_page, as_xml, web_result

T = TypeVar("T")

_FORM = "application/x-www-form-urlencoded"


class Asked:
    def __init__(self, request: Request, kind: str, always_xml: bool) -> None:
        self.request = request
        self.kind = kind
        """`job` or `transformation`, for a service that has a twin for the other."""
        self.arguments: dict[str, str] = {}
        self.dispatcher: Dispatcher = request.app.state.dispatcher
        self.configuration: Configuration = request.app.state.configuration
        self._always_xml = always_xml

    async def read_arguments(self, with_form: bool) -> None:
        """Of a repeated one, the first counts."""
        self._add(self.request.scope["query_string"])
        if with_form and self.request.headers.get("content-type", "").lower().startswith(_FORM):
            form = await self.request.body()
            if len(form) > MOST_FORM_BYTES:
                raise Refusal(413, f"The form is larger than {MOST_FORM_BYTES >> 20} MiB")
            self._add(form)

    def _add(self, encoded: bytes) -> None:
        try:
            pairs = parse_qsl(encoded.decode(), True, errors="strict", max_num_fields=MOST_ARGUMENTS)
        except UnicodeDecodeError:
            raise Refusal(400, "An argument is not in UTF-8") from None
        except ValueError:
            raise Refusal(413, f"The request has more than {MOST_ARGUMENTS:,} arguments") from None
        for name, value in pairs:
            self.arguments.setdefault(name, value)

    def get(self, name: str) -> str:
        return self.arguments.get(name, "")

    def flag(self, name: str) -> bool:
        return self.get(name).upper() == "Y"

    def required(self, name: str, may_be_empty: bool = False) -> str:
        if name not in self.arguments or not (may_be_empty or self.get(name)):
            raise Refusal(400, f"Missing mandatory parameter {name}")
        return self.get(name)

    @property
    def wants_xml(self) -> bool:
        return self._always_xml or self.flag("xml")

    def ticket(self, status_if_unknown: int = 200) -> Ticket:
        """The run that `id` names, or else the latest of that `name`: Carte takes any, and a client means its own."""
        register = self.dispatcher.register
        name = self.get("name")
        given = self.get("id")
        found = register.get(given) if given else next(iter(register.named(self.kind, name)), None)
        if found is None or found.kind != self.kind:
            which = f"[{name}] with the id [{given}]" if given else f"[{name}]"
            raise Refusal(status_if_unknown, f"The specified {self.kind} {which} could not be found")
        return found

    def ok(self, message: str = "", ticket: str = "") -> Response:
        if self.wants_xml:
            return as_xml(web_result(True, message, ticket))
        return as_page("result.html", ok=True, message=message, ticket=ticket)

    def error(self, message: str, status: int = 200) -> Response:
        if self.wants_xml:
            return as_xml(web_result(False, message), status)
        return as_page("result.html", status, ok=False, message=message, ticket="")


async def aside(work: Callable[[], T], status_of: Callable[[Exception], int] = lambda _: 200) -> T:
    """Do slow work in a thread, with an environment of its own. What it has logged in to is closed behind it."""

    def in_environment() -> T:
        with Environment.of_process().entered():
            try:
                return work()
            except Refusal:
                raise
            except (KettleError, OSError) as error:
                raise Refusal(status_of(error), redacted(describe(error))) from None

    return await asyncio.to_thread(in_environment)
