"""Connections given by a JDBC URL: GENERIC ones, and JNDI ones of `jdbc.properties`."""

import re
from pathlib import Path
from urllib.parse import parse_qsl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.db import options
from pykitchen.model import passwords
from pykitchen.model.connection import Connection
from pykitchen.model.tags import Password

_ADDRESS = r"//(?P<host>\[[^\]]*\]|[^:/?;,]*)(?::(?P<port>\d+))?"
_FORMS = [
    r"(?P<kind>oracle):(?:thin|oci8?):(?:(?P<user>[^/@]+)/(?P<password>.*))?@(?P<database>[^?]+)(?:\?(?P<query>.*))?",
    rf"(?P<kind>sqlserver|jtds):(?:sqlserver:)?{_ADDRESS}(?:/(?P<database>[^;]*))?(?:;(?P<properties>.*))?",
    rf"(?P<kind>pivotal):greenplum:{_ADDRESS}(?:;(?P<properties>.*))?",
    rf"(?P<kind>hive2?|impala|spark):{_ADDRESS}/?(?P<database>(?:(?<=/)[^;]*)?)(?:;(?P<properties>.*))?",
    r"(?P<kind>sqlite):(?:file:)?(?P<database>[^?]*)(?:\?(?P<query>.*))?",
    rf"(?P<kind>\w+):(?:{_ADDRESS}(?:/|(?=\?|$))|(?=\w+(?:\?|$)))(?P<database>[^?]*)(?:\?(?P<query>.*))?",
]
_TYPES = {
    "firebirdsql": "FIREBIRD",
    "jtds": "MSSQL",
    "kingbase8": "KINGBASEES",
    "kingbase": "KINGBASEES",
    "pivotal": "GREENPLUM",
    "spark": "SPARKSIMBA",
    "sqlserver": "MSSQLNATIVE",
}
_MYSQLS = ("MYSQL", "MARIADB", "INFOBRIGHT", "INFINIDB")
_HAVE_QUERIES = (*_MYSQLS, "POSTGRESQL", "GREENPLUM", "KINGBASEES", "REDSHIFT", "FIREBIRD")
_HAVE_CATALOGS = (*_MYSQLS, "MSSQL", "MSSQLNATIVE")
"""The other drivers pass over a pool's wish for another catalog."""
_EMBEDDED = re.compile(r"\s*jdbc:(h2|hsqldb|derby):", re.IGNORECASE)
"""Java's own databases, which no value of a variable would bring within reach."""
_PROPERTY = re.compile(r"([^=;]+)=(?:\{((?:[^}]|\}\})*)\}(?=;|$)|([^;]*))")


def resolved(connection: Connection) -> Connection:
    """The connection with its type, address and options spelled out."""
    if connection.access.upper() == "JNDI":
        return _from_jndi(connection)
    connection = _spelled_out(connection)
    if connection.type in _HAVE_CATALOGS and (catalog := connection.pool_option("defaultCatalog")):
        return connection.but(database=catalog)
    return connection


def _spelled_out(connection: Connection) -> Connection:
    if connection.type == "GENERIC" and connection.access.upper() != "ODBC":
        return _from_url(connection, connection.attribute("CUSTOM_URL"))
    # Kettle pastes the database's name into a URL, so users put options behind it.
    if connection.type in _HAVE_QUERIES:
        database, _, query = connection.database.partition("?")
        return _with_login(connection.but(database=database).with_options(_query(query)) if query else connection)
    if connection.type in ("MSSQL", "MSSQLNATIVE"):
        database, _, properties = connection.database.partition(";")
        if properties:
            connection = connection.but(database=database).with_options(_properties(properties))
        return _with_login(connection)
    return connection


def _with_login(connection: Connection) -> Connection:
    """Options go into the URL, where they win over the connection's own settings."""
    parts = {"user": connection.option("user"), "password": Password(connection.option("password"))}
    if connection.type in ("MSSQL", "MSSQLNATIVE"):
        parts["database"] = connection.option("databaseName")
    given = {part: value for part, value in parts.items() if value}
    return connection.but(**given) if given else connection


def _from_jndi(connection: Connection) -> Connection:
    path = Path(system.install_folder(), system.setting("KETTLE_JNDI_ROOT", "simple-jndi"), "jdbc.properties")
    entries = system.read_properties(path.read_bytes(), path) if path.is_file() else {}
    url, user, password = (entries.get(f"{connection.database}/{key}", "") for key in ("url", "user", "password"))
    if not url:
        raise KettleError(f"The connection [{connection.name}] needs {connection.database}/url in {path}")
    unpooled = tuple(each for each in connection.attributes if each.code != "USE_POOLING")
    return _from_url(
        connection.but(user=user, password=Password(passwords.decrypt(password)), attributes=unpooled), url
    )


def _from_url(connection: Connection, url: str) -> Connection:
    found = next(filter(None, (re.fullmatch(f"jdbc:{form}", url.strip(), re.IGNORECASE) for form in _FORMS)), None)
    if not found:
        shown = re.split(r"[?;]", url)[0].rpartition("@")[2]
        if "${" in url and not _EMBEDDED.match(url):
            raise KettleError(
                f"The URL of the connection [{connection.name}] holds a variable that is not set: {shown}"
            )
        raise options.unsupported(connection, f"The URL [{shown}]")
    parts = {name: value for name, value in found.groupdict().items() if value}
    given = connection.options | _query(parts.get("query", "")) | _properties(parts.get("properties", ""))
    for name in list(given):
        part = {"databasename": "database", "portnumber": "port", "servername": "host", "username": "user"}
        if (meant := part.get(name.lower(), name.lower())) in ("database", "port", "host", "user", "password"):
            parts[meant] = given.pop(name)
    return connection.but(
        type=_TYPES.get(parts["kind"].lower(), parts["kind"].upper()),
        access="Native",
        host=parts.get("host", "").strip("[]"),
        port=parts.get("port", "-1"),
        database=parts.get("database", ""),
        user=parts.get("user", connection.user),
        password=Password(parts.get("password", connection.password)),
        attributes=tuple(each for each in connection.attributes if not each.code.startswith("EXTRA_OPTION_")),
    ).with_options(given)


def _query(text: str) -> dict[str, str]:
    """A name without a value, such as PostgreSQL's `ssl`, is on. A `+` is no space, as in `GMT+8`."""
    pairs = (pair if "=" in pair else f"{pair}=true" for pair in text.replace("&amp;", "&").split("&") if pair)
    return dict(parse_qsl("&".join(pairs).replace("+", "%2B")))


def _properties(text: str) -> dict[str, str]:
    return {name.strip(): braced.replace("}}", "}") or plain for name, braced, plain in _PROPERTY.findall(text)}
