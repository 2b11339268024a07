"""What dialects share in reading a connection's address and JDBC options."""

import re
from collections.abc import Collection, Mapping
from typing import TypeVar

from pykitchen.core.errors import KettleError, Unsupported
from pykitchen.db.errors import NoDialect
from pykitchen.model.connection import Connection

T = TypeVar("T")

LOGIN_SECONDS = 30
URL_OPTIONS = "PYKITCHEN_URL_OPTIONS"
"""The attribute that lists the options which come from a URL of ours, and not from the file."""
LINK_SECURITY = "ssl|tls|encrypt|trust|cert|integrity|checksum"
SECURITY = f"{LINK_SECURITY}|kerberos|auth|secur"
"""In the names of options that secure a link or a login."""
_LEVELS = {"1": "READ UNCOMMITTED", "2": "READ COMMITTED", "4": "REPEATABLE READ", "8": "SERIALIZABLE"}
"""By JDBC's numbers."""
_OFF = ("false", "no", "0", "-1", "none", "null")
_DISABLED = ("off", "disable", "disabled")
MUST_EXIST = "PYKITCHEN_MUST_EXIST"
"""The attribute for a login that is to create no database."""
BATCH_ID_SEQUENCE = "SEQUENCE_FOR_BATCH_ID"
"""An option that log tables read, not drivers."""


def override_setting(connection: Connection) -> str:
    """The name of the setting that points a connection elsewhere."""
    return "PYKITCHEN_DB_URL_" + re.sub(r"\W", "_", connection.name).upper()


def unsupported(connection: Connection, what: str) -> Unsupported:
    return Unsupported(_not_supported(connection, what))


def no_dialect(connection: Connection, what: str) -> NoDialect:
    return NoDialect(_not_supported(connection, what))


def _not_supported(connection: Connection, what: str) -> str:
    return (
        f"{what} of the connection [{connection.name}] is not supported. To reach the database anyway, set "
        f"{override_setting(connection)} to its JDBC or SQLAlchemy URL, in the environment or in kettle.properties."
    )


def secures_link(name: str, value: str) -> bool:
    """Whether an option asks for TLS or the like, or says how."""
    is_on_at_all = is_on(value) and value.strip().lower() not in _DISABLED
    return is_on_at_all and bool(re.search(LINK_SECURITY, name, re.IGNORECASE))


def refuse_to_drop_security(connection: Connection) -> None:
    """For a connection that is pointed at a URL without options, of another type of database."""
    for name, value in connection.options.items():
        if secures_link(name, value):
            raise Unsupported(
                f"The connection [{connection.name}] has the option {name}, but the URL in "
                f"{override_setting(connection)} has no options. Say in the URL how the link is to be secured."
            )


def refuse(connection: Connection, names: Collection[str]) -> None:
    """For the driver's options that would change results or security, unless they are turned off.

    Whatever else a dialect does not read only tunes its driver, or is unknown to it, and is passed over.
    """
    for name in names:
        if is_on(connection.option(name)):
            raise unsupported(connection, f"The option [{name}]")


def refuse_like(connection: Connection, pattern: str, harmless: Collection[str]) -> None:
    """For a driver whose options cannot be listed: refuses all whose names match, but for the `harmless` ones."""
    spared = set(map(connection.spelling, harmless))
    for name, value in connection.options.items():
        declines_security = re.search(SECURITY, name, re.IGNORECASE) and not is_on(value)
        if re.search(pattern, name, re.IGNORECASE) and name not in spared and not declines_security:
            raise unsupported(connection, f"The option [{name}]")


def is_on(value: str) -> bool:
    return bool(value) and value.strip().lower() not in _OFF


def refuse_unread(connection: Connection, read: Collection[str]) -> None:
    """A URL that points a connection elsewhere is written for us, so none of its options may be passed over."""
    known = set(map(connection.spelling, read))
    for name in connection.attribute(URL_OPTIONS).split():
        if name not in known:
            raise Unsupported(f"The option [{name}] in {override_setting(connection)} is not supported")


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


def isolation(connection: Connection, name: str = "") -> str:
    """The level that the connection's pool asks for, or else the named option; blank for the server's own."""
    number = connection.pool_option("defaultTransactionIsolation")
    if number in _LEVELS:
        return _LEVELS[number]
    if number not in ("", "-1", "0"):
        raise Unsupported(f"The isolation level {number} of the connection [{connection.name}] is not supported")
    by_name = {level.replace(" ", "").lower(): level for level in _LEVELS.values()}
    return choice(connection, name, by_name, "")


def has_read_only_pool(connection: Connection) -> bool:
    return connection.pool_option("defaultReadOnly").lower() == "true"
