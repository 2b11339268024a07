"""Gives each connection of a job a database that is not production's: a copy, or a test database of the user's."""

import re
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.db import databases, dialects, jdbc, sql_reach
from pykitchen.engine.call_tree import Use
from pykitchen.engine.effects import UNKNOWN
from pykitchen.model.connection import Attribute, Connection
from pykitchen.tools.compare import connections, ways_out
from pykitchen.tools.compare.connections import Link, Route, Usage
from pykitchen.tools.compare.copies import sqlite
from pykitchen.tools.compare.copies.mapped import Mapped
from pykitchen.tools.compare.copies.mysql import MySQL
from pykitchen.tools.compare.copies.postgresql import PostgreSQL
from pykitchen.tools.compare.copies.server import Login, Server
from pykitchen.tools.compare.mirror import Mirror, within
from pykitchen.tools.compare.programs import LOOPBACK
from pykitchen.tools.compare.request import Address, Options, TestDatabase
from pykitchen.tools.compare.scratch import Scratch, Stage
from pykitchen.tools.compare.survey import Survey, place_of
from pykitchen.tools.compare.ways_out import Guard, Reach, WayOut

_SERVERS: dict[str, type[Server]] = {"postgresql": PostgreSQL, "mysql": MySQL}
_DATABASE_NAME = re.compile(r"(?<![\w$-])([\w$-]+)`?\.|\b(?:use|database|schema)\s+`?([\w$-]+)")


class StandIns:
    """Making it only logs in to production, to tell its servers apart."""

    def __init__(self, survey: Survey, options: Options, scratch: Scratch, mirror: Mirror, guard: Guard) -> None:
        self._options = options
        self._scratch = scratch
        self._mirror = mirror
        self._guard = guard
        self._usages = connections.usages(survey.visits, survey.certain)
        self._servers: dict[object, Server] = {}
        self._server_of: dict[object, Server] = {}
        """By the identity of a connection."""
        self._mapped: dict[str, Mapped] = {}
        self.files: set[Path] = set()
        """SQLite's, at production's paths."""
        self.routes: dict[Link, Route] = {}
        self.notes: list[str] = []
        for link, usage in self._usages.items():
            try:
                self.routes[link] = self._route(link, usage)._replace(driver=connections.jndi_driver(link, usage))
            except KettleError as error:
                if usage.is_certain:
                    raise
                self.notes.append(f"{link} may be needed, but has no copy: {error}")
        self._label_servers()

    @property
    def servers(self) -> list[Server]:
        return list(self._servers.values())

    def copy(self) -> None:
        """Read production."""
        sample = self._options.sample
        sampled = []
        for file in filter(Path.is_file, self.files):
            for side in sqlite.SIDE_FILES:
                self._mirror.hide(Path(f"{file}{side}"))
            sampled += [f"{file}: {table}" for table in sqlite.copy(file, self._mirror.slot(file), sample)]
        for server in self.servers:
            server.dump(self._words(), sample)
            self._guard.add(self._ways_out_of(server))
            sampled += server.sampled
        if sampled:
            self.notes.append(f"Only {sample:,} rows were copied of {', '.join(sampled)}")

    def reset(self) -> None:
        """Before each run. Servers are reset by the trial."""
        for mapped in self._mapped.values():
            mapped.reset()

    def read_tables(self, stage: Stage) -> None:
        """After each run. Servers are read by the trial."""
        for mapped in self._mapped.values():
            mapped.read_tables(stage.tables)
        for file in self.files:
            if (copy := within(stage.files, file)).is_file():
                sqlite.read_tables(copy, str(file), stage.tables)

    def clear(self) -> None:
        for server in self.servers:
            if not server.is_throwaway:
                server.clear()

    def _route(self, link: Link, usage: Usage) -> Route:
        if test_database := self._options.settings.test_database(link.name):
            return self._to_test_database(link, usage, test_database)
        sources = connections.sources(link, usage)
        kind = connections.folder_of(sources[0])
        if kind != "sqlite" and kind not in _SERVERS:
            raise KettleError(
                f"{link} is of the type {sources[0].type}, which compare cannot copy. Map it to a test database "
                f'under [connections."{link.name}"] in --settings.'
            )
        reach = Reach.DISK if kind == "sqlite" else Reach.ANYWHERE
        self._guard.add([way for source in sources for way in ways_out.on_connect(str(link), source, reach)])
        routes = [self._to_file(usage, each) if kind == "sqlite" else self._to_server(usage, each) for each in sources]
        if len({route.url for route in routes}) == 1:
            return routes[0]
        if kind in _SERVERS and not link.has_url and len({route.connection.port for route in routes}) == 1:
            return routes[0]._replace(keeps_database=True)
        raise KettleError(f"{link} leads to several databases in one run. Compare its callers one by one.")

    def _to_file(self, usage: Usage, source: Connection) -> Route:
        self._guard.add(_ways_out_by_sql(usage, Reach.DISK, is_unprivileged=False))
        if path := connections.file_of(source):
            path = self._mirror.real(path)
            self.files.add(path)
            self._mirror.open(path.parent)
            _, sign, query = source.database.partition("?")
            source = source.but(database=f"{self._mirror.seen(path)}{sign}{query}")
        return Route(source, f"jdbc:sqlite:{source.database}")

    def _to_server(self, usage: Usage, source: Connection) -> Route:
        if source.identity not in self._server_of:
            self._server_of[source.identity] = self._server_for(source)
            self._server_of[source.identity].sources.append(source)
        server = self._server_of[source.identity]
        self._guard.add(_ways_out_by_sql(usage, _reach_of(server), is_unprivileged=server.is_throwaway))
        login = server.login
        user = server.user_for(source)
        target = connections.moved(source, login.host, login.port, user, login.password, server.jdbc_options())
        return Route(target, server.jdbc_url(source))

    def _server_for(self, source: Connection) -> Server:
        section = connections.folder_of(source)
        kind = _SERVERS[section]
        identity = kind.identity(source)
        if identity not in self._servers:
            named: Address | None = getattr(self._options.settings, section)
            if named and (named.host.lower(), str(named.port)) == (source.host.lower(), source.port):
                raise KettleError(f"[{section}] in the settings names the server of the connection [{source.name}]")
            login = Login(named.host, named.port, named.user, named.plain_password()) if named else None
            folder = self._scratch.private / f"dumps-{len(self._servers)}"
            home = self._scratch.servers / str(len(self._servers))
            folder.mkdir()
            home.mkdir(0o700)
            self._servers[identity] = kind(folder, home, login, self._mirror.overlaid)
            self._guard.uses_other_servers |= named is not None
        return self._servers[identity]

    def _to_test_database(self, link: Link, usage: Usage, test: TestDatabase) -> Route:
        if link.has_url and not test.url:
            raise KettleError(f"{link} is given by a URL, so its test database needs a `url` in the settings")
        written = Connection.load(link.node, usage.variables[0])
        target = connections.moved(written, test.host, test.port, test.user, test.plain_password(), {})
        target = target.but(database=test.database)
        with suppress(Unsupported):  # a URL that only a Java driver can read
            if _address(target, written) == _address(jdbc.resolved(written), written):
                raise KettleError(f"{link} is mapped to the very database that it uses. Name a test database.")
        if link.name.lower() not in self._mapped:
            reader = _by_url(target, test.url, connections.jndi_driver(link, usage)) if link.has_url else target
            self._mapped[link.name.lower()] = Mapped(reader, test.reset, test.tables)
        mapped = self._mapped[link.name.lower()]
        mapped.tables |= _tables_written(usage, mapped.connection)
        self._guard.uses_other_servers = True
        self._guard.add(_ways_out_by_sql(usage, Reach.FROM_A_SERVER, is_unprivileged=False))
        self._guard.add(ways_out.on_connect(str(link), written, Reach.FROM_A_SERVER))
        return Route(target.without_options() if link.is_jndi else target, test.url)

    def _label_servers(self) -> None:
        if len(self._servers) > 1:
            for server in self.servers:
                server.label = f"{server.sources[0].host}:{server.sources[0].port}/"
        named = [server.title for server in self.servers if not server.is_throwaway]
        if len(named) > len(set(named)):
            raise KettleError("The job uses two servers of one kind, and their copies cannot share a named server")

    def _words(self) -> set[str]:
        """Those of the SQL that could name a database."""
        found = _DATABASE_NAME.findall(" ".join(map(_sql_of, self._uses())))
        return {qualifier or name for qualifier, name in found}

    def _ways_out_of(self, server: Server) -> list[WayOut]:
        found = []
        for kind, name in server.ways_out():
            place = self._step_that_names(name) or f"The database of [{server.sources[0].name}]"
            found.append(WayOut(name, place, f"the {kind} [{name}] reaches other systems", _reach_of(server)))
        return found

    def _step_that_names(self, name: str) -> str:
        word = re.compile(rf"\b{re.escape(name.lower())}\b")
        return next((place_of(use) for use in self._uses() if word.search(_sql_of(use))), "")

    def _uses(self) -> list[Use]:
        return [use for usage in self._usages.values() for use, _ in usage.uses]


