"""Starts, queues, steers and forgets the server's runs. All of it happens in the thread of the event loop."""

import asyncio
import time
from collections.abc import Callable, Coroutine
from contextlib import suppress
from pathlib import Path
from typing import Any

from pykitchen.core.errors import KettleError, describe
from pykitchen.formats.carte.orders import CALLER, Order
from pykitchen.server.limits import Limits
from pykitchen.server.messages import (
    CUT_OFF,
    Counted,
    Ended,
    Ending,
    Output,
    Prepared,
    Status,
    Steps,
    Task,
    Wishes,
)
from pykitchen.server.register import Register, Ticket
from pykitchen.server.replies import Refusal
from pykitchen.server.uploads import Uploads
from pykitchen.server.workers import Spares, Worker
from pykitchen.watchers.history import runs
from pykitchen.watchers.history.presence import Presence
from pykitchen.watchers.history.runs import State, Subject

KILL_SECONDS = 15
"""After a stop. A process that still works has ended itself sooner."""
HOLD_SECONDS = 600
"""A prepared transformation has sessions open and takes a place, so it is not held for ever."""
TIDY_SECONDS = 60

Receiver = Callable[[bytes], object]


class Attempt:
    """One run of a ticket, from the queue to its end."""

    def __init__(self, ticket: Ticket, order: Order, holds: bool, receiver: Receiver | None) -> None:
        self.ticket = ticket
        self.order = order
        self.receiver = receiver
        """Of its servlet output."""
        self.number = 0
        self.wishes = Wishes(holds)
        self.steps: Steps = []
        self.worker: Worker | None = None
        self.prepared = asyncio.Event()
        """Also set if it ends before."""
        self.ended = asyncio.Event()
        self.outcome: Ended | None = None

    @property
    def status(self) -> Status:
        """Carte has no word for a queued run, and its clients take any other than `Running` for the end."""
        if self.wishes.holds:
            return Status.WAITING
        return Status.PAUSED if self.wishes.pauses else Status.RUNNING

    @property
    def subject(self) -> Subject:
        ticket = self.ticket
        order = self.order
        named = Subject(ticket.file, ticket.name, ticket.kind, order.parameters, order.arguments)
        return named._replace(origin="server", ticket=ticket.id)

    def wish(self, **changes: Any) -> None:
        wishes = self.wishes._replace(**changes)
        if self.worker and wishes != self.wishes:
            self.worker.send(wishes)
        self.wishes = wishes


