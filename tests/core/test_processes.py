"""Child programs end with their run, however it ends, but for those that a finished script has left behind."""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress
from pathlib import Path

import pytest

from tests.support.kettle import entry, grid, job, run, step, transformation
from tests.support.scripts import javascript

pytestmark = pytest.mark.skipif(sys.platform != "linux", reason="looks in /proc")

STUBBORN = "(trap '' TERM; exec sh -c 'echo $$ >pid.part; mv pid.part pid; exec sleep 300') & wait"
"""The script ends when asked to, but what it has started does not."""
STARTERS = {
    "Shell": lambda: job(entry("SHELL", filename="child.sh")),
    "Execute a process": lambda: transformation(
        grid("c", ["sh child.sh"]), step("ExecProcess", processfield="c", resultfieldname="out")
    ),
    "execProcess": lambda: transformation(grid("c", ["sh child.sh"]), javascript("execProcess(c)")),
}


def is_alive(pid):
    with suppress(OSError):
        return Path(f"/proc/{pid}/stat").read_text().rpartition(") ")[2][0] != "Z"
    return False


def comes_true(condition, seconds):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()


@pytest.fixture
def left():
    """Gives the process that the script has named. It is killed at the end if need be."""
    file = Path("pid").absolute()
    yield lambda: int(file.read_text())
    if file.exists() and is_alive(pid := int(file.read_text())):
        os.kill(pid, signal.SIGKILL)


@pytest.mark.parametrize(
    ("starter", "number"), [*((starter, signal.SIGTERM) for starter in STARTERS), ("Shell", signal.SIGKILL)]
)
def test_nothing_outlives_a_stop_or_a_kill(starter, number, left):
    Path("child.sh").write_text(STUBBORN)
    with subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={STARTERS[starter]()}"]) as kitchen:
        assert comes_true(Path("pid").exists, 200)
        kitchen.send_signal(number)
    assert comes_true(lambda: not is_alive(left()), 20 if number == signal.SIGKILL else 2)


def test_what_a_finished_script_leaves_in_the_background_stays(left):
    assert run(job(entry("SHELL", insertScript=True, script="sleep 300 >/dev/null 2>&1 & echo $! >pid"))).ok
    assert not comes_true(lambda: not is_alive(left()), 0.3)
