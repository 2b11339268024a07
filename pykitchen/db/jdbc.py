"""Connections given by a JDBC URL: GENERIC ones, and JNDI ones of `jdbc.properties`."""

import re
from pathlib import Path
from typing import NamedTuple
from urllib.parse import parse_qsl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.db import databases, options
from pykitchen.db.databases import URL_ADDRESS, Database
from pykitchen.db.errors import UnknownJndiName
from pykitchen.model import passwords
from pykitchen.model.connection import Connection
from pykitchen.model.tags import Password

_USUAL_FORM = rf"(?:{URL_ADDRESS}(?:/|(?=\?|$))|(?=\w+(?:\?|$)))(?P<database>[^?]*)(?:\?(?P<query>.*))?"
_PARTS = {
    **{part: part for part in ("database", "port", "host", "user", "password")},
    "databasename": "database",
    "portnumber": "port",
    "servername": "host",
    "username": "user",
}
"""The options that stand for a part of the address or the login."""
_EMBEDDED = re.compile(r"\s*jdbc:(h2|hsqldb|derby):", re.IGNORECASE)
"""Java's own databases, which no value of a variable would bring within reach."""
_PROPERTY = re.compile(r"([^=;]+)=(?:\{((?:[^}]|\}\})*)\}(?=;|$)|([^;]*))")


class Source(NamedTuple):
    """A JNDI data source."""

    connection: Connection
    """With the source's login."""
    url: str
    driver: str


def resolved(connection: Connection) -> Connection:
    """The connection with its type, address and options spelled out."""
    if connection.access.upper() == "JNDI":
        source = jndi_source(databases.with_option_rules(connection))
        return _from_url(source.connection, source.url)
    return _spelled_out(connection)


@system.remembered
def _spelled_out(connection: Connection) -> Connection:
    if connection.type == "GENERIC" and connection.access.upper() != "ODBC":
        connection = _from_url(connection, connection.attribute("CUSTOM_URL"))
    elif database := databases.of_type(connection.type):
        connection = _with_options_behind_name(databases.with_option_rules(connection), database)
    return _in_catalog_of_pool(connection)


def _in_catalog_of_pool(connection: Connection) -> Connection:
    catalog = connection.pool_option("defaultCatalog")
    database = databases.of_type(connection.type)
    return connection.but(database=catalog) if catalog and database and database.has_catalogs else connection


def _with_options_behind_name(connection: Connection, database: Database) -> Connection:
    if not database.options_sign:
        return connection
    name, _, behind = connection.database.partition(database.options_sign)
    if behind:
        given = _query(behind) if database.options_sign == "?" else _properties(behind)
        connection = connection.but(database=name).with_options(given)
    return _with_login(connection, database)


def _with_login(connection: Connection, database: Database) -> Connection:
    """Options go into the URL, where they win over the connection's own settings."""
    parts = {"user": connection.option("user"), "password": Password(connection.option("password"))}
    if database.database_option:
        parts["database"] = connection.option(database.database_option)
    given = {part: value for part, value in parts.items() if value}
    return connection.but(**given) if given else connection


def jndi_file() -> Path:
    return Path(system.install_folder(), system.setting("KETTLE_JNDI_ROOT", "simple-jndi"), "jdbc.properties")


def jndi_source(connection: Connection) -> Source:
    path = jndi_file()
    entries = system.read_properties(path.read_bytes(), path) if path.is_file() else {}
    keys = ("url", "driver", "user", "password")
    url, driver, user, password = (entries.get(f"{connection.database}/{key}", "") for key in keys)
    if not url:
        message = f"The connection [{connection.name}] needs {connection.database}/url in {path}"
        raise UnknownJndiName(message, connection.database)
    unpooled = tuple(each for each in connection.attributes if each.code != "USE_POOLING")
    logged_in = connection.but(user=user, password=Password(passwords.decrypt(password)), attributes=unpooled)
    return Source(logged_in, url, driver)


def _from_url(connection: Connection, url: str) -> Connection:
    parts = _parts_of(url)
    if not parts:
        raise _unreadable(connection, url)
    given = connection.options | _query(parts.get("query", "")) | _properties(parts.get("properties", ""))
    for name in list(given):
        if name.lower() in _PARTS:
            parts[_PARTS[name.lower()]] = given.pop(name)
    spelled_out = connection.but(
        type=parts["type"],
        access="Native",
        host=parts.get("host", "").strip("[]"),
        port=parts.get("port", "-1"),
        database=parts.get("database", ""),
        user=parts.get("user", connection.user),
        password=Password(parts.get("password", connection.password)),
    )
    return databases.with_option_rules(spelled_out.without_options().with_options(given))


def _parts_of(url: str) -> dict[str, str]:
    """Those that are not blank, and the type. Empty if the URL has no known form."""
    start = re.fullmatch(r"jdbc:(\w+):(.*)", url.strip(), re.IGNORECASE)
    if not start:
        return {}
    kind = databases.type_of_scheme(start[1].lower())
    database = databases.of_type(kind)
    own_forms = database.url_forms if database else ()
    for form in (*own_forms, _USUAL_FORM):
        if found := re.fullmatch(form, start[2], re.IGNORECASE):
            return {"type": kind} | {name: value for name, value in found.groupdict().items() if value}
    return {}


def _unreadable(connection: Connection, url: str) -> KettleError:
    shown = re.split(r"[?;]", url)[0].rpartition("@")[2]
    if "${" in url and not _EMBEDDED.match(url):
        return KettleError(f"The URL of the connection [{connection.name}] holds a variable that is not set: {shown}")
    return options.no_dialect(connection, f"The URL [{shown}]")


def _query(text: str) -> dict[str, str]:
    """A name without a value, such as PostgreSQL's `ssl`, is on. A `+` is no space, as in `GMT+8`."""
    pairs = (pair if "=" in pair else f"{pair}=true" for pair in text.replace("&amp;", "&").split("&") if pair)
    return dict(parse_qsl("&".join(pairs).replace("+", "%2B")))


def _properties(text: str) -> dict[str, str]:
    return {name.strip(): braced.replace("}}", "}") or plain for name, braced, plain in _PROPERTY.findall(text)}
