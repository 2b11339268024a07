"""`executeJob`, `executeTrans`, `runJob` and `runTrans`: they run what the server can read."""

import asyncio
import tempfile
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import IO

from starlette.responses import Response, StreamingResponse

from pykitchen.core.log import Level
from pykitchen.formats.carte.documents import fragment
from pykitchen.formats.carte.orders import Order, RepositoryLogin
from pykitchen.model.passwords import decrypt
from pykitchen.server.dispatcher import Attempt
from pykitchen.server.loading import Missing, library_for, load
from pykitchen.server.messages import Ending, Status
from pykitchen.server.register import Ticket
from pykitchen.server.replies import Refusal, web_result
from pykitchen.server.services.asking import Asked, aside
from pykitchen.watchers.history import logs

_OWN_ARGUMENTS = ("rep", "user", "pass", "level", "xml")
_IN_MEMORY_BYTES = 1 << 20


async def execute_job(asked: Asked) -> Response:
    order = _order(asked, _given_repository(asked))
    ticket = await _listed(asked, order, lambda error: 404 if isinstance(error, Missing) else 500)
    await asked.dispatcher.start(ticket)
    return _reply("Job started", ticket.id)


async def execute_transformation(asked: Asked) -> Response:
    """Answers after the end. The servlet output waits in a file until then, so that a failure has its status."""
    asked.required("rep", may_be_empty=True)
    order = _order(asked, _given_repository(asked))
    ticket = await _listed(asked, order, lambda error: 404 if order.repository and isinstance(error, Missing) else 500)
    output = tempfile.SpooledTemporaryFile(_IN_MEMORY_BYTES)  # noqa: SIM115 (the response closes it)
    attempt = await asked.dispatcher.start(ticket, receiver=output.write)
    await attempt.ended.wait()
    if failure := await asyncio.to_thread(failure_of, attempt):
        output.close()
        raise Refusal(500, f"Error executing transformation: {failure}")
    reply = _reply("Execution of transformation finished")
    if not output.tell():
        return reply
    output.write(reply.body)
    return StreamingResponse(_pieces(output), media_type="text/plain")


async def run(asked: Asked) -> Response:
    """From the repository of the configuration."""
    order = _order(asked, asked.configuration.repository)
    is_job = asked.kind == "job"
    if asked.get("level") and asked.get("level") not in Level.__members__:
        raise Refusal(400, "Log level is invalid")
    if not order.repository:
        raise Refusal(401 if is_job else 200, "The server's configuration file names no <repository>")
    ticket = await _listed(asked, order, lambda _: 500 if is_job else 200)
    await asked.dispatcher.start(ticket)
    return _reply(f"{asked.kind.title()} started", ticket.id)


def failure_of(attempt: Attempt) -> str:
    """Nothing if it has ended well, and else its log."""
    assert attempt.outcome
    ending = Ending.of_run(attempt.number)
    is_stopped = bool(ending and ending.result["is_stopped"])
    if attempt.outcome.status == Status.FINISHED and not is_stopped:
        return ""
    lines = [line.text for line in logs.read(attempt.number)]
    return "\n".join([*lines, attempt.outcome.trouble or ("It was stopped." if is_stopped else "It has failed.")])


def _given_repository(asked: Asked) -> RepositoryLogin | None:
    if not asked.get("rep"):
        return None
    return RepositoryLogin(asked.get("rep"), asked.get("user"), decrypt(asked.get("pass")))


def _order(asked: Asked, repository: RepositoryLogin | None) -> Order:
    naming = "job" if asked.kind == "job" else "trans"
    given = {name: value for name, value in asked.arguments.items() if name not in (*_OWN_ARGUMENTS, naming)}
    return Order(asked.kind, asked.required(naming), repository, given, level=Level.named(asked.get("level")))


async def _listed(asked: Asked, order: Order, status_of: Callable[[Exception], int]) -> Ticket:
    """An argument that is no parameter is a variable in a transformation. In a job it is lost, as in Carte."""
    definition = await aside(lambda: load(order, library_for(order)), status_of)
    declared = {parameter.name for parameter in definition.parameters}
    parameters = {name: value for name, value in order.parameters.items() if name in declared}
    others = {name: value for name, value in order.parameters.items() if name not in declared}
    order = replace(order, parameters=parameters, variables={} if order.kind == "job" else others)
    asked.dispatcher.check_room()
    return asked.dispatcher.register.add(order, definition.name, str(definition.file))


def _reply(message: str, ticket: str = "") -> Response:
    return Response(fragment(web_result(True, message, ticket)), media_type="text/xml")


def _pieces(output: IO[bytes]) -> Iterator[bytes]:
    with output:
        output.seek(0)
        while piece := output.read(_IN_MEMORY_BYTES):
            yield piece
