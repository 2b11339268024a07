"""The buttons. A run from a command line starts again as one, in its own folder and with its own settings."""

import asyncio
import functools
import time
import uuid
from collections.abc import Awaitable, Callable

from starlette.requests import Request
from starlette.responses import RedirectResponse, Response

from pykitchen.core import processes
from pykitchen.core.errors import KettleError, describe
from pykitchen.server.dispatcher import Dispatcher
from pykitchen.server.monitor.pages import address, page
from pykitchen.watchers.history import again, doubts, runs
from pykitchen.watchers.history.runs import Filter, RunRecord

START_SECONDS = 60
"""For a new process to appear in the history."""

Action = Callable[[Request, RunRecord], Awaitable[int]]
"""Gives the number of the run to show next."""


class _Doubt(KettleError):
    """A refusal that the user may overrule."""


def _button(refusal: str) -> Callable[[Action], Callable[[Request], Awaitable[Response]]]:
    def decorate(action: Action) -> Callable[[Request], Awaitable[Response]]:
        @functools.wraps(action)
        async def answer(request: Request) -> Response:
            number = request.path_params["number"]
            try:
                shown = await action(request, await asyncio.to_thread(runs.get, number))
            except (KettleError, OSError) as error:
                confirm = "?confirmed" if isinstance(error, _Doubt) else ""
                reasons = describe(error).splitlines()
                title = f"Run {number} {refusal}"
                return page("trouble.html", 409, title=title, reasons=reasons, number=number, confirm=confirm)
            return RedirectResponse(address(shown), 303)

        return answer

    return decorate


@_button("was not stopped")
async def stop(request: Request, run: RunRecord) -> int:
    if not run.state.is_final:
        await asyncio.to_thread(runs.ask_to_stop, run.number)
        _dispatcher(request).stop_run(run.number)  # which also knows the queue
    return run.number


@_button("was not run again")
async def run_again(request: Request, run: RunRecord) -> int:
    if run.origin == "server":
        return await _dispatcher(request).run_again(run.ticket)
    command = again.command(run, again.Given())
    if "confirmed" not in request.query_params and (lacking := doubts.of_variables(again.launch_of(run))):
        raise _Doubt("\n".join(lacking))
    return await asyncio.to_thread(_start, command)


@_button("was not resumed")
async def resume(request: Request, run: RunRecord) -> int:
    """The new run judges whether that is safe. If it refuses, its page says why."""
    options = {"resume": str(run.number)}
    if "confirmed" in request.query_params:
        options["confirm"] = "Y"
    return await asyncio.to_thread(_start, again.command(run, again.Given(options)))


def _dispatcher(request: Request) -> Dispatcher:
    dispatcher: Dispatcher = request.app.state.dispatcher
    return dispatcher


def _start(command: again.Command) -> int:
    """Gives the new run's number."""
    ticket = str(uuid.uuid4())
    process = processes.detach(command.words, command.folder, command.variables | {"PYKITCHEN_TICKET": ticket})
    deadline = time.monotonic() + START_SECONDS
    while time.monotonic() < deadline:
        exit_code = process.poll()
        if found := runs.find(Filter(ticket=ticket)):
            return found[-1].number  # a kitchen that it starts in turn has the same ticket
        if exit_code is not None:
            raise KettleError(f"Its command ended with exit code {exit_code} before it had loaded the file")
        time.sleep(0.05)
    raise KettleError("Its command was started, but has yet to load the file. Look for it in the list.")
