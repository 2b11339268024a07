"""A program that takes a step's text as its standard input."""

import os
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import IO

from pykitchen.api import KettleError, threads
from pykitchen.core import processes
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.values import text


@contextmanager
def piped_to(command: str, log: Log, stop: Stop) -> Iterator[IO[bytes]]:
    """After a failure the program is ended before its input is, so that it cannot take a part for the whole."""
    if not command.strip():
        raise KettleError("The step names no command")
    words = f"cmd.exe /C {command}" if os.name == "nt" else command.split()
    with processes.started(words, stop, stdin=processes.PIPE) as child:
        assert child.stdin and child.stdout and child.stderr
        readers = [
            threads.start(_log_lines, child.stdout, "(stdout)", log),
            threads.start(_log_lines, child.stderr, "(stderr)", log),
        ]
        took_all = False
        with suppress(BrokenPipeError):
            yield child.stdin
            child.stdin.close()
            took_all = True
        status = child.wait()
        for reader in readers:
            reader.join(processes.GRACE_SECONDS)
    if status or not took_all:
        early = "" if took_all else ", before it had read all rows"
        raise KettleError(f"{command.split()[0]} ended with the status {status}{early}")


def _log_lines(stream: IO[bytes], label: str, log: Log) -> None:
    with stream:
        for line in stream:
            log.basic(f"{label} {line.decode(text.charset(), 'replace').rstrip()}")