def _sql_of(use: Use) -> str:
    """With the names of its tables, in lower case."""
    effects = use.effects
    tables = map(str, (*effects.reads_tables, *effects.writes_tables))
    return " ".join([*tables, *(sql.text for sql in (*effects.queries, *effects.statements))]).lower()


def _reach_of(server: Server) -> Reach:
    return Reach.ANYWHERE if server.is_throwaway else Reach.FROM_A_SERVER


def _ways_out_by_sql(usage: Usage, reach: Reach, is_unprivileged: bool) -> Iterator[WayOut]:
    for use, name in usage.uses:
        yield from ways_out.of_sql(use, name, reach, is_unprivileged)


def _address(connection: Connection, written: Connection) -> tuple[str, ...]:
    """In Oracle, each user has tables of their own."""
    host = connection.host.lower().replace("localhost", LOOPBACK) or LOOPBACK
    user = connection.user.lower() if connections.folder_of(written) == "oracle" else ""
    return host, connection.database.lower(), user, _port(connection)


def _port(connection: Connection) -> str:
    database = databases.of_type(connection.type)
    if database and connection.port in ("", "-1"):
        return str(database.ports.get(connection.type, ""))
    return connection.port


def _by_url(target: Connection, url: str, jndi_driver: str) -> Connection:
    driver = jndi_driver or target.attribute("CUSTOM_DRIVER_CLASS")
    attributes = Attribute(code="CUSTOM_URL", value=url), Attribute(code="CUSTOM_DRIVER_CLASS", value=driver)
    return target.but(type="GENERIC", access="Native", attributes=attributes)


def _tables_written(usage: Usage, target: Connection) -> set[str]:
    names = dialects.names(target)
    found = set()
    for use, connection in usage.uses:
        for table in use.effects.writes_tables:
            if table.connection == connection and table.name not in ("", UNKNOWN):
                found.add(names.readable(table.name, table.schema))
        for sql in (*use.effects.queries, *use.effects.statements):
            if sql.connection == connection:
                found |= sql_reach.tables(sql.text)[1]
    return found
