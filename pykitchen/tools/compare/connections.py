"""Finds the databases that a job uses, and points its connections at their stand-ins."""

import re
from collections import defaultdict
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple
from urllib.parse import quote

from pykitchen import storage
from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables, unresolved
from pykitchen.db import databases, jdbc, options
from pykitchen.engine.call_tree import Use, Visit
from pykitchen.model import log_tables, xml
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition
from pykitchen.model.tags import Password
from pykitchen.tools import hints
from pykitchen.tools.compare.editing import Draft, Element, child, fill

_OF_THE_LINK = re.compile(
    "ssl|tls|host|port|socket|service|proxy|user|password|kerberos|gss|auth|store|target|logger|dbname|database$"
    "|databasename|instance|failover|balance|channel|publickey|url|driver",
    re.IGNORECASE,
)
"""Options that say where a database is, or how to log in to it."""


class Link(NamedTuple):
    """A connection as one file defines it."""

    definition: Definition
    node: xml.Node

    @property
    def name(self) -> str:
        return self.node.get("name")

    @property
    def is_jndi(self) -> bool:
        return self.node.get("access").upper() == "JNDI"

    @property
    def has_url(self) -> bool:
        return self.is_jndi or self.node.get("type") == "GENERIC"

    def __str__(self) -> str:
        return f"The connection [{self.name}] of {self.definition.file}"


class Usage:
    def __init__(self) -> None:
        self.variables: list[Variables] = []
        """Those that it may be opened with."""
        self.uses: list[tuple[Use, str]] = []
        """Each with its name for the connection."""
        self.is_certain = False
        """Otherwise only a guess at what is called, or at which connection is meant, leads to it."""


class Route(NamedTuple):
    """Where a connection is to lead."""

    connection: Connection
    url: str
    """For one that is given by a JDBC URL, without its options."""
    driver: str = ""
    """The Java class, for one that is given by JNDI."""
    keeps_database: bool = False
    """Its database has several names, all on the one server."""


def usages(visits: list[Visit], certain: list[Visit]) -> dict[Link, Usage]:
    found: dict[Link, Usage] = defaultdict(Usage)

    def note(visit: Visit, name: str, variables: Variables) -> Iterator[Usage]:
        is_open = bool(unresolved(variables.expand(name)))
        for node in _nodes(visit.definition).values():
            if is_open or node.get("name").lower() in (name.lower(), variables.expand(name).lower()):
                usage = found[Link(visit.definition, node)]
                usage.variables.append(variables)
                usage.is_certain |= visit in certain and not is_open
                yield usage

    for visit in visits:
        for name in _of_log_tables(visit):
            list(note(visit, name, visit.namespace.variables))
        for use in visit.uses:
            for name in {*use.connection_names, *filter(None, use.effects.connections), *_named_in_scripts(use)}:
                for usage in note(visit, name, use.variables):
                    usage.uses.append((use, name))
    return dict(found)


def _nodes(definition: Definition) -> dict[str, xml.Node]:
    """By name. A shared connection replaces the file's own."""
    nodes = (*definition.shared_connections, *definition.root.all("connection"))
    return {node.get("name").lower(): node for node in reversed(nodes)}


def _of_log_tables(visit: Visit) -> list[str]:
    with suppress(KettleError):
        if visit.definition.may_have_log_tables(visit.namespace.variables):
            return list(log_tables.connections(visit.definition, visit.namespace.variables))
    return []


def _named_in_scripts(use: Use) -> list[str]:
    text = "\n".join(hints.texts(use.definition, use.part)).lower() if use.effects.anything else ""
    return [name for name in _nodes(use.definition) if f'"{name}"' in text or f"'{name}'" in text]


def sources(link: Link, usage: Usage) -> list[Connection]:
    """What it leads to in Kettle, each once."""
    found = {}
    for variables in usage.variables:
        written = Connection.load(link.node, variables)
        source = jdbc.resolved(written.without_options() if link.is_jndi else written)  # Kettle reads only the URL's
        if names := unresolved(f"{source.host} {source.port} {source.database} {source.user} {source.password}"):
            variable = names[0].partition(",")[0]
            raise KettleError(
                f"{link} uses ${{{variable}}}, which is not known before the run. Give its value with "
                f"--assume {variable}=VALUE, or map the connection to a test database in --settings."
            )
        found[source.identity] = source
    return list(found.values())


