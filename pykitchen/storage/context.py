"""The step or entry on whose behalf this thread handles files."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

from pykitchen.core import system
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.storage.address import Address

_current = ContextVar[tuple[Stop, Variables] | None]("storage", default=None)


@contextmanager
def working_for(stop: Stop, variables: Variables) -> Iterator[None]:
    """Inside the block, waits for a server end on `stop`, and settings are read from these variables too."""
    token = _current.set((stop, variables))
    try:
        yield
    finally:
        _current.reset(token)


def stop() -> Stop:
    current = _current.get()
    return current[0] if current else Stop()


def variables() -> Variables:
    current = _current.get()
    return current[1] if current else system.properties()


def setting(name: str) -> str:
    """A variable that the job has set itself wins over the environment and `kettle.properties`."""
    own = variables().get(name, "")
    if own and own != system.properties().get(name):
        return variables().expand(own)
    return system.setting(name)


def vfs_option(address: Address, name: str) -> str:
    """Kettle's variables `vfs.SCHEME.NAME.HOST` and `vfs.SCHEME.NAME`."""
    spellings = {known.lower(): known for known in variables() if known.startswith("vfs.")}
    general = f"vfs.{address.scheme}.{name}".lower()
    keys = f"{general}.{address.host.lower()}", general
    return next((setting(spellings[key]) for key in keys if key in spellings), "")
