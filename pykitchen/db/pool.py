"""Keeps logins between the steps and entries of a run.

A session comes back reset, as if it were new, unless its connection asks for a pool: then it keeps its settings and
temporary tables until the run ends, as in Kettle.
"""

import threading
import time
from contextlib import suppress
from typing import NamedTuple

from pykitchen.db import dialects
from pykitchen.db.session import Session, SessionLost
from pykitchen.errors import KettleError, Stopped
from pykitchen.model.connection import Connection
from pykitchen.stop import Stop

MOST_IDLE = 16
IDLE_SECONDS = 10.0
"""Short, since firewalls forget idle connections and servers have only so many."""


class _Idle(NamedTuple):
    identity: object
    session: Session
    since: float


_idle: list[_Idle] = []
_lock = threading.Lock()
_sweeper: threading.Timer | None = None


def take(connection: Connection, stop: Stop) -> Session:
    """A session for a `resolved` connection."""
    identity = connection.identity
    while True:
        with _lock:
            found = next((each for each in reversed(_idle) if each.identity == identity), None)
            if found:
                _idle.remove(found)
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

    with _lock:
        missing = min(count, MOST_IDLE // 2) - sum(each.identity == connection.identity for each in _idle)
    if missing > 1:
        threads = [threading.Thread(target=log_in, daemon=True) for _ in range(missing)]
        for thread in threads:
            thread.start()
        for thread in threads:
            thread.join()


def give_back(session: Session) -> None:
    if not session.recycle():
        session.close()
        return
    with _lock:
        _idle.append(_Idle(session.connection.identity, session, time.monotonic()))
        excess = [min(_idle, key=lambda each: each.session.connection.is_pooled)] if len(_idle) > MOST_IDLE else []
        _idle[:] = [each for each in _idle if each not in excess]
        _plan_sweep()
    for each in excess:
        each.session.close()


def close_idle(older_than: float = 0, pooled_too: bool = False) -> None:
    """Log out of the sessions that nothing uses."""
    with _lock:
        unpooled = [each for each in _idle if pooled_too or not each.session.connection.is_pooled]
        old = [each for each in unpooled if time.monotonic() - each.since >= older_than]
        _idle[:] = [each for each in _idle if each not in old]
    for each in old:
        each.session.close()


def _plan_sweep() -> None:
    global _sweeper
    if _idle and _sweeper is None:
        _sweeper = threading.Timer(IDLE_SECONDS / 2, _sweep)
        _sweeper.daemon = True
        _sweeper.start()


def _sweep() -> None:
    global _sweeper
    close_idle(IDLE_SECONDS / 2)
    with _lock:
        _sweeper = None
        _plan_sweep()
