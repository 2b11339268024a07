"""python-oracledb's arguments for a connection, with the options of Oracle's JDBC driver."""

import re
from typing import Any

import oracledb

from pykitchen.core import system
from pykitchen.db import options
from pykitchen.model.connection import Connection

_REFUSED = rf"{options.SECURITY}|^oracle\.(net|jdbc)\.|^javax\.|internal_logon|fixedString|defaultNChar"
_HARMLESS = """
    oracle.net.CONNECT_TIMEOUT oracle.jdbc.ReadTimeout oracle.net.tns_admin
    oracle.jdbc.defaultLobPrefetchSize oracle.jdbc.fanEnabled oracle.jdbc.FreeMemoryOnEnterImplicitCache
    oracle.jdbc.implicitStatementCacheSize oracle.jdbc.maxCachedBufferSize oracle.jdbc.TcpNoDelay
    oracle.jdbc.timezoneAsRegion oracle.jdbc.useFetchSizeWithLongColumn oracle.net.disableOob oracle.net.keepAlive
    oracle.net.READ_TIMEOUT
    """.split()  # noqa: SIM905
"""The first three are honoured, and the others only tune the JDBC driver."""
_CLIENT = "PYKITCHEN_ORACLE_CLIENT"
THICK_MODE_REMEDY = f"Install Oracle's client libraries and set {_CLIENT}=Y, or use Oracle's JDBC driver."


def check(connection: Connection) -> None:
    options.refuse_like(connection, _REFUSED, _HARMLESS)


def choose_mode(connection: Connection) -> None:
    """Oracle's client libraries serve what the driver's own protocol does not. The choice holds for the process."""
    wanted = system.setting(_CLIENT, "N")
    if wanted.upper() != "N":
        folder = None if wanted.upper() == "Y" else wanted
        oracledb.init_oracle_client(lib_dir=folder, config_dir=_names_folder(connection) or None)


def _names_folder(connection: Connection) -> str:
    return connection.option("oracle.net.tns_admin") or system.setting("oracle.net.tns_admin")


def arguments(connection: Connection) -> dict[str, Any]:
    found = _place(connection)
    user, *role = re.split(r"(?i)\s+as\s+(sysdba|sysoper)\s*$", connection.user)
    if role:
        found["mode"] = getattr(oracledb, f"AUTH_MODE_{role[0].upper()}")
    if folder := _names_folder(connection):
        found["config_dir"] = folder
    wait = options.seconds(connection, "oracle.net.CONNECT_TIMEOUT", 0.001)
    wait = wait or options.seconds(connection, "loginTimeout") or options.LOGIN_SECONDS
    return found | {"user": user, "password": str(connection.password), "tcp_connect_timeout": wait, "expire_time": 1}


def _place(connection: Connection) -> dict[str, Any]:
    """The database is a SID, `:SID` or `/service`. Without a host it is a descriptor, an address or a TNS name."""
    host = connection.host.strip()
    port = options.port(connection, 1521)
    database = connection.database.strip()
    if not host and (address := re.fullmatch(r"([^:/()]+):(\d+)(:[^:/]+)", database)):
        host = address[1]
        port = int(address[2])
        database = address[3]
    if not host or database.startswith("("):
        return {"dsn": database}
    kind = "service_name" if database.startswith("/") else "sid"
    return {"host": host, "port": port, kind: database.lstrip("/:")}
