"""libpq's arguments and the session's settings for a connection, with the options of PostgreSQL's JDBC driver."""

import math
import os
from typing import Any
from urllib.parse import unquote

from pykitchen.db import options
from pykitchen.model.connection import Connection
from pykitchen.zones import zone

_PORTS = {"KINGBASEES": 54321, "REDSHIFT": 5439}
_PASSED_ON = {
    **{name: name for name in ("sslcert", "sslkey", "sslpassword", "sslrootcert", "sslcrl", "options", "host")},
    **{name: name for name in ("application_name", "channel_binding", "connect_timeout", "target_session_attrs")},
    "ApplicationName": "application_name",
    "channelBinding": "channel_binding",
    "gssEncMode": "gssencmode",
}
_SSL_MODES = {
    mode.replace("-", ""): mode for mode in ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
}
_TRUSTS_ANY = {
    f"{package}.ssl.nonvalidatingfactory": "require" for package in ("org.postgresql", "com.amazon.redshift")
}
KNOWN = [
    *_PASSED_ON,
    *"connectTimeout currentSchema loginTimeout readOnly socketTimeout ssl sslfactory sslmode stringtype".split(),  # noqa: SIM905
    *"""
    allowEncodingChanges assumeMinServerVersion binaryTransfer logLevel loggerLevel preferQueryMode prepareThreshold
    preparedStatementCacheQueries reWriteBatchedInserts receiveBufferSize sendBufferSize serverTimezone useSSL
    zeroDateTimeBehavior
    """.split(),  # noqa: SIM905
]
"""The last ones are tuning, or MySQL's, which the JDBC driver passes over."""


def ssl_mode(connection: Connection) -> str:
    """`ssl` alone asks the JDBC driver to check the certificate and the host's name."""
    checked = options.choice(connection, "sslfactory", _TRUSTS_ANY, "verify-full")
    implied = checked if connection.switch("ssl") else "require" if connection.switch("useSSL") else ""
    return options.choice(connection, "sslmode", _SSL_MODES, implied)


def arguments(connection: Connection) -> dict[str, Any]:
    wait = options.seconds(connection, "connectTimeout") or options.seconds(connection, "loginTimeout")
    found = {
        "host": connection.host or "localhost",
        "port": options.port(connection, _PORTS.get(connection.type, 5432)),
        "dbname": connection.database,
        "user": connection.user,
        "password": str(connection.password),
        "client_encoding": "UTF8",
        "application_name": "pykitchen",
        "connect_timeout": math.ceil(wait or options.LOGIN_SECONDS),
        "keepalives_idle": 60,
    }
    if silence := options.seconds(connection, "socketTimeout"):
        found |= {"tcp_user_timeout": int(silence * 1000), "keepalives_idle": min(int(silence), 60)}
    if mode := ssl_mode(connection):
        found["sslmode"] = mode
    if mode.startswith("verify") and (authorities := _system_authorities()):
        found["sslrootcert"] = authorities
    return found | {name: unquote(value) for option, name in _PASSED_ON.items() if (value := connection.option(option))}


def _system_authorities() -> str | None:
    """The system's list, unless the user has one where libpq looks for it."""
    import ssl

    own = os.environ.get("PGSSLROOTCERT") or os.path.exists(os.path.expanduser("~/.postgresql/root.crt"))
    return None if own else ssl.get_default_verify_paths().cafile


def settings(connection: Connection, server_version: int) -> dict[str, str]:
    """Those that the JDBC driver makes, and those that reading and writing text relies on."""
    ours = zone().id
    posix_zone = ours.translate(str.maketrans("+-", "-+")) if ours.startswith("GMT") else ours
    found = {"TimeZone": f"'{posix_zone}'", "DateStyle": "ISO", "extra_float_digits": "2"}
    if server_version >= 80200:
        found["standard_conforming_strings"] = "on"
    if server_version >= 90000:
        found |= {"extra_float_digits": "3", "bytea_output": "hex"}
    if schemas := unquote(connection.option("currentSchema")):
        found["search_path"] = schemas
    if connection.switch("readOnly"):
        found["default_transaction_read_only"] = "on"
    return found
