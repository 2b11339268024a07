"""Runs the programs that compare needs: dump tools, servers and the two engines."""

import shutil
import socket
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path

from pykitchen.core import processes, system, threads
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop

LOOPBACK = "127.0.0.1"
START_SECONDS = 180
_LAST_WORDS = 1500

Command = Sequence[str | Path]


def find(names: Sequence[str], remedy: str, first: Sequence[str] = (), last: Sequence[str] = ()) -> str:
    """The first of the programs that is in the `first` folders, on the PATH or in the `last` folders."""
    for folders in (*first, system.variable("PATH"), *last):
        for name in names:
            if found := shutil.which(name, path=folders):
                return found
    raise KettleError(f"The program {names[0]} is not on the PATH. {remedy}")


def free_port() -> int:
    with socket.socket() as probe:
        probe.bind((LOOPBACK, 0))
        return int(probe.getsockname()[1])


def start(
    command: Command, folder: Path, variables: Mapping[str, str] = {}, stdin: int = processes.DEVNULL
) -> processes.Child:
    return processes.Child([str(word) for word in command], folder, variables, stdin, processes.STDOUT)


def run(
    purpose: str, command: Command, folder: Path, variables: Mapping[str, str] = {}, stdin: int = processes.DEVNULL
) -> str:
    """Gives what it printed. `purpose` begins the message of a failure."""
    with processes.running(start(command, folder, variables, stdin), Stop()) as child:
        printed = child.communicate()[0].decode(errors="replace")
    if child.returncode:
        raise KettleError(f"{purpose} failed: {printed[-_LAST_WORDS:].strip()}")
    return printed


def keep_output(child: processes.Child, log: Path) -> None:
    """Until it has ended."""
    assert child.stdout
    with child.stdout, log.open("wb", buffering=0) as file:
        file.writelines(child.stdout)
    child.wait()


@contextmanager
def serving(
    command: Command, folder: Path, variables: Mapping[str, str], is_ready: Callable[[], bool], ending: int
) -> Iterator[None]:
    """A server that runs inside the block. `ending` is the signal on which it shuts down cleanly."""
    log = folder / "server.log"
    with processes.running(start(command, folder, variables), Stop()) as server:
        logging = threads.start(keep_output, server, log)
        deadline = time.monotonic() + START_SECONDS
        while not is_ready():
            if not logging.is_alive() or time.monotonic() > deadline:
                last_words = log.read_text("utf-8", "replace")[-_LAST_WORDS:].strip()
                raise KettleError(f"The throwaway server did not start: {last_words}")
            time.sleep(0.05)
        yield
        server.send_signal(ending)
        logging.join()
