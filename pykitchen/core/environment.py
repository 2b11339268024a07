"""What a run starts from, and what it alone holds: its secrets, its idle logins, and what it has worked out.

Code finds the environment of the run that it works for with `current`. Threads inherit it through `threads`.
"""

import functools
import os
import threading
from collections.abc import Callable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from types import MappingProxyType
from typing import Any, TypeVar

T = TypeVar("T")


class _Holdings(dict[Callable[[], Any], Any]):
    """By the function that makes each."""

    def __missing__(self, make: Callable[[], Any]) -> Any:
        return self.setdefault(make, make())


@dataclass(frozen=True, eq=False, repr=False)
class Environment:
    variables: Mapping[str, str]
    """Those of the operating system."""
    working_folder: Path
    options: Mapping[str, str] = field(default_factory=dict)
    """System properties that win over all that are read."""
    inherited: Mapping[str, str] | None = None
    """On a cluster's worker: the client's system properties, in place of this machine's."""
    _holdings: _Holdings = field(default_factory=_Holdings, init=False)
    _endings: ExitStack = field(default_factory=ExitStack, init=False)

    @classmethod
    def of_process(cls, variables: Mapping[str, str] = {}, options: Mapping[str, str] = {}) -> "Environment":
        """As the process is now, but for what is given. Later changes to the process do not reach it."""
        try:
            folder = Path.cwd()
        except FileNotFoundError:  # it has been removed, which matters only to relative names
            folder = Path()
        return cls(MappingProxyType({**os.environ, **variables}), folder, MappingProxyType(dict(options)))

    @contextmanager
    def entered(self) -> Iterator[None]:
        """The block is the run. At its end, what the run holds open is closed."""
        token = _current.set(self)
        _running.add(self)
        try:
            with self._endings:
                yield
        finally:
            _running.remove(self)
            _current.reset(token)


_current: ContextVar[Environment | None] = ContextVar("environment", default=None)
_running: set[Environment] = set()


def current() -> Environment:
    return _current.get() or _outside_any_run()


def owned(make: Callable[[], T]) -> Callable[[], T]:
    """Gives each run a thing of its own, made at its first use. Threads that race may make one that is dropped."""

    def own() -> T:
        found: T = (_current.get() or _outside_any_run())._holdings[make]
        return found

    return own


def remembered(function: Callable[..., T], most: int = 4096) -> Callable[..., T]:
    """Cache, for each run apart, a function whose results depend on the environment."""

    def new_cache() -> Callable[..., T]:
        return functools.lru_cache(most)(function)

    @functools.wraps(function)
    def cached(*arguments: object, **named: object) -> T:
        found: T = (_current.get() or _outside_any_run())._holdings[new_cache](*arguments, **named)
        return found

    return cached


def at_end(close: Callable[[], object]) -> None:
    """Have it called when the run ends."""
    current()._endings.callback(close)


def spares(close: Callable[[T], object]) -> Callable[[], list[T]]:
    """Gives each run a list of things that wait to be used again. Those that are left at its end are closed."""

    def new_list() -> list[T]:
        waiting: list[T] = []

        def close_all() -> None:
            while waiting:
                close(waiting.pop())

        at_end(close_all)
        return waiting

    return owned(new_list)


@owned
def before_program() -> list[Callable[[], object]]:
    """What the run lets go of before a user's program starts, which may drop or restore a database."""
    return []


is_whole_process = threading.Event()
"""Set by a command whose process serves one run, and no calling program."""


def move_process_to(folder: Path) -> None:
    """For code that cannot be told where relative paths start. A process that others share stays where it is."""
    if is_whole_process.is_set() and folder.is_dir():
        os.chdir(folder)


def _outside_any_run() -> Environment:
    """For a program that uses masks or files by themselves. A thread that a run may have started is refused it."""
    if _running and threading.current_thread() is not threading.main_thread():
        raise RuntimeError("This thread belongs to no run. Start it with pykitchen.api.threads.")
    return _of_no_run()


@functools.cache
def _of_no_run() -> Environment:
    return Environment(os.environ, Path())


def reload() -> None:
    """Outside any run, start afresh. A run always does."""
    _of_no_run()._endings.close()
    _of_no_run.cache_clear()
