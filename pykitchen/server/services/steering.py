"""The services that start, pause, stop and remove what is on the list."""

import asyncio

from starlette.background import BackgroundTask
from starlette.responses import Response

from pykitchen.core.errors import KettleError
from pykitchen.formats.carte.documents import leaf
from pykitchen.server.dispatcher import Attempt
from pykitchen.server.register import Ticket
from pykitchen.server.replies import as_page, as_xml
from pykitchen.server.services.asking import Asked
from pykitchen.server.services.executing import failure_of


async def start_job(asked: Asked) -> Response:
    ticket = asked.ticket(status_if_unknown=404)
    await asked.dispatcher.start(ticket)
    return asked.ok(f"Job [{ticket.name}] was started.", ticket.id)


async def start_transformation(asked: Asked) -> Response:
    ticket = asked.ticket()
    attempt = asked.dispatcher.attempt(ticket.id)
    if attempt and attempt.wishes.holds:
        attempt.wish(holds=False)
    else:
        await asked.dispatcher.start(ticket)
    return asked.ok(f"Transformation [{ticket.name}] was started.")


async def prepare(asked: Asked) -> Response:
    """Answers once the steps have started, which may be after a wait in the queue."""
    ticket = asked.ticket()
    attempt = await asked.dispatcher.start(ticket, holds=True)
    await attempt.prepared.wait()
    if attempt.outcome:
        failure = await asyncio.to_thread(failure_of, attempt)
        raise KettleError(f"The transformation [{ticket.name}] could not be prepared:\n{failure}")
    return asked.ok()


async def start_prepared(asked: Asked) -> Response:
    ticket = asked.ticket()
    attempt = asked.dispatcher.attempt(ticket.id)
    if not (attempt and attempt.wishes.holds):
        raise KettleError(f"The transformation [{ticket.name}] is not prepared. Call prepareExec first.")
    attempt.wish(holds=False)
    return asked.ok()


async def pause(asked: Asked) -> Response:
    ticket = asked.ticket()
    attempt = _running(asked, ticket)
    attempt.wish(pauses=not attempt.wishes.pauses)
    return asked.ok(f"Transformation [{ticket.name}] : {'pause' if attempt.wishes.pauses else 'resume'} requested.")


async def stop(asked: Asked) -> Response:
    """With `inputOnly`, a transformation finishes the rows that it has read."""
    ticket = asked.ticket()
    attempt = asked.dispatcher.attempt(ticket.id)
    is_job = ticket.kind == "job"
    if attempt and asked.flag("inputOnly") and not is_job and attempt.prepared.is_set():
        attempt.wish(ends_sources=True, pauses=False, holds=False)
    elif attempt:
        asked.dispatcher.stop(attempt)
    return asked.ok(f"{ticket.kind.title()} [{ticket.name}] stop requested.", "" if is_job else ticket.id)


async def remove(asked: Asked) -> Response:
    """What is running runs on. What is only prepared could never be started any more."""
    ticket = asked.ticket()
    attempt = asked.dispatcher.attempt(ticket.id)
    if attempt and attempt.wishes.holds:
        asked.dispatcher.stop(attempt)
    asked.dispatcher.register.remove(ticket.id)
    return asked.ok()


async def clean_up(asked: Asked) -> Response:
    """All that Carte would release here has gone with the run's process."""
    return asked.ok(f"Transformation '{asked.ticket().name}' was cleaned up.")


async def stop_server(asked: Asked) -> Response:
    """Kettle's `carte.sh -s` looks for the words of the page."""
    if asked.wants_xml:
        response = as_xml(leaf("request_accepted", True))
    else:
        response = as_page("result.html", ok=True, message="Shutting Down", ticket="")
    response.background = BackgroundTask(asked.request.app.state.shut_down)
    return response


def _running(asked: Asked, ticket: Ticket) -> Attempt:
    attempt = asked.dispatcher.attempt(ticket.id)
    if attempt is None:
        raise KettleError(f"The {ticket.kind} [{ticket.name}] is not running")
    return attempt
