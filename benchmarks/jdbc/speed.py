"""Times each database step in both engines, on the same driver and a database in memory, where the engine shows most.

python -m benchmarks.jdbc.speed KETTLE_FOLDER [--rows 200000] [--database h2] [--only STEP...]

One job runs them all, and its process is sampled whenever an entry starts. So this needs Linux's /proc.
"""

import argparse
import os
import re
import tempfile
import time
from pathlib import Path
from typing import NamedTuple

from benchmarks.jdbc import steps
from benchmarks.jdbc.steps import COLUMNS, LAYOUT, PRODUCTS
from tests.support.kettle import entry, fields, step

IN_MEMORY = {"h2": "mem:db;DB_CLOSE_DELAY=-1", "hsqldb": "mem:db", "derby": "memory:db;create=true"}
KEYED_TABLE = [f"create table t ({COLUMNS}, primary key (id))"]
FEWER = {"combination": "twentieth.csv"}
"""Kettle's look-up uses no index there, so its time grows with the square of the rows."""
DIMENSION_TABLE = [steps.dimension_table("int primary key"), "create index by_id on t (id)"]


class Workload(NamedTuple):
    steps: list[dict]
    set_up: list[str] = KEYED_TABLE
    is_filled: bool = True


def workloads(product):
    def committing(each):
        return each | {"commit": 1000 if each["type"] == "TableOutput" else 100}

    found = {"table input": Workload([steps.asking("TableInput", sql="select * from t")])}
    for name, each in (steps.WRITERS | steps.READERS).items():
        found[name] = Workload([committing(each)], is_filled=each["type"] != "TableOutput")
    found |= {name: Workload([committing(each)], DIMENSION_TABLE, False) for name, each in steps.DIMENSIONS.items()}
    found |= {name: Workload(chain) for name, chain in steps.BY_ROW.items()}
    found["procedure"] = Workload(
        [steps.procedure("absolute_of")], [*KEYED_TABLE, steps.FUNCTIONS[product.type]], False
    )
    return found


def _write_rows(path, numbers, label):
    """Odd keys are inserted by Synchronize after merge, and even ones updated."""
    lines = (f"{n};{label} {n % 1000};{n % 9999}.25;2020-01-{n % 28 + 1:02} 12:00:00;{'UI'[n % 2]}\n" for n in numbers)
    path.write_text("".join(lines))


def _source(path):
    columns = [{"length": -1, "precision": -1} | each for each in fields(LAYOUT)["field"]]
    layout = {"separator": ";", "enclosure": '"', "header": False, "buffer_size": 50_000, "lazy_conversion": False}
    return step("CsvInput", filename=path, fields={"field": columns}, **layout)


def _job(folder, connection, chosen):
    def flow(name, *chain):
        return entry("TRANS", name, filename=steps.flow(folder / f"{name}.ktr", *chain, connections=[connection]))

    entries = []
    for name, workload in chosen.items():
        entries.append(entry("SQL", f"make for {name}", connection="db", sql=";".join(workload.set_up)))
        if workload.is_filled:
            entries.append(flow(f"fill for {name}", _source(folder / "stored.csv"), steps.table_output(commit=1000)))
        source = [] if name == "table input" else [_source(folder / FEWER.get(name, "stream.csv"))]
        entries.append(flow(name, *source, *workload.steps))
        entries.append(entry("SQL", f"drop for {name}", connection="db", sql="drop table t"))
    return steps.in_turn(folder / "main.kjb", entries, connection)


def _clocks(process):
    """Wall-clock and CPU seconds."""
    ticks = Path(f"/proc/{process.pid}/stat").read_text().rpartition(")")[2].split()[11:13]
    return time.perf_counter(), sum(map(int, ticks)) / os.sysconf("SC_CLK_TCK")


def _times(process):
    """By entry; and under "start", up to the end of the first."""
    found = {}
    name = "start"
    wall, cpu = _clocks(process)
    for line in process.stdout:
        if "ERROR" in line:
            process.kill()
            raise SystemExit(line)
        starting = re.search(r"Starting entry \[(.*)\]", line)
        if starting and (found or not starting[1].startswith("make")):
            now, used = _clocks(process)
            found[name] = now - wall, used - cpu
            name = starting[1]
            wall = now
            cpu = used
    process.wait()
    return found


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kettle", type=Path)
    parser.add_argument("--rows", type=int, default=200_000)
    parser.add_argument("--database", choices=PRODUCTS, default="h2")
    parser.add_argument("--only", nargs="+")
    parser.add_argument("--engines", nargs="+", default=["kettle", "pykitchen"])
    options = parser.parse_args()
    product = PRODUCTS[options.database]._replace(database=IN_MEMORY[options.database])
    chosen = {name: each for name, each in workloads(product).items() if not options.only or name in options.only}
    with tempfile.TemporaryDirectory() as temporary:
        folder = Path(temporary)
        _write_rows(folder / "stored.csv", range(0, 2 * options.rows, 2), "old")
        _write_rows(folder / "stream.csv", range(options.rows), "new")
        _write_rows(folder / "twentieth.csv", range(options.rows // 20), "new")
        job = _job(folder, product.connection(folder), chosen)
        kettle = options.kettle.absolute()
        times = {engine: _times(steps.started(engine, kettle, product, job)) for engine in options.engines}
    for name in ("start", *chosen):
        shown = ["{} {:5.1f} s ({:4.1f} s CPU)".format(engine, *found[name]) for engine, found in times.items()]
        print(f"{name:26}", *shown, sep="  ")


if __name__ == "__main__":
    main()
