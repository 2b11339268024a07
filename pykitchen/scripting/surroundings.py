"""What scripts can reach of the engine, which lies above this package."""

from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, ExitStack
from typing import TYPE_CHECKING, Protocol

from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.model.definitions import Definition

if TYPE_CHECKING:
    from pykitchen.db.session import Session

Opener = Callable[[str], AbstractContextManager["Session"]]
"""Logs in to the connection of that name."""


class Component(Protocol):
    """A running step or entry."""

    name: str
    log: Log
    variables: Variables
    stop: Stop
    resources: ExitStack

    def connect(self, connection: str) -> "Session": ...


class Execution(Protocol):
    """A running job or transformation."""

    log: Log
    variables: Variables
    properties: Variables
    """They stand for the JVM's system properties."""
    stop: Stop

    @property
    def definition(self) -> Definition: ...

    def script_spaces(self) -> list[Variables]: ...

    def lineage(self) -> Iterator["Execution"]: ...
