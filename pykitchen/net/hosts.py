"""Looking hosts up, and trying their ports. None of that can be interrupted, so a stop leaves it to time out."""

import socket

from pykitchen.core.errors import KettleError, describe
from pykitchen.core.stop import Stop
from pykitchen.net.calls import awaited


def address_of(name: str, stop: Stop) -> str:
    return awaited(lambda: socket.gethostbyname(name), stop)


def name_of(address: str, stop: Stop) -> str:
    return awaited(lambda: socket.gethostbyaddr(address)[0], stop)


def knock(host: str, port: int, seconds: float, stop: Stop) -> None:
    """Connect and hang up. Raises `OSError` if nothing accepts."""
    awaited(lambda: socket.create_connection((host, port), seconds).close(), stop)


def listening(host: str, port: int) -> socket.socket:
    """At the host's IPv4 address, if it has one: that is where Java's clients look first."""
    try:
        found = socket.getaddrinfo(host, port, type=socket.SOCK_STREAM)
        family, _, _, _, address = min(found, key=lambda each: each[0] != socket.AF_INET)
        listener = socket.create_server(address, family=family, backlog=1024)
    except (OSError, UnicodeError) as error:
        raise KettleError(f"Cannot listen at {host}:{port}: {describe(error)}") from None
    listener.setsockopt(socket.IPPROTO_TCP, socket.TCP_NODELAY, 1)
    return listener
