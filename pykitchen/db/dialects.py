"""Finds the dialect for a connection. A driver is imported only when a file uses it."""

import queue
from contextlib import suppress

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, MissingExtra, Stopped, Unsupported
from pykitchen.core.stop import Stop
from pykitchen.db import databases, detours, jdbc, options
from pykitchen.db.errors import CannotConnect
from pykitchen.db.names import Names
from pykitchen.db.override import overridden
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection


def resolved(connection: Connection, natively: bool = False) -> Connection:
    """The connection as it is really made: by our own driver if that can serve it, or else by the user's JDBC one.

    A step that needs our own asks for it `natively`, which sets the user's choice of JDBC aside.
    """
    if redefined := overridden(connection):
        return redefined
    if not natively and (chosen := detours.chosen(connection)):
        return chosen
    try:
        native = jdbc.resolved(connection)
        dialect(native)
    except MissingExtra:
        return detours.at_hand(connection) or native
    except Unsupported as refusal:
        return detours.around(connection, refusal)
    return detours.watched(native, connection)


def check(connection: Connection) -> type[Session]:
    """The dialect, if it can honour the connection."""
    return dialect(resolved(connection))


@system.remembered
def dialect(connection: Connection) -> type[Session]:
    """For a `resolved` connection."""
    database = databases.of_type(connection.type)
    if not database:
        raise options.no_dialect(connection, f"The type {connection.type}")
    if connection.access.upper() == "ODBC":
        raise options.unsupported(connection, f"The access by {connection.access}")
    found: type[Session] = database.load(database.session)
    found.check(connection)
    return found


def names(connection: Connection) -> Names:
    """How the connection's database spells SQL, without its driver. An unknown one does as the standard says."""
    spelled_out = connection
    with suppress(KettleError):
        spelled_out = jdbc.resolved(connection)
    if not databases.of_type(spelled_out.type):
        with suppress(KettleError):
            spelled_out = detours.bridged(connection) or spelled_out
    database = databases.of_type(spelled_out.type)
    cls: type[Names] = database.load(database.names) if database and database.names else Names
    return cls(spelled_out)


def connect(connection: Connection, stop: Stop) -> Session:
    return log_in(resolved(connection), stop)


def log_in(connection: Connection, stop: Stop) -> Session:
    """For a `resolved` connection. A server that is beyond our own driver is tried with the user's."""
    try:
        return _log_in(connection, stop)
    except CannotConnect as failure:
        detour = detours.after(failure, connection)
        if not detour:
            raise
    return _log_in(detour, stop)


def _log_in(connection: Connection, stop: Stop) -> Session:
    """No driver can interrupt a login, so on a stop it is left to end in its thread."""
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
