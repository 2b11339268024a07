"""pymssql's arguments for a connection, with the options of jTDS and of Microsoft's JDBC driver."""

import math
from typing import Any

from pykitchen.db import options
from pykitchen.model.connection import Connection

_REFUSED = """
    accessToken accessTokenCallbackClass clientCertificate columnEncryptionSetting fips namedPipe serverCertificate
    socketFactoryClass trustManagerClass useKerberos
    """.split()  # noqa: SIM905
_LOGINS = {"notspecified": "", "sqlpassword": ""}


def is_jtds(connection: Connection) -> bool:
    return connection.type == "MSSQL"


def check(connection: Connection) -> None:
    options.refuse(connection, _REFUSED)
    options.choice(connection, "authentication", _LOGINS, "")
    encryption(connection)


def settings(connection: Connection) -> str:
    """The statements that set a session up as the JDBC drivers do."""
    wanted = ["CURSOR_CLOSE_ON_COMMIT OFF"]
    if (wait := connection.option("lockTimeout").strip()).isdecimal():
        wanted.append(f"LOCK_TIMEOUT {wait}")
    for option, name in (
        ("quotedIdentifier", "QUOTED_IDENTIFIER"),
        ("concatNullYieldsNull", "CONCAT_NULL_YIELDS_NULL"),
    ):
        if connection.option(option).lower() == "off":
            wanted.append(f"{name} OFF")
    if level := options.isolation(connection, "defaultTransactionIsolation"):
        wanted.append(f"TRANSACTION ISOLATION LEVEL {level}")
    return "; ".join(f"SET {each}" for each in wanted)


def encryption(connection: Connection) -> str:
    """FreeTDS cannot be told to check a certificate for one connection, so a demand for that is refused."""
    levels = {"false": "request", "no": "request", "optional": "request", "off": "request", "request": "request"}
    levels |= {"require": "require", "authenticate": "check", "strict": "check"}
    on = "require" if connection.switch("trustServerCertificate") else "check"
    levels |= dict.fromkeys(("true", "yes", "mandatory"), on)
    wanted = {options.choice(connection, name, levels, "request") for name in ("encrypt", "ssl")}
    if "check" in wanted:
        raise options.unsupported(connection, "Checking the server's certificate (without trustServerCertificate=true)")
    if "require" in wanted:
        return "require"
    declines = is_jtds(connection) and connection.option("ssl").strip().lower() == "off"
    return "off" if declines else "request"


def arguments(connection: Connection) -> dict[str, Any]:
    """With both an instance and a port, Microsoft's driver takes the port, and jTDS the instance."""
    host, _, instance = connection.host.strip().partition("\\")
    instance = instance or connection.option("instance") or connection.option("instanceName")
    port = options.port(connection, 0)
    domain = connection.option("domain")
    server = host or "localhost"
    if instance and (is_jtds(connection) or not port):
        server += f"\\{instance}"
    user = f"{domain}\\{connection.user}" if domain else connection.user
    integrated = connection.switch("integratedSecurity") or connection.flag("MSSQLUseIntegratedSecurity")
    wait = options.seconds(connection, "queryTimeout")
    wait = wait or options.seconds(connection, "socketTimeout", 1 if is_jtds(connection) else 0.001)
    return {
        "server": server,
        "port": str(port or 1433),
        "database": connection.database,
        "user": None if integrated else user,
        "password": None if integrated else str(connection.password),
        "appname": connection.option("applicationName") or connection.option("appName") or "pykitchen",
        "encryption": encryption(connection),
        "read_only": connection.option("applicationIntent").lower() == "readonly",
        "login_timeout": math.ceil(options.seconds(connection, "loginTimeout") or options.LOGIN_SECONDS),
        "timeout": math.ceil(wait or 0),
        "tds_version": "7.1" if is_jtds(connection) else None,  # which decides the types that the server sends
        "autocommit": True,
    }
