"""The ways in which a database fails."""

from pykitchen.core.errors import KettleError, Unsupported


class NoDialect(Unsupported):
    """We have no driver of our own for a connection's database."""


class CannotConnect(KettleError):
    """The login failed."""


class UnknownJndiName(KettleError):
    """`jdbc.properties` does not have it."""

    def __init__(self, message: str, name: str) -> None:
        super().__init__(message)
        self.name = name


class DatabaseError(KettleError):
    """The server refused a statement; the session can go on."""

    suspect: int | None = None
    """Which of the rows that were sent together the server seems to blame, from 0."""


class SessionLost(KettleError):
    """The connection broke, or the server undid the whole transaction. No row is to blame."""
