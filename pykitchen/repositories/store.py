"""The database that holds a repository."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self, TypeVar

from pykitchen.core.errors import LoadError
from pykitchen.core.stop import Stop
from pykitchen.db import pool
from pykitchen.db.session import Session
from pykitchen.model.connection import Connection
from pykitchen.repositories.tables import Tables

T = TypeVar("T")

MOST_READS = 50


@dataclass(frozen=True)
class Store:
    connection: Connection
    spellings: tuple[str, ...]
    """The columns of `R_USER`. Kettle may have quoted `NAME` and `LOGIN`, and then their case counts."""

    @classmethod
    def at(cls, connection: Connection) -> Self:
        with _session(connection) as session:
            fields = session.fields_of(Tables(session).table("R_USER"))
        return cls(connection, tuple(field.name for field in fields))

    def glance(self, read: Callable[[Tables], T]) -> T:
        """For what a save cannot tear, such as a listing."""
        with _session(self.connection) as session:
            return read(Tables(session, self.spellings))

    def snapshot(self, read: Callable[[Tables], T]) -> T:
        """Where the database gives no snapshot, it is read until two readings in a row are the same."""
        with _session(self.connection) as session:
            earlier: list[T] = []
            for _ in range(MOST_READS):
                is_isolated = session.begin_snapshot("R_STEP")
                found = read(Tables(session, self.spellings))
                session.leave()
                if is_isolated or earlier == [found]:
                    return found
                earlier = [found]
        raise LoadError(f"The repository in [{self.connection.name}] changed during each of {MOST_READS} readings")


@contextmanager
def _session(connection: Connection) -> Iterator[Session]:
    session = pool.take(connection, Stop())
    try:
        yield session
    finally:
        pool.give_back(session)
