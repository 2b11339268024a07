"""Decides which connections go through the JDBC bridge. That is imported only once one may."""

import re
from contextlib import suppress

from pykitchen.core import environment, system
from pykitchen.core.errors import KettleError, NotInstalled, Unsupported
from pykitchen.db import databases
from pykitchen.db.errors import CannotConnect, NoDialect
from pykitchen.model.connection import Connection

CHOICE = "PYKITCHEN_JDBC_CONNECTIONS"


class _Watched:
    """Connections whose server may turn out to be beyond our own driver, by their identity for that driver."""

    def __init__(self) -> None:
        self.as_written: dict[object, Connection] = {}
        self.diverted: dict[object, Connection] = {}


_watched = environment.owned(_Watched)


def bridged(connection: Connection) -> Connection | None:
    from pykitchen.db.bridge import route

    return route.bridged(connection)


def chosen(connection: Connection) -> Connection | None:
    """The connection through the bridge, if the user has listed it for that."""
    listed = {name.strip().lower() for name in system.setting(CHOICE).split(",")}
    return bridged(connection) if not listed.isdisjoint(("*", connection.name.lower())) else None


def at_hand(connection: Connection) -> Connection | None:
    """The connection through the bridge, if all is installed for that."""
    with suppress(KettleError):
        return _installed(connection)
    return None


def around(connection: Connection, refusal: Unsupported) -> Connection:
    """For a connection that our own drivers cannot serve. If it lacks its jar, the error names both remedies."""
    try:
        detour = bridged(connection) if isinstance(refusal, NoDialect) else _installed(connection)
    except NotInstalled as missing:
        raise NotInstalled(_or_else(refusal, missing), missing.need) from None
    if not detour:
        raise refusal
    return detour


def watched(native: Connection, as_written: Connection) -> Connection:
    """The connection for our own driver, unless a login of this run has shown that its server is beyond that."""
    if not databases.of(native).beyond_driver:
        return native
    known = _watched()
    known.as_written[native.identity] = as_written
    return known.diverted.get(native.identity, native)


def after(failure: CannotConnect, native: Connection) -> Connection | None:
    """The connection through the bridge, if the login failed before a password was tried, for a limit of the driver."""
    pattern = databases.of(native).beyond_driver
    as_written = _watched().as_written.get(native.identity)
    if not as_written or not re.search(pattern, str(failure)):
        return None
    try:
        detour = _installed(as_written)
    except NotInstalled as missing:
        raise CannotConnect(_or_else(failure, missing)) from None
    if detour:
        _watched().diverted[native.identity] = detour
    return detour


def _installed(connection: Connection) -> Connection | None:
    """`bridged`, which raises `NotInstalled` for what it would lack."""
    from pykitchen.db.bridge import route

    detour = route.bridged(connection)
    if detour:
        route.require(detour)
    return detour


def _or_else(error: KettleError, missing: NotInstalled) -> str:
    return f"{str(error).rstrip('.')}. JDBC can serve it instead. {missing}"
