"""Finds the dialect for a connection. A driver is imported only when a file uses it."""

import queue
from contextlib import suppress

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.db import databases, jdbc, options
from pykitchen.db.names import Names
from pykitchen.db.override import overridden
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection


def resolved(connection: Connection) -> Connection:
    """The connection as it is really made."""
    return overridden(connection) or jdbc.resolved(connection)


def check(connection: Connection) -> type[Session]:
    """The dialect, if it can honour the connection."""
    return dialect(resolved(connection))


@system.remembered
def dialect(connection: Connection) -> type[Session]:
    """For a `resolved` connection."""
    database = databases.of_type(connection.type)
    if not database:
        raise options.unsupported(connection, f"The type {connection.type}")
    if connection.access.upper() == "ODBC":
        raise options.unsupported(connection, f"The access by {connection.access}")
    found: type[Session] = database.load(database.session)
    found.check(connection)
    return found


def names(connection: Connection) -> Names:
    """How the connection's database spells SQL, without its driver. An unknown one does as the standard says."""
    with suppress(KettleError):
        connection = jdbc.resolved(connection)
    database = databases.of_type(connection.type)
    cls: type[Names] = database.load(database.names) if database and database.names else Names
    return cls(connection)


def connect(connection: Connection, stop: Stop) -> Session:
    return log_in(resolved(connection), stop)


def log_in(connection: Connection, stop: Stop) -> Session:
    """For a `resolved` connection. No driver can interrupt a login, so on a stop it is left to end in its thread."""
    cls = dialect(connection)
    outcome: queue.SimpleQueue[Session | BaseException] = queue.SimpleQueue()

    def work() -> None:
        try:
            outcome.put(cls(connection, stop))
        except BaseException as error:
            outcome.put(error)

    threads.start(work)
    with stop.calling(lambda: outcome.put(Stopped())):
        result = outcome.get()
    if isinstance(result, BaseException):
        raise result
    return result
