"""Connections given by a JDBC URL: GENERIC ones, and JNDI ones of `jdbc.properties`."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

from pykitchen import system
from pykitchen.errors import KettleError, Unsupported
from pykitchen.model import passwords
from pykitchen.model.connection import Attribute, Connection
from pykitchen.model.tags import Password

_URL = re.compile(r"jdbc:(\w+):(?://(\[[^\]]*\]|[^:/?]*)(?::(\d+))?/?)?([^?]*)\??(.*)")


def resolved(connection: Connection) -> Connection:
    """The connection with its type, address and options spelled out."""
    if connection.access.upper() == "JNDI":
        return _from_jndi(connection)
    return _from_url(connection, connection.attribute("CUSTOM_URL")) if connection.type == "GENERIC" else connection


def _from_jndi(connection: Connection) -> Connection:
    path = Path(system.install_folder(), system.setting("KETTLE_JNDI_ROOT", "simple-jndi"), "jdbc.properties")
    entries = system.read_properties(path.read_bytes(), path) if path.is_file() else {}
    url, user, password = (entries.get(f"{connection.database}/{key}", "") for key in ("url", "user", "password"))
    if not url:
        raise KettleError(f"The connection [{connection.name}] needs {connection.database}/url in {path}")
    return _from_url(connection.but(user=user, password=Password(passwords.decrypt(password))), url)


def _from_url(connection: Connection, url: str) -> Connection:
    found = _URL.fullmatch(url.strip())
    if not found:
        problem = KettleError if "${" in url else Unsupported
        raise problem(f"The connection [{connection.name}] has a URL that is not understood: {url}")
    kind, options = found[1].upper(), dict(parse_qsl(found[5]))
    user, password = options.pop("user", connection.user), options.pop("password", connection.password)
    added = [Attribute(code=f"EXTRA_OPTION_{kind}.{k}", value=v) for k, v in (connection.options | options).items()]
    return connection.but(
        type=kind,
        access="Native",
        host=(found[2] or "").strip("[]"),
        port=found[3] or "",
        database=found[4],
        user=user,
        password=Password(password),
        attributes=(*added, *connection.attributes),
    )
