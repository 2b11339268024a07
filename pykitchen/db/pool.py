"""Keeps logins between the steps and entries of a run.

A session comes back reset, as if it were new, unless its connection asks for a pool: then it keeps its settings and
temporary tables until the run ends, as in Kettle.
"""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from pykitchen.core import environment, threads
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.db import dialects
from pykitchen.db.errors import SessionLost
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection

MOST_IDLE = 16
IDLE_SECONDS = 10.0
"""Short, since firewalls forget idle connections and servers have only so many."""


class _Idle(NamedTuple):
    identity: object
    session: Session
    since: float


class _Logins:
    """Those of one run."""

    def __init__(self) -> None:
        self.idle: list[_Idle] = []
        self.lock = threading.Lock()
        self.sweeper: threading.Timer | None = None  # noqa: TID251
        environment.at_end(_close)
        environment.before_program().append(close_idle)


_logins = environment.owned(_Logins)


def take(connection: Connection, stop: Stop) -> Session:
    """A session for a `resolved` connection."""
    identity = connection.identity
    logins = _logins()
    while True:
        with logins.lock:
            found = next((each for each in reversed(logins.idle) if each.identity == identity), None)
            if found:
                logins.idle.remove(found)
        if not found:
            return dialects.log_in(connection, stop)
        try:
            return found.session.resumed(connection, stop)
        except BaseException as error:
            found.session.close()
            if not isinstance(error, SessionLost):
                raise


def prepare(connection: Connection, count: int, stop: Stop) -> None:
    """Have `count` logins ready, making the missing ones side by side. Whoever needs one that failed tries again."""

    def log_in() -> None:
        with suppress(KettleError, Stopped):
            give_back(dialects.log_in(connection, stop))

    logins = _logins()
    with logins.lock:
        missing = min(count, MOST_IDLE // 2) - sum(each.identity == connection.identity for each in logins.idle)
    if missing > 1:
        for thread in [threads.start(log_in) for _ in range(missing)]:
            thread.join()


def give_back(session: Session) -> None:
    if not session.recycle():
        session.close()
        return
    logins = _logins()
    with logins.lock:
        logins.idle.append(_Idle(session.connection.identity, session, time.monotonic()))
        excess = []
        if len(logins.idle) > MOST_IDLE:
            excess.append(min(logins.idle, key=lambda each: each.session.connection.is_pooled))
        logins.idle[:] = [each for each in logins.idle if each not in excess]
        _plan_sweep(logins)
    for each in excess:
        each.session.close()


def close_idle(older_than: float = 0, pooled_too: bool = False) -> None:
    """Log out of the sessions that nothing uses."""
    logins = _logins()
    with logins.lock:
        unpooled = [each for each in logins.idle if pooled_too or not each.session.connection.is_pooled]
        old = [each for each in unpooled if time.monotonic() - each.since >= older_than]
        logins.idle[:] = [each for each in logins.idle if each not in old]
    for each in old:
        each.session.close()


def _plan_sweep(logins: _Logins) -> None:
    if logins.idle and logins.sweeper is None:
        logins.sweeper = threads.later(IDLE_SECONDS / 2, _sweep, logins)


def _sweep(logins: _Logins) -> None:
    close_idle(IDLE_SECONDS / 2)
    with logins.lock:
        logins.sweeper = None
        _plan_sweep(logins)


def _close() -> None:
    close_idle(pooled_too=True)
    logins = _logins()
    with logins.lock:
        if logins.sweeper:
            logins.sweeper.cancel()
        logins.sweeper = None