def jndi_driver(link: Link, usage: Usage) -> str:
    return jdbc.jndi_source(Connection.load(link.node, usage.variables[0])).driver if link.is_jndi else ""


def folder_of(source: Connection) -> str:
    """The name of its database's package in `db`."""
    database = databases.of_type(source.type)
    return database.package.rpartition(".")[2] if database else ""


def file_of(source: Connection) -> Path | None:
    """For SQLite; None if it is kept in memory."""
    name = source.database.partition("?")[0].removeprefix("file:")
    if name in ("", ":memory:"):
        return None
    file = storage.locate(name)
    if not isinstance(file, storage.LocalFile):
        raise KettleError(f"The file of the connection [{source.name}] is not on this machine")
    return file.path


def moved(source: Connection, host: str, port: int, user: str, password: str, more: dict[str, str]) -> Connection:
    """The same database and options, on another server."""
    kept = {name: value for name, value in source.options.items() if not _OF_THE_LINK.search(name)}
    login = source.but(host=host, port=str(port), user=user, password=Password(password))
    return login.without_options().with_options(kept | more)


class Router:
    """Writes each file's connections into the file itself. Those that it does not use are left out."""

    def __init__(self, routes: dict[Link, Route]) -> None:
        self._routes = routes
        self.jndi: dict[str, str] = {}
        """The entries of jdbc.properties. Their names are new, so that production's file could not serve them."""

    def apply(self, draft: Draft) -> None:
        for own in draft.root.findall("connection"):
            draft.root.remove(own)
        for number, (link, route) in enumerate(self._routes.items()):
            if link.definition is draft.definition:
                draft.root.append(self._pointed(link, route, f"pykitchen_compare_{number}"))

    def overrides(self) -> dict[str, str]:
        """An environment that blanks the settings with which pykitchen would go elsewhere."""
        return {options.override_setting(route.connection): " " for route in self._routes.values()}

    def _pointed(self, link: Link, route: Route, jndi_name: str) -> Element:
        element = xml.editable(link.node)
        target = route.connection
        attributes = child(element, "attributes")
        for attribute in list(attributes):
            code = attribute.findtext("code") or ""
            if _says_where(code) or (code.startswith("EXTRA_OPTION_") and not link.is_jndi):
                attributes.remove(attribute)
        added = {"PORT_NUMBER": target.port}
        database = element.findtext("database") if route.keeps_database else target.database
        if link.is_jndi:
            database = jndi_name
            self._add_to_jndi(jndi_name, route)
        elif link.has_url:
            added["CUSTOM_URL"] = _with_options(route)
        else:
            added |= {f"EXTRA_OPTION_{target.type}.{name}": value for name, value in target.options.items()}
        fill(attributes, {"attribute": [{"code": code, "attribute": value} for code, value in added.items()]})
        fill(element, {"server": target.host, "port": target.port, "database": database})
        fill(element, {"username": target.user, "password": str(target.password)})
        return element

    def _add_to_jndi(self, name: str, route: Route) -> None:
        entries = {"type": "javax.sql.DataSource", "driver": route.driver}
        entries |= {"url": _with_options(route), "user": route.connection.user, "password": route.connection.password}
        self.jndi |= {f"{name}/{key}": value for key, value in entries.items()}


def _says_where(code: str) -> bool:
    if code.startswith("EXTRA_OPTION_"):
        return bool(_OF_THE_LINK.search(code.partition(".")[2]))
    return bool(re.match("CLUSTER_|PORT_NUMBER|CUSTOM_URL|POOLING_.*(?i:url|driver|user|password|properties)", code))


def _with_options(route: Route) -> str:
    query = "&".join(f"{name}={quote(value, safe='/:,=+%')}" for name, value in route.connection.options.items())
    return f"{route.url}?{query}" if query else route.url
