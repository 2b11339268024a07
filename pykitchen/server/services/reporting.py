"""`status`, `jobStatus` and `transStatus`."""

import asyncio
import platform
import time
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import psutil
from lxml import etree
from starlette.responses import Response

from pykitchen.core import machine, system
from pykitchen.core.log import local_time
from pykitchen.formats.carte.documents import Element, element, leaf, packed_log
from pykitchen.server.messages import Ending, Status, Steps, contents_file
from pykitchen.server.register import Ticket
from pykitchen.server.replies import Refusal, as_page, as_xml
from pykitchen.server.services.asking import Asked
from pykitchen.watchers.history import logs

_BUTTONS = {
    "job": {"Start": "startJob", "Stop": "stopJob", "Remove": "removeJob"},
    "transformation": {"Start": "startTrans", "Pause": "pauseTrans", "Stop": "stopTrans", "Remove": "removeTrans"},
}


class _Details(NamedTuple):
    """What the list does not tell of a run."""

    steps: Steps = []
    result: Element | None = None
    log: str = ""
    first_line: int = 0
    last_line: int = 0


async def server_status(asked: Asked) -> Response:
    tickets = [_as_it_is(asked, ticket) for ticket in asked.dispatcher.register.all()]
    if asked.wants_xml:
        return await asyncio.to_thread(lambda: as_xml(_server(tickets)))
    return await asyncio.to_thread(as_page, "list.html", runs=tickets[::-1], date=local_time)


async def job_status(asked: Asked) -> Response:
    name = asked.required("name", may_be_empty=True)
    if not asked.get("id") and len(asked.dispatcher.register.named("job", name)) > 1:
        raise Refusal(409, f"There are several jobs named [{name}]. Give the id.")
    return await _run_status(asked, asked.ticket(status_if_unknown=404))


async def transformation_status(asked: Asked) -> Response:
    return await _run_status(asked, asked.ticket())


def _as_it_is(asked: Asked, ticket: Ticket) -> Ticket:
    attempt = asked.dispatcher.attempt(ticket.id)
    return ticket._replace(status=attempt.status, number=attempt.number, trouble="") if attempt else ticket


async def _run_status(asked: Asked, ticket: Ticket) -> Response:
    attempt = asked.dispatcher.attempt(ticket.id)
    ticket = _as_it_is(asked, ticket)
    details = await asyncio.to_thread(_details, asked, ticket, attempt.steps if attempt else None)
    if asked.wants_xml:
        return as_xml(_run(ticket, details))
    return as_page("run.html", run=ticket, steps=details.steps, log=details.log, buttons=_BUTTONS[ticket.kind])


def _details(asked: Asked, ticket: Ticket, live_steps: Steps | None) -> _Details:
    """`from` counts the run's own lines, so a client passes the `last_log_line_nr` that it has got."""
    if not ticket.number:
        return _Details()
    first = int(asked.get("from")) if asked.get("from").isdecimal() and len(asked.get("from")) < 18 else 0
    lines = logs.read(ticket.number, first)[-asked.configuration.most_log_lines :]
    log = "".join(f"{line.text}\n" for line in lines)
    last = lines[-1].number + 1 if lines else first
    if live_steps is not None:
        return _Details(live_steps, None, log, first, last)
    ending = Ending.of_run(ticket.number) or Ending.without_result(Status(ticket.status))
    result = element("result", ending.result)
    if asked.flag("sendResult"):
        with suppress(FileNotFoundError):
            parser = etree.XMLParser(huge_tree=True)
            result.extend(etree.fromstring(contents_file(ticket.number).read_bytes(), parser))
    return _Details(ending.steps, result, log, first, last)


def _run(ticket: Ticket, details: _Details) -> Element:
    """The tags come in Carte's order."""
    date = f"{local_time(ticket.dated)}.{int(ticket.dated % 1 * 1000):03}"
    head = {"id": ticket.id, "status_desc": ticket.status, "error_desc": ticket.trouble, "log_date": date}
    lines = [leaf("first_log_line_nr", details.first_line), leaf("last_log_line_nr", details.last_line)]
    log = leaf("logging_string", packed_log(details.log))
    result = [] if details.result is None else [details.result]
    if ticket.kind == "job":
        return element("jobstatus", {"jobname": ticket.name} | head, log, *lines, *result)
    head["paused"] = "Y" if ticket.status == Status.PAUSED else "N"
    steps = element("stepstatuslist", {}, *(element("stepstatus", step) for step in details.steps))
    return element("transstatus", {"transname": ticket.name} | head, steps, *lines, *result, log)


def _server(tickets: Sequence[Ticket]) -> Element:
    memory = psutil.virtual_memory()
    process = psutil.Process()
    figures = {
        "statusdesc": "Online",
        "memory_free": memory.available,
        "memory_total": memory.total,
        "cpu_cores": machine.cores(),
        "cpu_process_time": time.process_time_ns(),
        "uptime": int((time.time() - process.create_time()) * 1000),
        "thread_count": process.num_threads(),
        "load_avg": round(psutil.getloadavg()[0], 2),
        "os_name": system.properties()["os.name"],
        "os_version": platform.release(),
        "os_arch": platform.machine(),
    }
    transformations = element("transstatuslist")
    jobs = element("jobstatuslist")
    for ticket in tickets:
        listed = jobs if ticket.kind == "job" else transformations
        listed.append(_run(ticket, _Details()))
    return element("serverstatus", figures, transformations, jobs)
