"""The HTTP client of every step and entry."""

import base64
import fnmatch
import socket
import ssl
import time
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from email.message import Message
from typing import Any, BinaryIO, NamedTuple, Self
from urllib.parse import unquote, urljoin

import urllib3
from urllib3.exceptions import HTTPError, LocationValueError, ProtocolError, ProxyError
from urllib3.exceptions import TimeoutError as PoolTimeout
from urllib3.util import Url

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net import calls

MOST_REDIRECTS = 50
LARGEST_REPLY_BYTES = 512 << 20
"""For a reply that is held in memory. A download has no limit."""
SLOWEST_REPLY_SECONDS = 6 * 3600
"""A server may work for long before it answers. The system's probes notice sooner if it is gone."""
FRESH_SECONDS = 1
"""A request that is not safe to repeat takes no connection that was idle for longer: the server may be closing it."""
_PROBING = [
    (socket.IPPROTO_TCP, socket.TCP_NODELAY, 1),
    (socket.SOL_SOCKET, socket.SO_KEEPALIVE, 1),
    (socket.IPPROTO_TCP, getattr(socket, "TCP_KEEPIDLE", None) or vars(socket)["TCP_KEEPALIVE"], 60),  # macOS's name
]


class Login(NamedTuple):
    user: str
    password: str

    def __repr__(self) -> str:
        return f"Login({self.user})"

    @property
    def header(self) -> str:
        return "Basic " + base64.b64encode(f"{self.user}:{self.password}".encode()).decode()


class Proxy(NamedTuple):
    host: str
    port: int
    login: Login | None = None
    bypass: str = ""
    """Hosts that are reached directly, in Java's form: `localhost|*.example.org`."""

    @classmethod
    def of_system(cls, url: str) -> "Proxy | None":
        """The one that `http.proxyHost` or `https.proxyHost` names."""
        scheme = "https" if url.lower().startswith("https:") else "http"
        host = system.setting(f"{scheme}.proxyHost")
        if not host:
            return None
        port = system.setting(f"{scheme}.proxyPort", "443" if scheme == "https" else "80")
        return cls(host, int(port), bypass=system.setting("http.nonProxyHosts", "localhost|127.*"))

    def serves(self, host: str) -> bool:
        return not any(fnmatch.fnmatchcase(host, pattern.strip()) for pattern in self.bypass.lower().split("|"))


class Reply:
    def __init__(self, response: urllib3.BaseHTTPResponse, server: str, stop: Stop) -> None:
        self.status = response.status
        self.reason = response.reason or ""
        self.headers = response.headers
        self.server = server
        """The address without its login and query, which may hold secrets."""
        self._response = response
        self._stop = stop

    def chunks(self, decompress: bool = False) -> Iterator[bytes]:
        """The content, as it arrives. One that is shorter than announced is an error."""
        with _explained(self.server, self._stop), self._stop.calling(self._response.shutdown):
            yield from self._response.stream(1 << 20, decode_content=decompress)
        self._stop.check()

    def content(self) -> bytes:
        parts = []
        size = 0
        for chunk in self.chunks(decompress=True):
            parts.append(chunk)
            size += len(chunk)
            if size > LARGEST_REPLY_BYTES:
                raise KettleError(f"{self.server}: the reply is larger than {LARGEST_REPLY_BYTES >> 20} MiB")
        return b"".join(parts)