class Dispatcher:
    def __init__(self, folder: Path, limits: Limits, kept_minutes: int) -> None:
        self.limits = limits
        self.register = Register(folder / "list.sqlite")
        self.uploads = Uploads(folder / "uploads")
        self._kept_seconds = 60 * kept_minutes
        self._presence = Presence()
        self._spares = Spares()
        self._attempts: dict[str, Attempt] = {}
        """By ticket."""
        self._queue: dict[Attempt, None] = {}
        self._placed: set[Attempt] = set()
        self._tasks: set[asyncio.Task[None]] = set()
        self._is_closing = False

    async def open(self) -> None:
        """What an earlier server has left running has ended by itself, or is cut off."""
        for ticket in self.register.running():
            ending = Ending.of_run(ticket.number or 0) or Ending.without_result(Status.ABORTED, CUT_OFF)
            self.register.note(ticket.id, ending.status, ticket.number, ending.trouble)
        self._tidy()
        await self._spares.ready()

    async def cut_off(self) -> None:
        """End all runs, and take no more."""
        self._is_closing = True
        for attempt in [*self._queue, *self._placed]:
            attempt.wish(cuts_off=True)
            self.stop(attempt)
        while self._tasks:
            await asyncio.wait(self._tasks)

    async def close(self) -> None:
        await self.cut_off()
        await self._spares.close()
        self._presence.close()
        self.register.close()

    def attempt(self, ticket: str) -> Attempt | None:
        """The one that is queued or running."""
        return self._attempts.get(ticket)

    def check_room(self) -> None:
        if self._is_closing:
            raise Refusal(503, "The server is shutting down")
        if len(self._queue) >= self.limits.queued:
            raise Refusal(503, f"{len(self._queue):,} runs are queued. PYKITCHEN_SERVER_QUEUE sets the limit.")

    async def start(self, ticket: Ticket, holds: bool = False, receiver: Receiver | None = None) -> Attempt:
        """If it `holds`, a transformation's steps start, but no row flows until that wish is withdrawn."""
        self.check_room()
        if ticket.id in self._attempts:
            raise KettleError(f"[{ticket.name}] has been started already, and has not ended")
        attempt = Attempt(ticket, self.register.order_of(ticket), holds, receiver)
        self._attempts[ticket.id] = attempt
        try:
            attempt.number = await asyncio.to_thread(runs.enqueue, attempt.subject, self._presence)
        except BaseException:
            del self._attempts[ticket.id]
            raise
        self.register.note(ticket.id, Status.RUNNING, attempt.number)
        self._queue[attempt] = None
        if self._is_closing:
            attempt.wish(stops=True, cuts_off=True)
        if attempt.wishes.stops:
            self.stop(attempt)
        elif attempt.order.variables.get(CALLER) in self._attempts:  # which holds a place, and may wait for this one
            self._place(attempt)
        self._admit()
        return attempt

    async def run_again(self, ticket: str) -> int:
        """For the monitor: the same order under a new id. Gives the number of its run."""
        known = self.register.get(ticket)
        if known is None:
            raise KettleError("The server no longer has this run's order. Send it again.")
        again = self.register.add(self.register.order_of(known), known.name, known.file)
        return (await self.start(again)).number

    def stop(self, attempt: Attempt) -> None:
        attempt.wish(stops=True, pauses=False)
        if attempt in self._queue:
            del self._queue[attempt]
            self._in_background(self._end_unstarted(attempt))
        else:
            asyncio.get_running_loop().call_later(KILL_SECONDS, self._kill, attempt)

    def stop_run(self, number: int) -> bool:
        """For the monitor. False if that run is not one of this server's."""
        attempt = next((each for each in self._attempts.values() if each.number == number), None)
        if attempt:
            self.stop(attempt)
        return attempt is not None

    def _admit(self) -> None:
        while self._queue and len(self._placed) < self.limits.runs:
            self._place(next(iter(self._queue)))

    def _place(self, attempt: Attempt) -> None:
        del self._queue[attempt]
        self._placed.add(attempt)
        self._in_background(self._conduct(attempt))

    async def _conduct(self, attempt: Attempt) -> None:
        try:
            worker = await self._spares.take()
        except (OSError, EOFError) as error:
            await self._end_for(attempt, f"No process could be started for the run: {describe(error)}.")
            return
        try:
            await self._follow(attempt, worker)
        finally:
            attempt.worker = None
            how = await asyncio.to_thread(worker.close)
            if attempt.outcome is None:
                await self._end_for(attempt, f"The process of the run has ended with {how}.")

    async def _follow(self, attempt: Attempt, worker: Worker) -> None:
        task = Task(attempt.order, attempt.subject, attempt.number, attempt.wishes, attempt.receiver is not None)
        await asyncio.to_thread(worker.send, task)
        attempt.worker = worker
        if attempt.wishes != task.wishes:
            worker.send(attempt.wishes)
        async for message in worker.messages():
            match message:
                case Counted(steps):
                    attempt.steps = steps
                case Prepared(steps):
                    attempt.steps = steps
                    attempt.prepared.set()
                    if attempt.wishes.holds:
                        asyncio.get_running_loop().call_later(HOLD_SECONDS, self._end_hold, attempt.ticket.id)
                case Output(content) if attempt.receiver:
                    attempt.receiver(content)
                case Ended():
                    self._finish(attempt, message)
                    return

    def _kill(self, attempt: Attempt) -> None:
        if attempt.worker:
            attempt.worker.kill()

    def _end_hold(self, ticket: str) -> None:
        attempt = self.attempt(ticket)
        if attempt and attempt.wishes.holds:
            self.stop(attempt)

    async def _end_unstarted(self, attempt: Attempt) -> None:
        if attempt.wishes.cuts_off:
            await self._end_as(attempt, State.CUT_OFF, Ended(Status.ABORTED, CUT_OFF))
        else:
            await self._end_as(attempt, State.STOPPED, Ended(Status.STOPPED))

    async def _end_for(self, attempt: Attempt, trouble: str) -> None:
        await self._end_as(attempt, State.CUT_OFF, Ended(Status.ABORTED, trouble))

    async def _end_as(self, attempt: Attempt, state: State, outcome: Ended) -> None:
        """For a run that has no process to record its end."""
        with suppress(KettleError):  # the history finds out by itself that it is over
            await asyncio.to_thread(runs.end, attempt.number, state, None, outcome.trouble)
        self._finish(attempt, outcome)

    def _finish(self, attempt: Attempt, outcome: Ended) -> None:
        attempt.outcome = outcome
        attempt.prepared.set()
        attempt.ended.set()
        self._placed.discard(attempt)
        self._admit()
        del self._attempts[attempt.ticket.id]
        self.register.note(attempt.ticket.id, outcome.status, attempt.number, outcome.trouble)

    def _tidy(self) -> None:
        asyncio.get_running_loop().call_later(TIDY_SECONDS, self._tidy)
        for ticket in self.register.unchanged_since(time.time() - self._kept_seconds):
            self.register.remove(ticket.id)
        running = {attempt.order.upload for attempt in self._attempts.values()}
        self.uploads.drop_all_but(self.register.uploads() | running)

    def _in_background(self, work: Coroutine[None, None, None]) -> None:
        task = asyncio.create_task(work)
        self._tasks.add(task)
        task.add_done_callback(self._tasks.discard)
