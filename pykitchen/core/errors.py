"""The errors that users see. Each is logged as one message, never as a traceback."""

from collections.abc import Sequence
from typing import NamedTuple


class KettleError(Exception):
    """Something is wrong with the user's files, data or servers."""


class LoadError(KettleError):
    """A job or transformation cannot be read."""


class Unsupported(LoadError):
    """A file asks for a step, entry or option that cannot be honoured."""


class NotInstalled(Unsupported):
    """A feature is implemented, but needs software or a setting that this machine lacks."""

    def __init__(self, message: str, need: str = "") -> None:
        super().__init__(message)
        self.need = need or message
        """What is lacking, in a few words, such as `a JDK` or `the jar with org.h2.Driver`."""


class MissingExtra(NotInstalled):
    """A feature needs libraries that the base install leaves out."""

    def __init__(self, feature: str, extra: str) -> None:
        super().__init__(
            f'{feature} needs the extra "{extra}": run `pip install ".[{extra}]"` in pykitchen\'s folder, '
            f"or set PYKITCHEN_EXTRAS={extra} for the scripts in bin/",
            need=f'the extra "{extra}"',
        )


class UnknownField(KettleError):
    """A step names a field that its rows lack. As in Kettle, that only matters once a row arrives."""


class Stopped(BaseException):
    """Unwinds a step or entry that has to stop. It is no error of its own, so `except Exception` lets it pass."""


class Failure(NamedTuple):
    """Why one row of a batch cannot be processed."""

    row: int
    message: str
    field: str | None = None
    code: str | None = None
    errors: int = 1


class BadRows(KettleError):
    """Some rows of a batch cannot be processed; the others could."""

    def __init__(self, failures: Sequence[Failure]) -> None:
        super().__init__(failures[0].message)
        self.failures = failures


def describe(error: BaseException) -> str:
    """An error as one message. Of those that no code expected, the type is part of the explanation."""
    if isinstance(error, KettleError):
        return str(error)
    if isinstance(error, OSError) and error.strerror:
        return f"{error.strerror}: {error.filename}" if error.filename else error.strerror
    return f"{type(error).__name__}: {error}"
