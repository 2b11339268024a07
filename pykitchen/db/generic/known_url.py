"""A database that is reached through its SQLAlchemy dialect, at a URL made from the file's own settings."""

from typing import ClassVar

import sqlalchemy

from pykitchen.core.errors import MissingExtra, Unsupported
from pykitchen.db import databases, options
from pykitchen.db.generic.session import Generic
from pykitchen.model.connection import Connection


class KnownUrl(Generic):
    scheme: ClassVar[str]
    honoured: ClassVar[tuple[str, ...]]
    refused: ClassVar[str]
    """A pattern for the names of the options that change results or security."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_like(connection, cls.refused, cls.honoured)
        super().check(connection)

    @classmethod
    def url(cls, connection: Connection) -> sqlalchemy.URL:
        return sqlalchemy.URL.create(
            cls.scheme,
            username=connection.user,
            password=connection.password,
            host=connection.host or "localhost",
            port=options.port(connection, databases.of(connection).ports[connection.type]),
            database=connection.database,
            query=cls._query(connection),
        )

    @classmethod
    def _query(cls, connection: Connection) -> dict[str, str]:
        raise NotImplementedError

    @classmethod
    def _without_driver(cls, connection: Connection, error: Exception) -> Unsupported:
        extra = databases.of(connection).extra
        return MissingExtra(extra.purpose, extra.name) if extra else super()._without_driver(connection, error)
