"""A CPU-bound job of independent parts on one and on two one-core workers, and the cost of a task. Needs Linux.

python -m benchmarks.cluster [--rows N] [--runs N]
"""

import argparse
import contextlib
import os
import tempfile
import time

from pykitchen.cluster import connect
from tests.support.cluster import dask
from tests.support.kettle import entry, job, run, step, transformation
from tests.support.scripts import javascript

PARTS, TASKS = 8, 30
SCRIPT = "var x = 1; for (var i = 0; i < 2000; i++) { x = (x * 31 + i) % 1000003; }"


def parts(rows):
    part = transformation(step("RowGenerator", limit=rows), javascript(SCRIPT, "x:Number"), path=f"{rows}.ktr")
    entries = [entry("TRANS", f"part {number}", filename=str(part)) for number in range(PARTS)]
    hops = [f"Start > {each['name']}" for each in entries]
    return job(*entries, hops=hops, start={"parallel": True}, path=f"{rows}.kjb")


def empty_tasks(server):
    empty = transformation(step("Dummy"), path="empty.ktr")
    entries = [entry("TRANS", f"task {n}", filename=str(empty), slave_server_name=server) for n in range(TASKS)]
    return job(*entries, path="tasks.kjb")


def seconds(path, cluster, runs):
    """The best of the runs."""
    times = []
    for _ in range(runs):
        began = time.perf_counter()
        outcome = run(path, cluster=cluster)
        times.append(time.perf_counter() - began)
        assert outcome.ok, outcome.errors
    return min(times)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=60_000, help=f"in each of the {PARTS} parts")
    parser.add_argument("--runs", type=int, default=2)
    options, cores, times = parser.parse_args(), sorted(os.sched_getaffinity(0))[:2], []
    if len(cores) < 2:
        parser.error("two cores are needed")
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder), dask(workers=0) as servers:
        for core in cores:
            servers.add_workers(1, prefix=["taskset", "--cpu-list", str(core)])
            with connect(servers.address) as cluster:
                seconds(parts(1), cluster, runs=2)  # imports
                times.append(seconds(parts(options.rows), cluster, options.runs))
                print(f"{PARTS} parts of {options.rows:,} rows, {len(times)} worker(s): {times[-1]:.2f} s", flush=True)
        print(f"Two workers are {times[0] / times[1]:.2f} times as fast as one")
        with connect(servers.address) as cluster:
            extra = seconds(empty_tasks("any"), cluster, options.runs) - seconds(empty_tasks(""), None, options.runs)
        print(f"A task costs {extra / TASKS * 1000:.1f} ms more than the same entry run locally")


if __name__ == "__main__":
    main()
