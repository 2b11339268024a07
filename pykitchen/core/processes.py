"""The one door to child programs. Each ends on a stop, or if pykitchen is killed, together with all that it started.

What a program leaves running when it ends by itself is left alone, as in Kettle.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, suppress
from pathlib import Path
from subprocess import DEVNULL, PIPE, STDOUT

from pykitchen.core import environment, system, threads
from pykitchen.core.errors import KettleError
from pykitchen.core.stop import Stop

__all__ = ["DEVNULL", "PIPE", "STDOUT", "Child", "detach", "in_our_place", "running", "started"]

GRACE_SECONDS = 3

_PASSED_ON = [
    number for number in signal.Signals if number.name[3:] in ("TERM", "INT", "HUP", "QUIT", "USR1", "USR2", "BREAK")
]
_SHELL = "/bin/sh"
_WATCH = f"""
while read -r line && [ "$line" != end ]; do left=$line; done
[ -z "$left" ] || {{ kill -s TERM -- $left; sleep {GRACE_SECONDS}; kill -s KILL -- $left; }}
"""


class _Watchman:
    """A shell that is told which process groups are running, and ends them if its input ends.

    Linux's signal on a parent's death would reach only the child itself, and comes when the parent's thread ends.
    """

    def __init__(self) -> None:
        self._targets: set[int] = set()
        """As `kill` names them: a process by its id, a group by the negative of its id."""
        self._lock = threading.Lock()
        self._shell: subprocess.Popen[bytes] | None = None

    def begin(self) -> None:
        with self._lock:
            if self._shell is None and os.path.exists(_SHELL):
                self._shell = subprocess.Popen(
                    [_SHELL, "-c", _WATCH],
                    bufsize=0,
                    stdin=PIPE,
                    stdout=DEVNULL,
                    stderr=DEVNULL,
                    cwd="/",
                    env={"PATH": os.defpath},
                    start_new_session=True,
                )
                environment.at_end(self._dismiss)

    def watch(self, target: int) -> None:
        with self._lock:
            self._targets.add(target)
            self._tell()

    def forget(self, target: int) -> None:
        with self._lock:
            self._targets.discard(target)
            self._tell()

    def _tell(self) -> None:
        if self._shell and self._shell.stdin:
            with suppress(BrokenPipeError):  # someone has killed it, which is no reason to fail a job
                self._shell.stdin.write(" ".join(map(str, self._targets)).encode() + b"\n")

    def _dismiss(self) -> None:
        """In words, since a fork of this process may hold the pipe open."""
        with self._lock:
            if self._shell:
                self._shell.communicate(b"end\n")
            self._shell = None


_watchman = environment.owned(_Watchman)


class Child(subprocess.Popen[bytes]):
    """A program in a process group of its own. Call `release` when done with it, or use `running`."""

    def __init__(
        self,
        command: str | Sequence[str],
        folder: str | Path = "",
        variables: Mapping[str, str] = {},
        stdin: int = DEVNULL,
        stderr: int | None = PIPE,
    ) -> None:
        if any("\0" in word for word in command):
            raise KettleError("An argument holds a NUL character, which no program can be given")
        self._ending = threading.Lock()
        self._is_ended = False
        self._watchman = _watchman()
        self._watchman.begin()
        super().__init__(
            command,
            cwd=folder or system.install_folder(),
            env={**environment.current().variables, **variables},
            stdin=stdin,
            stdout=PIPE,
            stderr=stderr,
            start_new_session=True,
        )
        self._watchman.watch(-self.pid)

    def end(self, grace_seconds: float = GRACE_SECONDS) -> None:
        """Ask it and all that it started to end, and kill those that have not done so in time."""
        with self._ending:
            if not self._is_ended:
                self._is_ended = True
                self._end_group(time.monotonic() + grace_seconds)

    def release(self) -> None:
        """From now on, what it has left running is its own affair."""
        self._watchman.forget(-self.pid)

    def _end_group(self, deadline: float) -> None:
        if sys.platform == "win32":
            subprocess.run(["taskkill", "/T", "/F", "/PID", str(self.pid)], capture_output=True, check=False)
            return
        with suppress(ProcessLookupError, PermissionError):  # none is left that we may signal
            os.killpg(self.pid, signal.SIGTERM)
            while time.monotonic() < deadline:
                time.sleep(0.01)
                self.poll()
                os.killpg(self.pid, 0)
            os.killpg(self.pid, signal.SIGKILL)


@contextmanager
def running(child: Child, stop: Stop) -> Iterator[Child]:
    """Read its outputs and wait for it inside the block. A stop ends it, and so does leaving the block early."""
    try:
        with stop.calling(lambda: threads.start(child.end)):
            yield child
    finally:
        if stop.is_set or child.poll() is None:
            child.end()
        child.release()
    stop.check()


@contextmanager
def started(
    command: str | Sequence[str], stop: Stop, folder: str = "", variables: Mapping[str, str] = {}, stdin: int = DEVNULL
) -> Iterator[Child]:
    """A user's program, `running`."""
    stop.check()
    for let_go in environment.before_program():
        let_go()
    with running(Child(command, folder, variables, stdin), stop) as child:
        yield child


def in_our_place(
    command: Sequence[str], variables: Mapping[str, str], folder: Path, started: Callable[[Callable[[], None]], object]
) -> int:
    """Run a program as if this process had become it: it gets our open files, our group and our signals.

    `started` is given a function that asks it to end. The result is its exit code, as a shell would give it.
    """
    watchman = _watchman()
    watchman.begin()
    heard = [number for number in _PASSED_ON if signal.getsignal(number) != signal.SIG_IGN]
    early: list[int] = []
    for number in heard:
        signal.signal(number, lambda number, _: early.append(number))
    program = subprocess.Popen(command, cwd=folder, env=variables, close_fds=False)
    watchman.watch(program.pid)
    if sys.platform != "win32":  # there the console tells all its programs
        for number in heard:
            signal.signal(number, lambda number, _: program.send_signal(number))
        for waiting in early:
            program.send_signal(waiting)
    started(program.terminate)
    code = program.wait()
    watchman.forget(program.pid)
    return code if code >= 0 else 128 - code


def detach(command: Sequence[str], folder: str, variables: Mapping[str, str]) -> "subprocess.Popen[bytes]":
    """Start a program that outlives this one, with just these variables. What it prints is dropped."""
    program = subprocess.Popen(
        command, cwd=folder, env=variables, stdin=DEVNULL, stdout=DEVNULL, stderr=DEVNULL, start_new_session=True
    )
    threads.start(program.wait)
    return program
