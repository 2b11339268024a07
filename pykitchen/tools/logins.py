"""Logs in to the databases, HDFS clusters and mail servers that files use. Nothing is written."""

import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import closing, suppress
from functools import partial
from pathlib import Path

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

Login = tuple[str, object, Callable[[], object]]
"""A server's description, what tells it from others, and how to log in."""


def try_logins(files: Iterable[Path]) -> list[tuple[str, str | None]]:
    """Each server, with why the login failed."""
    logins: dict[object, Login] = {}
    for path in files:
        with suppress(KettleError):
            definition, variables = load(path)
            for part in plan_of(definition).live:
                with suppress(KettleError):
                    logins |= {login[:2]: login for login in _logins(definition, part, variables)}
    return [(without_passwords(name), _failure(log_in)) for name, _, log_in in logins.values()]


def _logins(definition: Definition, part: Part, variables: Variables) -> Iterator[Login]:
    loaded = preflight.checked(definition, part, variables)
    for name in filter(None, loaded.settings.find(ConnectionName)):
        c = definition.connection(name, variables)
        identity = c.password, tuple((each.code, each.value) for each in c.attributes)
        yield f"Database [{c.name}] {c.type} {c.user}@{c.host}:{c.port}/{c.database}", identity, partial(_connect, c)
    for server, log_in in loaded.effects.logins:
        yield str(server), server, partial(log_in, server)
    for cluster in _CLUSTER.findall(variables.expand("\n".join(hints.texts(definition, part)))):
        yield f"HDFS {cluster}", None, partial(_look_at, cluster)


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
