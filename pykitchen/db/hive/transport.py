"""The way to a HiveServer2: what a connection's options say about transport and login."""

import base64
import importlib.util
import logging
import re
import socket
import ssl
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from http.client import HTTPException
from typing import Any, Self

from pykitchen.core.errors import MissingExtra, Unsupported
from pykitchen.db import options
from pykitchen.model.connection import Connection
from pykitchen.net import calls

logging.getLogger("thrift").addHandler(logging.NullHandler())  # or it prints its errors itself

_HONOURED = ("auth", "authmech", "ssl")
_REFUSED = re.compile(rf"{options.SECURITY}|sasl|discovery|zookeeper|zk|initfile|delegation|proxy|token|jwt")
"""The other options are honoured, only tune the drivers, or are unknown to them."""


class HiveError(Exception):
    def __init__(self, message: str, lost: bool = False) -> None:
        super().__init__(message)
        self.lost = lost


@dataclass(frozen=True)
class Route:
    connection: Connection
    database: str
    options: dict[str, str]
    """The driver's, with their names in lower case."""
    configuration: dict[str, str]
    """The server's own settings, for the session."""

    @classmethod
    def of(cls, connection: Connection) -> Self:
        """Options also stand behind the database's name, as in a JDBC URL: `db;auth=noSasl?mapred.job.name=a`."""
        database, *pairs = re.split("[;?]", connection.database)
        given = dict(pair.strip().partition("=")[::2] for pair in pairs if pair.strip()) | connection.options
        configuration = {name: value for name, value in given.items() if "." in name}
        own = {name.lower(): value for name, value in given.items() if name not in configuration}
        return cls(connection, database.strip() or "default", own, configuration)

    @property
    def mechanism(self) -> str:
        """That of SASL; empty for none."""
        simba = self.options.get("authmech")
        auth = self.options.get("auth", "").lower()
        if simba == "1" or "principal" in self.options:
            return "GSSAPI"
        bare = self.connection.type.startswith("IMPALA") and not (simba or auth)
        return "" if bare or simba == "0" or auth == "nosasl" else "PLAIN"

    @property
    def user(self) -> str:
        return self.connection.user or self.options.get("user") or self.options.get("uid") or "anonymous"

    def check(self) -> None:
        name = f"The connection [{self.connection.name}]"
        if not all(map(importlib.util.find_spec, ("pyhive", "thrift_sasl", "puresasl"))):
            raise MissingExtra(name, "hadoop")
        for option, value in self.options.items():
            if option not in _HONOURED and _REFUSED.search(option) and options.is_on(value):
                raise Unsupported(f"{name} has the option [{option}], which is not supported")
        if self.mechanism == "GSSAPI" and self._over_http:
            raise Unsupported(f"{name} uses Kerberos over HTTP, which is not supported")
        if self.mechanism == "GSSAPI" and not any(map(importlib.util.find_spec, ("kerberos", "winkerberos"))):
            raise MissingExtra(f"{name}, which uses Kerberos,", "kerberos")

    def transport(self) -> "Wire":
        """Not yet open."""
        from thrift.transport import THttpClient, TSocket, TSSLSocket, TTransport

        usual = 21050 if self.connection.type.startswith("IMPALA") else 10000
        host = self.connection.host or "localhost"
        port = options.port(self.connection, usual)
        trust = self._trust()
        password = self.connection.password or self.options.get("password") or self.options.get("pwd") or "anonymous"
        if self._over_http:
            scheme = "https" if trust else "http"
            url = f"{scheme}://{host}:{port}/{self.options.get('httppath', 'cliservice').lstrip('/')}"
            web = THttpClient.THttpClient(url, ssl_context=trust)
            if web.using_proxy():  # that of the environment, which would see the login; the JDBC driver uses none
                web.host = web.realhost
                web.port = web.realport
                web.realhost = None
            login = base64.b64encode(f"{self.user}:{password}".encode()).decode()
            web.setCustomHeaders({"Authorization": f"Basic {login}"})
            return Wire(web, web)
        plain = TSSLSocket.TSSLSocket(host, port, ssl_context=trust) if trust else TSocket.TSocket(host, port)
        if not self.mechanism:
            return Wire(TTransport.TBufferedTransport(plain), plain)
        from pyhive.hive import get_installed_sasl
        from thrift_sasl import TSaslClientTransport

        service, _, server = self.options.get("principal", "").partition("@")[0].partition("/")
        service = service or self.options.get("krbservicename", "hive")
        server = (server or self.options.get("krbhostfqdn", host)).replace("_HOST", host)
        arguments = server, self.mechanism, service, self.user, password
        return Wire(TSaslClientTransport(lambda: get_installed_sasl(*arguments), self.mechanism, plain), plain)

    @property
    def _over_http(self) -> bool:
        return self.options.get("transportmode", "").lower() == "http"

    def _trust(self) -> ssl.SSLContext | None:
        return calls.tls_context() if self.options.get("ssl", "").lower() in ("true", "1") else None


