"""The ways in which a database fails."""

from pykitchen.errors import KettleError


class CannotConnect(KettleError):
    """The login failed."""


class DatabaseError(KettleError):
    """The server refused a statement; the session can go on."""


class SessionLost(KettleError):
    """The connection broke, or the server undid the whole transaction. No row is to blame."""
