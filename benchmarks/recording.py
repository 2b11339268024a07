"""What the history costs a run: processor time with and without it, and bytes on the disk.

python -m benchmarks.recording [PYTHON_OF_ANOTHER_RELEASE]
"""

import contextlib
import os
import resource
import statistics
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.support.kettle import entry, grid, job, step, transformation


def small():
    return transformation(grid("n:Integer", range(10)), step("Dummy"), step("TextFileOutput", file={"name": "out"}))


def rounds(count):
    listing = transformation(step("RowGenerator", limit=count), step("RowsToResult"), path="list.ktr")
    each = entry("TRANS", "each", filename=small(), exec_per_row=True)
    return job(entry("TRANS", filename=listing), each, path="rounds.kjb")


def entries(count):
    """A sub-job of 100 entries, for each of some rows."""
    inner = job(*(entry("WRITE_TO_LOG", f"note {n}", logmessage="a line") for n in range(99)), path="inner.kjb")
    listing = transformation(step("RowGenerator", limit=count // 100), step("RowsToResult"), path="list.ktr")
    each = entry("JOB", filename=inner, exec_per_row=True)
    return job(entry("TRANS", filename=listing), each, path="entries.kjb")


def cpu_seconds(python, path, **variables):
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    command = [python, "-m", "pykitchen", f"-file={path}"]
    subprocess.run(command, env=os.environ | variables, stdout=subprocess.DEVNULL, check=True)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def compare(name, path, turns, sides):
    """The sides take turns, so that each meets the same noise."""
    seconds = {side: [] for side in sides}
    for _ in range(turns):
        for side, (python, history) in sides.items():
            seconds[side].append(cpu_seconds(python, path, KETTLE_HOME=side, PYKITCHEN_HISTORY=history))
    print(f"{name:28}", *(f"{side} {statistics.median(each):.3f} s " for side, each in seconds.items()), flush=True)


if __name__ == "__main__":
    sides = {"recorded": (sys.executable, "Y"), "unrecorded": (sys.executable, "N")}
    if sys.argv[1:]:
        sides["other"] = (os.path.abspath(sys.argv[1]), "Y")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        compare("one small transformation", job(entry("TRANS", filename=small())), 21, sides)
        compare("500 small transformations", rounds(500), 7, sides)
        cpu_seconds(sys.executable, entries(200_000), KETTLE_HOME="long")
        size = sum(file.stat().st_size for file in Path("long").rglob("*") if file.is_file())
        print(f"{'200,000 entries':28} leave {size / 1e6:.1f} MB")
