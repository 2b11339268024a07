"""Finds the dialect for a connection. A driver is imported only when a file uses it."""

import importlib

from pykitchen.db import jdbc
from pykitchen.db.session import Session
from pykitchen.errors import Unsupported
from pykitchen.model.connection import Connection
from pykitchen.stop import Stop

TYPES = {
    **dict.fromkeys(("HIVE", "HIVE2", "HIVEWAREHOUSE", "IMPALA", "IMPALASIMBA", "SPARKSIMBA"), "hive.Hive"),
    "MARIADB": "mysql.MySQL",
    "MYSQL": "mysql.MySQL",
    "POSTGRESQL": "postgresql.PostgreSQL",
    "SQLITE": "sqlite.SQLite",
}


def check(connection: Connection) -> type[Session]:
    """The dialect, if it can honour the connection."""
    connection = jdbc.resolved(connection)
    if connection.access != "Native" or connection.type not in TYPES:
        raise Unsupported(
            f"The connection [{connection.name}] ({connection.type}, {connection.access}) is not supported"
        )
    module, _, name = TYPES[connection.type].partition(".")
    dialect: type[Session] = getattr(importlib.import_module(f"{__name__}.{module}"), name)
    dialect.check(connection)
    return dialect


def connect(connection: Connection, stop: Stop) -> Session:
    return check(connection)(jdbc.resolved(connection), stop)
