"""Sorts, diffs, joins and groups streams far larger than memory, and reports the time and the peak memory of each.

    python -m benchmarks.large_streams --rows 20000000

It fails if a result is wrong, if a run takes 1 GiB, or if one leaves a temporary file, also after a failure.
"""

import argparse
import contextlib
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support.kettle import fields, step, transformation

LIMIT_MIB = 1024
PRIME = 2_147_483_647
LAYOUT = "id:Integer, customer:Integer, amount:Number, note"

WRITE_ROWS = f"""
import sys, polars as pl
rows = int(sys.argv[1])
with open("rows.csv", "wb") as file:
    for start in range(0, rows, 500_000):
        key = pl.int_range(start, min(start + 500_000, rows)) * {PRIME} % rows
        note = pl.format("{{}} is an order whose remark is long enough to make each row weigh about 150 bytes {{}}",
                         key.hash(1), key.hash(2))
        frame = pl.select(id=key, customer=key // 10, amount=key % 1000 / 4, note=note)
        frame.write_csv(file, include_header=False)
"""

RUN = """
import resource, sys, pykitchen
outcome = pykitchen.run(sys.argv[1], level="Nothing")
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss >> (20 if sys.platform == "darwin" else 10)
print(outcome.counts["main", "end"].read if outcome.ok else -1, peak)
"""


def source(name):
    return step("CsvInput", name, filename=str(Path("rows.csv").absolute()), separator=",", fields=fields(LAYOUT))


def flows(rows):
    """For each: its steps, its hops, and the rows that must arrive; -1 if it must fail."""
    a, b, end = source("a"), source("b"), step("Dummy", "end")
    sort = step("SortRows", "sort", fields={"field": {"name": "customer", "ascending": True}})
    total = {"field": {"aggregate": "total", "subject": "amount", "type": "SUM"}}
    group = step("GroupBy", group={"field": {"name": "customer"}}, fields=total)
    diff = step("MergeRows", "both", reference="a", compare="b", keys={"key": "id"}, values={"value": "note"})
    join = step("MergeJoin", "both", step1="a", step2="b", keys_1={"key": "id"}, keys_2={"key": "id"})
    two = ["a > both > end", "b > both"]
    return {
        "sort": ([a, sort, end], None, rows),
        "sort and group by": ([a, sort, group, end], None, -(-rows // 10)),
        "one group, all rows": ([a, step("GroupBy", all_rows=True, fields=total), end], None, rows),
        "merge rows": ([a, b, diff, end], two, rows),
        "merge join": ([a, b, join, end], two, rows),
        "sort that fails": ([a, step("Abort", row_threshold=rows // 2), sort, end], None, -1),
    }


def measure(rows, names):
    subprocess.run([sys.executable, "-c", WRITE_ROWS, str(rows)], check=True)
    print(f"{rows:,} rows, {Path('rows.csv').stat().st_size >> 20:,} MiB of CSV")
    spills = Path("spills").absolute()
    spills.mkdir()
    environment, passed = os.environ | {"TMPDIR": str(spills), "OPT": f"-Djava.io.tmpdir={spills}"}, True
    for name, (steps, hops, expected) in flows(rows).items():
        if names and name not in names:
            continue
        began, before = time.monotonic(), sum(os.times()[2:4])
        command = [sys.executable, "-c", RUN, transformation(*steps, hops=hops)]
        arrived, peak = map(int, subprocess.check_output(command, env=environment).split())
        seconds, cpu = time.monotonic() - began, sum(os.times()[2:4]) - before
        faults = {"wrong result": arrived != expected, "too much memory": peak >= LIMIT_MIB}
        faults["files left"] = any(spills.iterdir())
        verdict = ", ".join(fault for fault, found in faults.items() if found)
        print(f"{name:20} {seconds:6.1f} s {cpu:6.1f} s of CPU {peak:5} MiB  {verdict or 'ok'}", flush=True)
        passed &= not verdict
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=2_000_000)
    parser.add_argument("names", nargs="*", help="the flows to run; by default all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(not measure(options.rows, options.names))
