"""libpq's arguments and the session's settings for a connection, with the options of PostgreSQL's JDBC driver."""

import math
import os
import re
from typing import Any
from urllib.parse import unquote

from pykitchen.core import system
from pykitchen.core.zones import zone
from pykitchen.db import databases, options
from pykitchen.db.errors import CannotConnect
from pykitchen.model.connection import Connection

_PASSED_ON = {
    **{name: name for name in ("sslcert", "sslkey", "sslpassword", "sslrootcert", "sslcrl", "options", "host")},
    **{name: name for name in ("application_name", "channel_binding", "connect_timeout", "target_session_attrs")},
    "ApplicationName": "application_name",
    "channelBinding": "channel_binding",
    "gssEncMode": "gssencmode",
    "kerberosServerName": "krbsrvname",
    "requireAuth": "require_auth",
    "service": "service",
}
_SSL_MODES = {
    mode.replace("-", ""): mode for mode in ("disable", "allow", "prefer", "require", "verify-ca", "verify-full")
}
_SSL_FACTORIES = {
    "org.postgresql.ssl.nonvalidatingfactory": "require",
    "com.amazon.redshift.ssl.nonvalidatingfactory": "require",
    "org.postgresql.ssl.libpqfactory": "verify-full",
    "org.postgresql.ssl.defaultjavasslfactory": "verify-full",
}
_SERVER_TYPES = {
    **dict.fromkeys(("any", "preferprimary", "preferslave", "prefersecondary"), "any"),
    **dict.fromkeys(("primary", "master"), "read-write"),
    **dict.fromkeys(("secondary", "slave"), "read-only"),
}
_HONOURED = """
    connectTimeout currentSchema loginTimeout queryTimeout readOnly readOnlyMode reWriteBatchedInserts socketTimeout ssl
    sslfactory sslmode stringtype targetServerType unknownLength
    """.split()  # noqa: SIM905
_REFUSED = """
    authenticationPluginClassName convertBooleanToNumeric replication socketFactory sslhostnameverifier
    sslpasswordcallback
    """.split()  # noqa: SIM905


def check(connection: Connection) -> None:
    options.refuse(connection, _REFUSED)
    options.refuse_unread(connection, [*_PASSED_ON, *_HONOURED])
    options.choice(connection, "targetServerType", _SERVER_TYPES, "")
    options.isolation(connection)
    ssl_mode(connection)


def ssl_mode(connection: Connection) -> str:
    """`ssl` alone asks the JDBC driver to check the certificate and the host's name."""
    checked = options.choice(connection, "sslfactory", _SSL_FACTORIES, "verify-full")
    return options.choice(connection, "sslmode", _SSL_MODES, checked if connection.switch("ssl") else "")


def arguments(connection: Connection) -> dict[str, Any]:
    wait = options.seconds(connection, "connectTimeout") or options.seconds(connection, "loginTimeout")
    found = {
        "host": connection.host or "localhost",
        "port": options.port(connection, databases.of(connection).ports[connection.type]),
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
    if wanted := options.choice(connection, "targetServerType", _SERVER_TYPES, ""):
        found["target_session_attrs"] = wanted
    found |= {name: unquote(value) for option, name in _PASSED_ON.items() if (value := connection.option(option))}
    for name, value in login_settings(connection).items():
        escaped = re.sub(r"[\s\\]", r"\\\g<0>", value)
        found["options"] = f"{found.get('options', '')} -c {name}={escaped}".lstrip()
    return found


@system.remembered
def login_settings(connection: Connection) -> dict[str, str]:
    """They go with the login, since a pooler would leave a SET on only one of its own connections."""
    found = {}
    if schemas := unquote(connection.option("currentSchema")):
        found["search_path"] = schemas
    read_only = connection.switch("readOnly") or options.has_read_only_pool(connection)
    if read_only and connection.option("readOnlyMode") != "ignore":
        found["default_transaction_read_only"] = "on"
    if level := options.isolation(connection):
        found["default_transaction_isolation"] = level.lower()
    return found


def _system_authorities() -> str | None:
    """The system's list, unless the user has one where libpq looks for it."""
    import ssl

    own = system.variable("PGSSLROOTCERT") or os.path.exists(os.path.expanduser("~/.postgresql/root.crt"))
    return None if own else ssl.get_default_verify_paths().cafile


@system.remembered
def settings(connection: Connection, server_version: int) -> dict[str, str]:
    """Those that the JDBC driver makes, and those that reading and writing text relies on."""
    ours = zone().id
    posix_zone = ours.translate(str.maketrans("+-", "-+")) if ours.startswith("GMT") else ours
    found = {"TimeZone": f"'{posix_zone}'", "DateStyle": "ISO", "extra_float_digits": "2"}
    if server_version >= 80200:
        found["standard_conforming_strings"] = "on"
    if server_version >= 90000:
        found |= {"extra_float_digits": "3", "bytea_output": "hex"}
    if seconds := options.seconds(connection, "queryTimeout"):
        found["statement_timeout"] = f"'{seconds}s'"
    return found


def configure(cursor: Any, connection: Connection) -> None:
    """Make the settings, and see that those of the login have arrived: a pooler may drop them without a word."""
    statements = [
        f"SET {name} = {value}" for name, value in settings(connection, cursor.connection.server_version).items()
    ]
    sent = login_settings(connection)
    if sent:
        statements.append("SELECT " + ", ".join(f"current_setting('{name}')" for name in sent))
    cursor.execute("; ".join(statements))
    for (name, wanted), found in zip(sent.items(), cursor.fetchone() if sent else (), strict=True):
        if found != wanted:
            raise CannotConnect(
                f"The connection [{connection.name}] asks for {name}={wanted}, but the server has {found}. If a pooler "
                "such as PgBouncer drops the setting, make it with ALTER ROLE, or connect to the server itself."
            )
