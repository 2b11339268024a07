"""What dialects share in reading a connection's address and JDBC options."""

import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from pykitchen.errors import KettleError, Unsupported
from pykitchen.model.connection import Connection

T = TypeVar("T")

LOGIN_SECONDS = 30
TUNING = frozenset(
    """
    autocommit autoreconnect autoreconnectforpools characterencoding charactersetresults charset defaultfetchsize
    defaultrowfetchsize failoverreadonly initialtimeout maxreconnects rewritebatchedstatements tcpkeepalive tcpnodelay
    usecompression usecursorfetch useserverprepstmts useunicode
    """.split()  # noqa: SIM905
)
"""They steer a JDBC driver's buffers, retries and wire encoding. Users carry them from one database to another."""
BATCH_ID_SEQUENCE = "SEQUENCE_FOR_BATCH_ID"
"""An option that log tables read, not drivers."""


def override_setting(connection: Connection) -> str:
    """The name of the setting that points a connection elsewhere."""
    return "PYKITCHEN_DB_URL_" + re.sub(r"\W", "_", connection.name).upper()


def unsupported(connection: Connection, what: str) -> Unsupported:
    return Unsupported(
        f"{what} of the connection [{connection.name}] is not supported. To reach the database anyway, install its "
        f"SQLAlchemy dialect and set {override_setting(connection)} to its SQLAlchemy URL, "
        "in the environment or in kettle.properties."
    )


def refuse_others(connection: Connection, known: Collection[str]) -> None:
    for option in connection.options:
        if option.lower() not in TUNING and option.lower() not in map(str.lower, (*known, BATCH_ID_SEQUENCE)):
            raise unsupported(connection, f"The option [{option}]")


def port(connection: Connection, usual: int) -> int:
    given = connection.port.strip() or connection.attribute("PORT_NUMBER")
    if given in ("", "-1"):
        return usual
    if not given.isdecimal() or int(given) > 65535:
        raise KettleError(f"The port of the connection [{connection.name}] is [{given}], which is no port number")
    return int(given)


def seconds(connection: Connection, name: str, unit: float = 1) -> float | None:
    """A time limit that is given in `unit` seconds. None if there is none."""
    given = connection.option(name, "0").strip()
    if not given.isdecimal():
        raise KettleError(f"The option {name} of the connection [{connection.name}] is [{given}], not a number")
    return int(given) * unit or None


def choice(connection: Connection, name: str, meanings: Mapping[str, T], default: T) -> T:
    """What an option's value means. `meanings` has them in lower case, without `_` and `-`."""
    given = connection.option(name)
    if not given:
        return default
    if (key := re.sub(r"[\s_-]", "", given).lower()) not in meanings:
        problem = KettleError if "${" in given else Unsupported
        raise problem(f"The option {name}={given} of the connection [{connection.name}] is not supported")
    return meanings[key]
