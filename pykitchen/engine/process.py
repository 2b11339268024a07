"""Child programs, which end on `stop` together with all that they started."""

import os
import signal
import subprocess
import sys
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

from pykitchen import system
from pykitchen.errors import KettleError
from pykitchen.stop import Stop

GRACE_SECONDS = 3


@contextmanager
def started(
    command: str | Sequence[str], stop: Stop, folder: str = "", variables: Mapping[str, str] | None = None
) -> Iterator["subprocess.Popen[bytes]"]:
    """A running program without input. Read both of its outputs and wait for it inside the block."""
    if any("\0" in word for word in command):
        raise KettleError("An argument holds a NUL character, which no program can be given")
    stop.check()
    if pool := sys.modules.get("pykitchen.db.pool"):
        pool.close_idle()  # the program may drop or restore a database
    process = subprocess.Popen(
        command,
        cwd=folder or system.install_folder(),
        env={**os.environ, **(variables or {})},
        stdin=subprocess.DEVNULL,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        start_new_session=True,
    )
    with stop.calling(lambda: _end(process)):
        yield process
    stop.check()


def _end(process: "subprocess.Popen[bytes]") -> None:
    if sys.platform == "win32":
        subprocess.run(["taskkill", "/T", "/F", "/PID", str(process.pid)], capture_output=True, check=False)
        return
    os.killpg(process.pid, signal.SIGTERM)
    try:
        process.wait(GRACE_SECONDS)
    except subprocess.TimeoutExpired:
        os.killpg(process.pid, signal.SIGKILL)