class Client:
    """Keeps its connections until it is closed. For one thread at a time.

    login: sent with the first request, and never to another server that a redirect leads to.
    connect_seconds, read_seconds: 0 means `PYKITCHEN_NETWORK_TIMEOUT`.
    tls: whom to trust, if not those that `calls.tls_context` does.
    """

    def __init__(
        self,
        stop: Stop,
        login: Login | None = None,
        proxy: Proxy | None = None,
        connect_seconds: float = 0,
        read_seconds: float = 0,
        tls: ssl.SSLContext | None = None,
    ) -> None:
        self._stop = stop
        self._login = login
        self._proxy = proxy
        self._tls = tls
        connect = connect_seconds if connect_seconds > 0 else calls.timeout()
        read = read_seconds if read_seconds > 0 else calls.timeout(SLOWEST_REPLY_SECONDS)
        self._timeout = urllib3.Timeout(connect=connect, read=read)
        self._pools: dict[tuple[bool, bool], urllib3.PoolManager] = {}
        self._last_used = 0.0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        for pool in self._pools.values():
            pool.clear()

    @contextmanager
    def open(
        self, method: str, url: str, headers: Iterable[tuple[str, str]] = (), body: bytes | BinaryIO | None = None
    ) -> Iterator[Reply]:
        """The reply, whatever its status. A stream is sent in chunks unless the headers give its Content-Length.

        As in Java, GET and HEAD follow every redirect, and the other methods only a 303.
        """
        address = _parsed(url)
        sent = _checked(headers)
        login = _login_in(address) or self._login
        if login:
            sent.setdefault("Authorization", login.header)
        for _ in range(MOST_REDIRECTS):
            response = self._send(method, address, sent, body)
            try:
                target = response.get_redirect_location()
                if not target or not (method in ("GET", "HEAD") or response.status == 303):
                    yield Reply(response, _shown(address), self._stop)
                    return
            finally:
                response.close()  # a reply that was read to its end has given its connection back
                response.release_conn()
                self._last_used = time.monotonic()
            before = address
            address = _parsed(urljoin(before.url, target))
            method = "HEAD" if method == "HEAD" else "GET"
            body = None
            _redirect(sent, response, before, address)
        raise KettleError(f"{_shown(address)}: more than {MOST_REDIRECTS} redirects")

    def _send(
        self, method: str, address: Url, headers: urllib3.HTTPHeaderDict, body: bytes | BinaryIO | None
    ) -> urllib3.BaseHTTPResponse:
        pool = self._pool(address)
        repeatable = method in ("GET", "HEAD") and body is None
        if not repeatable and time.monotonic() - self._last_used > FRESH_SECONDS:
            pool.clear()
        url = address._replace(auth=None, fragment=None).url

        def send() -> urllib3.BaseHTTPResponse:
            return pool.urlopen(method, url, False, body=body, headers=headers, retries=False, preload_content=False)

        with _explained(_shown(address), self._stop):
            try:
                return calls.awaited(send, self._stop)
            except ProtocolError:
                if not (repeatable and self._last_used):
                    raise
                return calls.awaited(send, self._stop)

    def _pool(self, address: Url) -> urllib3.PoolManager:
        proxy = self._proxy if self._proxy and self._proxy.serves(address.host or "") else None
        secure = address.scheme == "https"
        key = (proxy is not None, secure)
        if key not in self._pools:
            self._pools[key] = self._new_pool(proxy, secure)
        return self._pools[key]

    def _new_pool(self, proxy: Proxy | None, secure: bool) -> urllib3.PoolManager:
        tls = (self._tls or calls.tls_context()) if secure else None
        options: dict[str, Any] = {"timeout": self._timeout, "ssl_context": tls, "socket_options": _PROBING}
        if not proxy:
            return urllib3.PoolManager(**options)
        login = {"Proxy-Authorization": proxy.login.header} if proxy.login else {}
        url = _parsed(f"http://{proxy.host.removeprefix('http://')}:{proxy.port}").url
        return urllib3.ProxyManager(url, proxy_headers=login, **options)


def media_type(content_type: str) -> tuple[str, str]:
    """The type and the charset, if any, in a Content-Type."""
    header = Message()
    header["Content-Type"] = content_type
    return header.get_content_type(), header.get_content_charset("")


def _parsed(url: str) -> Url:
    try:
        address = urllib3.util.parse_url(url.strip())
    except LocationValueError:
        address = Url()
    if address.scheme not in ("http", "https") or not address.host:
        raise KettleError(f"[{url.partition('?')[0].rpartition('@')[2]}] is not an http:// or https:// address")
    return address


def _login_in(address: Url) -> Login | None:
    if not address.auth:
        return None
    user, _, password = address.auth.partition(":")
    return Login(unquote(user), unquote(password))


def _shown(address: Url) -> str:
    return address._replace(auth=None, query=None, fragment=None).url


def _checked(headers: Iterable[tuple[str, str]]) -> urllib3.HTTPHeaderDict:
    """Values go out as UTF-8, which the library takes in the guise of ISO-8859-1."""
    checked = urllib3.HTTPHeaderDict()
    for name, value in headers:
        name = name.strip()
        if not name or not name.isascii() or not name.isprintable() or ":" in name:
            raise KettleError(f"[{name}] cannot be the name of an HTTP header")
        if any(sign in value.strip() for sign in "\r\n\0"):
            raise KettleError(f"The value of the HTTP header [{name}] holds a line break")
        checked.add(name, value.strip().encode().decode("iso-8859-1"))
    return checked


def _redirect(headers: urllib3.HTTPHeaderDict, response: urllib3.BaseHTTPResponse, old: Url, new: Url) -> None:
    """Secrets stay with their server, which also gets back the cookies that it has just set."""
    secured = (old.scheme, new.scheme, old.port, new.port) == ("http", "https", None, None)
    same_server = old.host == new.host and (secured or (old.scheme, old.port) == (new.scheme, new.port))
    headers.discard("Content-Length")
    headers.discard("Content-Type")
    if not same_server:
        for name in ("Authorization", "Cookie", "Host"):
            headers.discard(name)
    elif cookies := [each.partition(";")[0] for each in response.headers.getlist("Set-Cookie")]:
        headers["Cookie"] = "; ".join([*headers.getlist("Cookie"), *cookies])


@contextmanager
def _explained(server: str, stop: Stop) -> Iterator[None]:
    """The library wraps the system's errors in its own, whose texts show Python objects."""
    with calls.explained(server, stop):
        try:
            yield
        except HTTPError as error:
            cause = _innermost(error)
            if isinstance(error, ProxyError):
                raise OSError(f"the proxy failed: {getattr(cause, 'strerror', None) or cause}") from None
            if isinstance(cause, OSError):
                raise cause from None
            if isinstance(cause, PoolTimeout):
                raise TimeoutError from None
            raise OSError("its reply is cut short or is not HTTP") from None


def _innermost(error: BaseException) -> BaseException:
    inner = next((each for each in error.args if isinstance(each, BaseException)), error.__cause__)
    return _innermost(inner) if inner and isinstance(error, HTTPError) else error
