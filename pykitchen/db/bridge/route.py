"""How a connection is made by JDBC: its driver, URL and options. None of this starts a JVM."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, Self

from pykitchen.core import system
from pykitchen.core.errors import KettleError, NotInstalled
from pykitchen.db import bridge, jdbc, options
from pykitchen.db.bridge import kinds, urls
from pykitchen.db.bridge.kinds import Kind
from pykitchen.jvm import installation, jars
from pykitchen.model.connection import Attribute, Connection

_KIND = "PYKITCHEN_JDBC_KIND"
_URL = "PYKITCHEN_JDBC_URL"
_DRIVERS = "PYKITCHEN_JDBC_DRIVERS"
_LIKE_A_DRIVER = re.compile(r"jdbc|driver|connector|client|jtds|sql|h2|derby|jt400|jcc|jaybird", re.IGNORECASE)


class Route(NamedTuple):
    kind: Kind
    url: str
    drivers: Sequence[str]
    """The classes that may serve the URL, the likeliest first. With none, the jars' drivers are asked in turn."""

    @classmethod
    def of(cls, connection: Connection) -> Self:
        """For one that is `bridged`."""
        kind = kinds.named(connection.attribute(_KIND)) or kinds.generic()
        return cls(kind, connection.attribute(_URL), connection.attribute(_DRIVERS).split())


def bridged(connection: Connection) -> Connection | None:
    """The connection as the bridge takes it. None if no JDBC driver is known for it."""
    kind = kinds.named(connection.type)
    if _is_odbc(connection):
        return None
    if kind and kind.parent:
        connection = connection.with_option_rules(kind.parent, heeds_case=False)
    if connection.access.upper() == "JNDI":
        source = jdbc.jndi_source(connection)
        return _by_url(source.connection, kind or kinds.generic(), source.url, source.driver)
    if kind == kinds.generic():
        dialect = kinds.named(connection.attribute("DATABASE_DIALECT_ID")) or kinds.generic()
        url = connection.attribute("CUSTOM_URL")
        return _by_url(connection, dialect, url, connection.attribute("CUSTOM_DRIVER_CLASS"))
    if not kind:
        return None
    drivers = kind.drivers if connection.host.strip() else kind.local_drivers or kind.drivers
    url = urls.with_options(urls.url_of(connection, kind), driver_options(connection), kind)
    return _routed(connection, Route(kind, url, drivers))


def pointed_at(connection: Connection, url: str) -> Connection:
    """The connection with another JDBC URL. The options in its file stay while the type of database does."""
    kind = kinds.of_url(url) or kinds.generic()
    own = kinds.named(connection.type)
    if own and own.scheme == kind.scheme:
        return _by_url(connection, own, url, "")
    if "=" not in url:
        options.refuse_to_drop_security(connection)
    return _by_url(connection.without_options(), kind, url, "")


def require(connection: Connection) -> None:
    """Raise `NotInstalled` unless all is there that a `bridged` connection needs."""
    drivers = tuple(Route.of(connection).drivers)
    subject = f"The connection [{connection.name}]"
    if drivers and not _is_in_jars(drivers):
        message = f"{subject} needs the JDBC driver {drivers[0]}. {jars.remedy()}"
        raise NotInstalled(message, need=f"the jar with {drivers[0]}")
    installation.require(f"{subject}, which uses the JDBC driver {drivers[0]}," if drivers else subject)


def driver_options(connection: Connection) -> Mapping[str, str]:
    return {name: value for name, value in connection.options.items() if name != options.BATCH_ID_SEQUENCE}


def _is_odbc(connection: Connection) -> bool:
    """Java has had no driver for it since version 8."""
    is_in_url = connection.type == "GENERIC" and connection.attribute("CUSTOM_URL").lower().startswith("jdbc:odbc:")
    return is_in_url or connection.access.upper() == "ODBC"


def _by_url(connection: Connection, kind: Kind, url: str, driver: str) -> Connection:
    """As in Kettle, another driver serves the URL if the named one does not."""
    url = url.strip()
    driver = driver.strip()
    if not url:
        raise KettleError(f"The connection [{connection.name}] has no URL")
    like = kinds.of_url(url) or kinds.generic()
    drivers = [
        name for name in dict.fromkeys((driver, *like.drivers, *like.local_drivers)) if name and "${" not in name
    ]
    if not drivers and "${" in driver + url:
        raise KettleError(f"The driver or URL of the connection [{connection.name}] holds a variable that is not set")
    return _routed(connection, Route(kind, urls.with_options(url, driver_options(connection), like), drivers))


def _routed(connection: Connection, route: Route) -> Connection:
    stated = {_KIND: route.kind.type, _URL: route.url, _DRIVERS: " ".join(route.drivers)}
    attributes = [Attribute(code=code, value=value) for code, value in stated.items()]
    bare = connection.without_options()
    routed = bare.but(type=bridge.TYPE, access="Native", attributes=(*attributes, *bare.attributes))
    return routed.with_options(connection.options)


@system.remembered
def _is_in_jars(classes: tuple[str, ...]) -> bool:
    """Kettle's own folder has hundreds of jars, so the likely ones are read first."""
    in_order = sorted(jars.found(), key=lambda jar: not _LIKE_A_DRIVER.search(jar.name))
    return any(not set(classes).isdisjoint(jars.classes_in(jar)) for jar in in_order)