@dataclass(frozen=True)
class Wire:
    transport: Any
    beneath: Any
    """The part of it that has the socket."""

    def client(self) -> Any:
        """It decodes answers natively where Thrift can, which PyHive's own client does not."""
        from TCLIService.TCLIService import Client
        from thrift.protocol.TBinaryProtocol import TBinaryProtocolAccelerated

        protocol = TBinaryProtocolAccelerated(self.transport, string_length_limit=None)  # or 16 MB
        if decode := protocol._fast_decode:
            protocol._fast_decode = lambda struct, source, layout: decode(struct, source, _modern(layout))
        protocol._fast_encode = None
        return Client(protocol)

    def wait_at_most(self, seconds: float) -> None:
        self.beneath.setTimeout(seconds * 1000)

    def close(self) -> None:
        with suppress(AttributeError):  # Thrift's HTTP client fails if it is closed twice
            self.transport.close()

    def hang_up(self) -> None:
        handle: socket.socket | None = getattr(self.beneath, "handle", None)
        calls.hang_up(handle or getattr(getattr(self.beneath, "_THttpClient__http", None), "sock", None))


def request(client: Any, method: str, *arguments: Any, **options: Any) -> Any:
    from TCLIService import ttypes

    return getattr(client, method)(getattr(ttypes, f"T{method}Req")(*arguments, **options))


@contextmanager
def translated(wire: Wire, hint: str = "") -> Iterator[None]:
    """The errors of PyHive and of all that is beneath it. It checks the server's version with an assertion."""
    from puresasl import SASLError
    from pyhive.exc import Error
    from thrift.Thrift import TException

    broken = TException, SASLError, HTTPException, OSError, EOFError, MemoryError, OverflowError, AssertionError
    try:
        yield
    except Error as error:
        status = getattr(error.args[0], "status", None)
        raise HiveError(status.errorMessage if status else str(error)) from None
    except UnicodeDecodeError:
        raise HiveError("The server sent text that is not UTF-8. Cast it to BINARY in the query.", lost=True) from None
    except broken as error:
        cause = getattr(error, "inner", None) or error
        if getattr(wire.beneath, "code", 200) != 200:  # Thrift reads an error page as if it were an answer
            reason = f"The server answers with HTTP {wire.beneath.code} {wire.beneath.message}."
        elif isinstance(cause, TimeoutError):
            reason = "The server did not answer in time. PYKITCHEN_NETWORK_TIMEOUT sets the seconds to wait."
        elif isinstance(cause, ConnectionResetError | BrokenPipeError) or str(error) in ("", "TSocket read 0 bytes"):
            reason = "The server closed the connection."
        else:
            reason = f"{error}."
        raise HiveError(f"{reason} {hint}".strip(), lost=True) from None


def _modern(layout: Any) -> Any:
    """PyHive's generated code describes a struct with a tuple, where today's Thrift wants a list."""
    if not isinstance(layout, tuple):
        return layout
    parts = tuple(map(_modern, layout))
    return list(parts) if parts and isinstance(parts[0], type) else parts
