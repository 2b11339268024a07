"""Logs in to the databases, HDFS clusters and mail servers that files use. Nothing is written."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path
from typing import NamedTuple

from pykitchen import storage
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import redacted, without_passwords
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db import databases, dialects
from pykitchen.engine import preflight
from pykitchen.engine.plan import plan_of
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Definition, Part
from pykitchen.model.tags import ConnectionName
from pykitchen.tools import hints
from pykitchen.tools.check import load

_CLUSTER = re.compile(r"(?:hdfs|webhdfs|hc)://[^/]+")


class Login(NamedTuple):
    description: str
    identity: object
    """What tells it from others of the same description."""
    log_in: Callable[[], object]


def try_logins(files: Iterable[Path]) -> list[tuple[str, str | None]]:
    """Each server, with why the login failed."""
    logins: dict[object, Login] = {}
    for path in files:
        with suppress(KettleError):
            definition, variables = load(path)
            for part in plan_of(definition).live:
                with suppress(KettleError):
                    found = _logins(definition, part, variables)
                    logins |= {(login.description, login.identity): login for login in found}
    return [(without_passwords(login.description), _failure(login.log_in)) for login in logins.values()]


def _logins(definition: Definition, part: Part, variables: Variables) -> Iterator[Login]:
    loaded = preflight.checked(definition, part, variables)
    for name in filter(None, loaded.settings.find(ConnectionName)):
        yield _database_login(definition.connection(name, variables))
    for server, log_in in loaded.effects.logins:
        yield Login(str(server), server, partial(log_in, server))
    texts = "\n".join(hints.texts(definition, part))
    for cluster in _CLUSTER.findall(variables.expand(texts)):
        yield Login(f"HDFS {cluster}", None, partial(_look_at, cluster))


def _database_login(connection: Connection) -> Login:
    address = f"{connection.user}@{connection.host}:{connection.port}/{connection.database}"
    attributes = tuple((attribute.code, attribute.value) for attribute in connection.attributes)
    description = f"Database [{connection.name}] {connection.type} {address}"
    return Login(description, (connection.password, attributes), partial(_connect, connection))


def _connect(connection: Connection) -> None:
    """Without its SQL on connect, which may write. A database's file is not created."""
    if databases.is_file(connection.type) and not storage.locate(connection.database).exists():
        raise KettleError(f"No such file: {connection.database}")
    quiet = connection.but(attributes=tuple(each for each in connection.attributes if each.code != "SQL_CONNECT"))
    with closing(dialects.connect(quiet, Stop())):
        pass


def _look_at(cluster: str) -> None:
    storage.locate(cluster + "/").status()


def _failure(log_in: Callable[[], object]) -> str | None:
    try:
        log_in()
    except (KettleError, OSError) as error:
        return redacted(describe(error))
    return None
