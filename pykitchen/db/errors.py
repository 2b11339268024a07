"""The ways in which a database fails."""

from pykitchen.core.errors import KettleError


class CannotConnect(KettleError):
    """The login failed."""


class DatabaseError(KettleError):
    """The server refused a statement; the session can go on."""

    suspect: int | None = None
    """Which of the rows that were sent together the server seems to blame, from 0."""


class SessionLost(KettleError):
    """The connection broke, or the server undid the whole transaction. No row is to blame."""
