"""The private folder that holds the copies and the results."""

import os
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from pykitchen.core import processes

_JANITOR = """
import os, shutil, sys, time
if not sys.stdin.read():  # compare was killed, and its servers need a moment to follow
    time.sleep(float(sys.argv[2]))
for folder, inner, _ in os.walk(sys.argv[1]):
    for path in (os.path.join(folder, name) for name in inner):
        if not os.path.islink(path):
            os.chmod(path, 0o700)
shutil.rmtree(sys.argv[1], ignore_errors=True)
"""


class Scratch(NamedTuple):
    top: Path

    @property
    def private(self) -> Path:
        return self.top / "private"

    @property
    def start(self) -> Path:
        """The copied files, as each run finds them."""
        return self.private / "start"

    @property
    def stage(self) -> Path:
        """What the present run may change. Afterwards it is moved to `result`."""
        return self.private / "stage"

    @property
    def servers(self) -> Path:
        """Apart from the rest, since a server may run as another user."""
        return self.top / "servers"

    def result(self, trial: str) -> Path:
        return self.private / trial


class Stage(NamedTuple):
    """The folder of one run."""

    folder: Path

    @property
    def files(self) -> Path:
        return self.folder / "files"

    @property
    def tables(self) -> Path:
        return self.folder / "tables"

    @property
    def mails(self) -> Path:
        return self.folder / "mails"

    @property
    def taps(self) -> Path:
        return self.folder / "taps"

    @property
    def log(self) -> Path:
        return self.folder / "log.txt"


@contextmanager
def scratch_in(parent: Path | None, keep: bool) -> Iterator[Scratch]:
    """It holds production's data, so another process removes it, even if this one is killed."""
    scratch = Scratch(Path(tempfile.mkdtemp(prefix="pykitchen-compare-", dir=parent)).resolve())
    scratch.private.mkdir(0o700)
    scratch.start.mkdir()
    scratch.servers.mkdir(0o711)
    if keep:
        yield scratch
        return
    command = [sys.executable, "-I", "-c", _JANITOR, str(scratch.top), str(2 * processes.GRACE_SECONDS)]
    janitor = processes.Child(command, os.sep, stdin=processes.PIPE, stderr=processes.DEVNULL)
    janitor.release()
    try:
        yield scratch
    finally:
        janitor.communicate(b"now")
