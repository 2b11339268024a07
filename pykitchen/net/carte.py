"""Calls the services of a Carte server."""

from collections.abc import Mapping
from typing import NamedTuple, Self
from urllib.parse import urlencode

from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop
from pykitchen.net.http import Client, Login, Proxy, media_type


class Server(NamedTuple):
    address: str
    """Up to where `/kettle` follows."""
    login: Login
    proxy: Proxy | None = None


def address_of(host: str, port: str, is_secure: bool) -> str:
    """Without a port, it is the scheme's usual one."""
    scheme = "https" if is_secure else "http"
    if ":" in host and not host.startswith("["):
        host = f"[{host}]"
    return f"{scheme}://{host}:{port}" if port else f"{scheme}://{host}"


class Unreachable(KettleError):
    """No answer has come. The server may or may not have done what was asked."""


class Carte:
    def __init__(self, server: Server, stop: Stop) -> None:
        self._server = server
        self._client = Client(stop, server.login, server.proxy)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self._client.close()

    def call(self, service: str, arguments: Mapping[str, str], body: bytes = b"", body_type: str = "") -> bytes:
        """The XML of the answer, which may be an error's. It is always a POST, so nothing is sent twice unasked."""
        address = self._server.address
        url = f"{address}/kettle/{service}/?{urlencode({**arguments, 'xml': 'Y'})}"
        headers = [("Content-Type", body_type)] if body_type else []
        try:
            with self._client.open("POST", url, headers, body) as reply:
                content = reply.content()
        except (KettleError, OSError) as error:
            raise Unreachable(str(error)) from None
        if reply.status == 401:
            raise KettleError(f"{address} has refused the login of [{self._server.login.user}]")
        if reply.status != 200 and media_type(reply.headers.get("Content-Type", ""))[0] != "text/xml":
            failure = Unreachable if reply.status in (502, 503, 504) else KettleError
            raise failure(f"{address} has answered {service} with {reply.status} {reply.reason}")
        return content
