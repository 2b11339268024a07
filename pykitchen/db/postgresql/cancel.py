"""Interrupts a statement. That takes a second connection."""

import time
from collections.abc import Callable
from contextlib import suppress
from typing import Any

import psycopg2

from pykitchen.core import threads
from pykitchen.db.link import hang_up
from pykitchen.db.postgresql import login
from pykitchen.model.connection import Connection

_SECONDS_TO_ANSWER = 2


def interrupt(driver: Any, connection: Connection) -> None:
    """Returns at once. If the server does not answer on the second connection either, hanging up ends the wait."""
    threads.later(0, _quietly, lambda: cancel_statement(driver, connection))
    threads.later(_SECONDS_TO_ANSWER, _quietly, lambda: hang_up(driver.fileno()))


def cancel_statement(driver: Any, connection: Connection) -> None:
    """The driver holds the GIL, without a timeout, until the server answers. A login first shows that it does."""
    began = time.monotonic()
    arguments = login.arguments(connection)
    arguments["connect_timeout"] = _SECONDS_TO_ANSWER + 1
    with suppress(psycopg2.Error):  # a refusal is an answer too
        psycopg2.connect(**arguments).close()
    if time.monotonic() - began < _SECONDS_TO_ANSWER:
        driver.cancel()


def _quietly(action: Callable[[], object]) -> None:
    with suppress(psycopg2.Error, OSError):  # the session may have been closed meanwhile
        action()
