"""Logs in to the databases, HDFS clusters and mail servers that jobs use, and looks for tables.

Only a self-test writes anything.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import closing, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from pykitchen import storage
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import redacted, without_passwords
from pykitchen.core.stop import Stop
from pykitchen.core.variables import unresolved
from pykitchen.db import databases, dialects, options
from pykitchen.db.sql_text import Syntax
from pykitchen.engine.call_tree import Use
from pykitchen.engine.execution import Run
from pykitchen.model.connection import Attribute, Connection
from pykitchen.repositories import Source
from pykitchen.tools import hints, missing_tables, self_test
from pykitchen.tools.check import tree_of
from pykitchen.tools.missing_tables import Missing, Wanted

_CLUSTER = re.compile(r"(?:hdfs|webhdfs|hc)://[^/]+")
_ONLY_SETS = re.compile(
    r"\s*(set\s+(?!global|persist|password|@@global|@@persist)|use\s|alter\s+session\s)", re.IGNORECASE
)


class Login(NamedTuple):
    server: str
    error: str | None


class Tested(NamedTuple):
    server: str
    faults: list[self_test.Fault]


class Connected(NamedTuple):
    logins: list[Login]
    missing: list[Missing]
    tested: list[Tested]

    @property
    def ok(self) -> bool:
        has_faults = any(each.faults for each in self.tested)
        return not (self.missing or has_faults or any(login.error for login in self.logins))


@dataclass
class _Database:
    connection: Connection
    wanted: dict[Wanted, None] = field(default_factory=dict)
    missing: list[Missing] = field(default_factory=list)
    tested: Tested | None = None

    def __str__(self) -> str:
        connection = self.connection
        address = f"{connection.user}@{connection.host}:{connection.port}/{connection.database}"
        return f"Database [{connection.name}] {connection.type} {address}"

    def look(self, tests: bool) -> None:
        """A database's file is not created.

        SQL on connect is left out unless it only sets up the session. Without it, names may mean other tables.
        """
        connection = self.connection
        if databases.is_file(connection.type) and not storage.locate(connection.database).exists():
            raise KettleError(f"No such file: {connection.database}")
        is_harmless = all(map(_ONLY_SETS.match, Syntax().statements(connection.attribute("SQL_CONNECT"))))
        kept = tuple(each for each in connection.attributes if is_harmless or each.code != "SQL_CONNECT")
        if dialects.dialect(connection).is_in_process(connection):
            kept += (Attribute(code=options.MUST_EXIST, value="Y"),)
        connection = connection.but(attributes=kept)
        with closing(dialects.log_in(connection, Stop())) as session:
            if is_harmless:
                self.missing = missing_tables.among(self.wanted, session)
        if tests:
            self.tested = Tested(without_passwords(str(self)), self_test.faults(connection))


def connect(jobs: Iterable[Source], parameters: Mapping[str, str], tests: bool) -> Connected:
    """For top-level files. Each server is logged in to once."""
    known: dict[object, _Database] = {}
    others: dict[tuple[str, object], Callable[[], object]] = {}
    for path in jobs:
        with suppress(KettleError):
            uses = list(tree_of(path, Run(), parameters).all_uses())
            made = missing_tables.names_made(uses)
            for use in uses:
                for name, connection in _connections(use):
                    database = known.setdefault((connection.name, connection.identity), _Database(connection))
                    database.wanted |= dict.fromkeys(missing_tables.wanted(use, name, made))
                others |= _other_servers(use)
    logins = [_tried(str(database), partial(database.look, tests)) for database in known.values()]
    logins += [_tried(server, log_in) for (server, _), log_in in others.items()]
    missing = [each for database in known.values() for each in database.missing]
    return Connected(logins, missing, [database.tested for database in known.values() if database.tested])


def _connections(use: Use) -> Iterator[tuple[str, Connection]]:
    for name in use.connection_names:
        with suppress(KettleError):  # the report has it as a problem
            yield name, use.connection(name)


def _other_servers(use: Use) -> Iterator[tuple[tuple[str, object], Callable[[], object]]]:
    """Each with what tells it from others of the same description, and a function that logs in."""
    for server, log_in in use.declared.logins:
        yield (str(server), server), partial(log_in, server)
    texts = "\n".join(hints.texts(use.definition, use.part))
    with suppress(KettleError):
        for cluster in _CLUSTER.findall(use.variables.expand(texts)):
            yield (f"HDFS {cluster}", None), partial(_look_at, cluster)


def _look_at(cluster: str) -> None:
    storage.locate(cluster + "/").status()


def _tried(server: str, log_in: Callable[[], object]) -> Login:
    shown = without_passwords(server)
    if names := unresolved(server):
        return Login(shown, f"It is not tried, since ${{{names[0]}}} has no value. Give it with --param.")
    try:
        log_in()
    except (KettleError, OSError) as error:
        return Login(shown, redacted(describe(error)))
    return Login(shown, None)
