"""V8 ends the whole process when its start goes wrong."""

import subprocess
import sys
import threading
import time

import pytest

from pykitchen.core.stop import Stop
from pykitchen.scripting.javascript import v8
from tests.support.kettle import grid, transformation
from tests.support.scripts import javascript


def test_isolates_are_made_one_at_a_time(monkeypatch):
    library = v8._library()
    make = library.mr_init_context
    events = []

    def slowly(callback):
        events.append("begin")
        time.sleep(0.02)
        context = make(callback)
        events.append("end")
        return context

    slowly.argtypes = make.argtypes
    monkeypatch.setattr(library, "mr_init_context", slowly)
    threads = [threading.Thread(target=lambda: v8.Isolate(str, Stop()).close()) for _ in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert events == ["begin", "end"] * 4


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux limits addresses")
@pytest.mark.parametrize(("gigabytes", "runs"), [(16, False), (2048, True)])
def test_under_a_limit_on_addresses_a_script_runs_or_is_refused(gigabytes, runs):
    path = transformation(grid("a", "x"), javascript("print('ran')"))
    command = f"ulimit -v {gigabytes << 20}; {sys.executable} -c 'from pykitchen.cli import pan; pan()' -file={path}"
    done = subprocess.run(["bash", "-c", command], capture_output=True, text=True, check=False)
    assert (done.returncode == 0) == runs
    assert ("ran" if runs else "limit on virtual memory") in done.stdout + done.stderr
