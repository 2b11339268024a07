"""Finds the dialect for a connection. A driver is imported only when a file uses it."""

import importlib
import queue

from pykitchen.core import system, threads
from pykitchen.core.errors import KettleError, MissingExtra, Stopped
from pykitchen.core.stop import Stop
from pykitchen.db import jdbc, options
from pykitchen.db.names import Names
from pykitchen.db.override import overridden
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection

TYPES = {
    **dict.fromkeys(("HIVE", "HIVE2", "HIVEWAREHOUSE", "IMPALA", "IMPALASIMBA", "SPARKSIMBA"), "hive.session.Hive"),
    **dict.fromkeys(("MYSQL", "MARIADB", "INFOBRIGHT", "INFINIDB"), "mysql.session.MySQL"),
    **dict.fromkeys(("POSTGRESQL", "GREENPLUM", "KINGBASEES"), "postgresql.session.PostgreSQL"),
    **dict.fromkeys(("MSSQL", "MSSQLNATIVE"), "sqlserver.session.SQLServer"),
    "DB2": "generic.known_urls.DB2",
    "FIREBIRD": "generic.known_urls.Firebird",
    "ORACLE": "oracle.session.Oracle",
    "REDSHIFT": "redshift.session.Redshift",
    "SQLALCHEMY": "generic.session.Generic",
    "SQLITE": "sqlite.session.SQLite",
}
_EXTRAS = {"oracledb": ("Oracle", "oracle"), "pymssql": ("SQL Server", "mssql")}


def resolved(connection: Connection) -> Connection:
    """The connection as it is really made."""
    return overridden(connection) or jdbc.resolved(connection)


def check(connection: Connection) -> type[Session]:
    """The dialect, if it can honour the connection."""
    return dialect(resolved(connection))


@system.remembered
def dialect(connection: Connection) -> type[Session]:
    """For a `resolved` connection."""
    if connection.type not in TYPES:
        raise options.unsupported(connection, f"The type {connection.type}")
    if connection.access.upper() == "ODBC":
        raise options.unsupported(connection, f"The access by {connection.access}")
    module, _, name = TYPES[connection.type].rpartition(".")
    try:
        found: type[Session] = getattr(importlib.import_module(f"pykitchen.db.{module}"), name)
    except ModuleNotFoundError as missing:
        if missing.name not in _EXTRAS:
            raise
        raise MissingExtra(*_EXTRAS[missing.name]) from None
    found.check(connection)
    return found


def names(connection: Connection) -> Names:
    """How the connection's database spells names, without a login. Without its dialect, as the standard does."""
    try:
        connection = jdbc.resolved(connection)
        cls = dialect(connection.but(attributes=()))
    except KettleError:
        return Names(connection)
    spelling = cls.__new__(cls)
    Names.__init__(spelling, connection)
    return spelling


def connect(connection: Connection, stop: Stop) -> Session:
    return log_in(resolved(connection), stop)


def log_in(connection: Connection, stop: Stop) -> Session:
    """For a `resolved` connection. No driver can interrupt a login, so on a stop it is left to end in its thread."""
    cls, outcome = dialect(connection), queue.SimpleQueue[Session | BaseException]()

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
