"""Looking hosts up, and trying their ports. None of that can be interrupted, so a stop leaves it to time out."""

import socket

from pykitchen.core.stop import Stop
from pykitchen.net.calls import awaited


def address_of(name: str, stop: Stop) -> str:
    return awaited(lambda: socket.gethostbyname(name), stop)


def name_of(address: str, stop: Stop) -> str:
    return awaited(lambda: socket.gethostbyaddr(address)[0], stop)


def knock(host: str, port: int, seconds: float, stop: Stop) -> None:
    """Connect and hang up. Raises `OSError` if nothing accepts."""
    awaited(lambda: socket.create_connection((host, port), seconds).close(), stop)
