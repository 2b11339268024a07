"""Kettle's log: `yyyy/MM/dd HH:mm:ss - SUBJECT - MESSAGE`."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager, suppress
from dataclasses import dataclass, replace
from enum import IntEnum
from typing import BinaryIO

from pykitchen.core import system
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.redaction import all_redacted, redacted, without_passwords
from pykitchen.core.version import VERSION
from pykitchen.core.zones import zone


class Level(IntEnum):
    Nothing = 0
    Error = 1
    Minimal = 2
    Basic = 3
    Detailed = 4
    Debug = 5
    Rowlevel = 6

    @classmethod
    def named(cls, name: str) -> "Level":
        """Any spelling but the exact one means Basic."""
        return cls.__members__.get(name, cls.Basic)


Sink = Callable[[str, Level], None]
"""Receives whole lines, with their line ends."""

_writing = threading.RLock()


def console(lines: str, level: Level) -> None:
    """Errors go to stderr and the rest to stdout. A closed stream does not fail the run."""
    stream = sys.stderr if level == Level.Error else sys.stdout
    with suppress(OSError, ValueError, AttributeError):
        stream.write(lines)
        stream.flush()


@contextmanager
def file_sink(opened: AbstractContextManager[BinaryIO]) -> Iterator[Sink]:
    """A sink for a log file. If the file cannot take more, the console says so once and the run goes on."""
    broken = False

    @contextmanager
    def tolerating() -> Iterator[None]:
        nonlocal broken
        try:
            yield
        except (OSError, ValueError, KettleError) as error:
            if not broken:
                console(redacted(f"The log file cannot be written: {describe(error)}\n"), Level.Error)
            broken = True

    def write(lines: str, level: Level) -> None:
        with tolerating():
            file.write(lines.encode(errors="backslashreplace"))
            file.flush()

    file = opened.__enter__()
    try:
        yield write
    finally:
        with tolerating():  # closing tries what is left once more
            opened.__exit__(None, None, None)


def local_time(seconds: float) -> str:
    if system.properties().get("user.timezone"):
        clock = time.gmtime(seconds + zone().offset(int(seconds * 1000)) / 1000)
    else:
        clock = time.localtime(seconds)  # noqa: TID251 (the system's zone)
    return time.strftime("%Y/%m/%d %H:%M:%S", clock)


@dataclass(frozen=True)
class Log:
    subject: str
    level: Level = Level.Basic
    sinks: tuple[Sink, ...] = (console,)
    relay: Sink | None = None
    """Makes events of the lines. Unlike the sinks, it is replaced in each file that is called."""

    def about(self, subject: str) -> "Log":
        return Log(subject, self.level, self.sinks, self.relay)

    def also_to(self, sink: Sink) -> "Log":
        return replace(self, sinks=(*self.sinks, sink))

    def write(self, level: Level, *messages: str) -> None:
        """At least one."""
        if not Level.Nothing < level <= self.level:
            return
        shows_data = level in (Level.Minimal, Level.Basic)  # the user's own, as it is
        mark = f"ERROR (version {VERSION}, pykitchen) : " if level == Level.Error else ""
        marked = (mark + message.rstrip("\r\n") for message in (messages if shows_data else all_redacted(messages)))
        prefix = f"{local_time(time.time())} - {self.subject} - "
        lines = "\n".join(marked).replace("\r\n", "\n").replace("\n", f"\n{prefix}")
        self._send(f"{prefix}{lines}\n", level)

    def plain(self, line: str) -> None:
        """A line without a prefix, for stdout and the log files, at any level."""
        log = self if console in self.sinks else self.also_to(console)
        log._send(line + "\n", Level.Minimal)

    def error(self, message: str) -> None:
        self.write(Level.Error, message)

    def minimal(self, message: str) -> None:
        self.write(Level.Minimal, message)

    def basic(self, message: str) -> None:
        self.write(Level.Basic, message)

    def detailed(self, message: str) -> None:
        self.write(Level.Detailed, message)

    def debug(self, message: str) -> None:
        self.write(Level.Debug, message)

    def repeat(self, lines: str, level: Level) -> None:
        """Hand the sinks lines that another process has logged."""
        replace(self, relay=None)._send(lines, level)

    def _send(self, lines: str, level: Level) -> None:
        lines = without_passwords(lines)
        with _writing:
            for sink in self.sinks:
                sink(lines, level)
            if self.relay:
                self.relay(lines, level)


def error_summaries(lines: str) -> list[str]:
    """The first line of each error that a sink was given, without what the log puts before it."""
    start, end_of_mark, _ = lines.partition(") : ")
    return [error.partition("\n")[0] for error in f"\n{lines}".split(f"\n{start}{end_of_mark}")[1:]]
