"""The login through a JDBC driver. Its functions are called inside `Java.calling`."""

import re
import threading
from contextlib import suppress
from pathlib import Path
from typing import Any

from pykitchen.core import environment, system
from pykitchen.core.errors import Unsupported
from pykitchen.db import options
from pykitchen.db.bridge import embedded, kinds
from pykitchen.db.bridge.route import Route, driver_options
from pykitchen.jvm import machine
from pykitchen.model.connection import Connection

_IN_URL = re.compile(r"[?&;]([^=&;]+)=([^&;]*)")
_DEMANDS = """
    encrypt requiressl serversslcert ssl ssl_ca ssl_cert ssl_key sslmode sslrootcert verifyservercertificate
    """.split()  # noqa: SIM905
"""The options by which a connection insists on TLS, or on a check of the certificate, for some driver."""

_keeping = threading.Lock()


@environment.owned
def _keepers() -> dict[str, Any]:
    """By URL, the logins that keep embedded databases open."""
    return {}


@system.remembered
def helper(java: machine.Java, name: str) -> Any:
    """One of the classes in `java/`."""
    return java.helpers(Path(__file__).with_name("java"))(f"bridge.{name}")


def prepared(java: machine.Java, connection: Connection) -> Any:
    """A `Login`, which has found its driver."""
    route = Route.of(connection)
    url = embedded.existing(route.url) if connection.flag(options.MUST_EXIST) else route.url
    properties = {**driver_options(connection), **embedded.properties(url), **_credentials(connection, route)}
    login = helper(java, "Login")(route.drivers, url, [text for entry in properties.items() for text in entry])
    if (kinds.of_url(url) or route.kind).lists_options:
        _refuse_to_ignore_security(connection, url, login)
    return login


def opened(java: machine.Java, connection: Connection, login: Any) -> Any:
    """A `Gateway`."""
    gateway = login.open()
    url = Route.of(connection).url
    if (closing := embedded.closing(url)) is not None:
        _keep_open(java, url, login, closing)
    return gateway


def _credentials(connection: Connection, route: Route) -> dict[str, str]:
    """Kettle gives both or neither, unless the options go beside the URL."""
    given = {"user": connection.user, "password": str(connection.password)}
    if route.kind.option_signs and any(given.values()):
        return given | {"user": connection.user or " "}
    return {name: value for name, value in given.items() if value}


def _refuse_to_ignore_security(connection: Connection, url: str, login: Any) -> None:
    """Our own drivers honour the TLS options of every driver for their database. A JDBC driver knows its own."""
    given = dict(_IN_URL.findall(url)) | connection.options
    asked = [name for name, value in given.items() if name.lower() in _DEMANDS and options.secures_link(name, value)]
    if not asked:
        return
    fold = str if "?" in url else str.lower  # drivers that take `;` do not heed case
    known = {fold(str(name)) for name in login.knownOptions()}
    for name in asked:
        if fold(name) not in known:
            raise Unsupported(
                f"The connection [{connection.name}] has the option {name}, which the JDBC driver "
                f"{login.driverClass()} would pass over. Secure the link with that driver's own options."
            )


def _keep_open(java: machine.Java, url: str, login: Any, closing: str) -> None:
    """Until the run ends. A script may have shut the database down in between."""
    with _keeping:
        keepers = _keepers()
        if url not in keepers:
            environment.at_end(lambda: _close(java, keepers[url], closing))
        if url not in keepers or not keepers[url].isAlive(options.LOGIN_SECONDS):
            keepers[url] = login.open()


def _close(java: machine.Java, keeper: Any, closing: str) -> None:
    with suppress(machine.JavaError), java.calling():
        keeper.closeAfter(closing)
