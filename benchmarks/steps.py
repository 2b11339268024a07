"""Times each step that needs no server, on 100 rows and on many, and counts the lines of Python that it runs a row.

    python -m benchmarks.steps [--rows 1000000] [NAME...]

Times are CPU time of the whole run, without imports. `Dummy` shows what reading the rows costs. A step that is marked
with a share gets only that share of the rows. The registered types that have no example are named at the end.
"""

import argparse
import contextlib
import functools
import itertools
import sqlite3
import struct
import sys
import tempfile
import time
from pathlib import Path
from unittest import mock

import polars as pl

import pykitchen
from benchmarks.step_examples import EXAMPLES, paths
from pykitchen.core import threads
from pykitchen.engine import registry
from tests.support.kettle import grid, job, step, transformation

FEW, TRACED = 100, 2000
FILES = {
    "note.xml": "<note/>",
    "row.xsd": '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="row"/></schema>',
    "row.xsl": '<transform version="1.0" xmlns="http://www.w3.org/1999/XSL/Transform"/>',
}
TABLES = """
create table plain (id int, team int, amount real, day datetime, name, code, email, card, tags);
create table t (tk int primary key, id int, name text, version int, starts datetime, ends datetime);
create index by_id on t (id);
with recursive n (id) as (select 2 union all select id + 2 from n where id < {rows})
insert into t select id, id, 'old', 1, -1000000000000, 7000000000000 from n;
"""


def source(name, rows):
    """A step that gives the rows: sorted by id and team, and with texts that hardly repeat."""
    file = Path(f"source-{rows}.parquet")
    if not file.exists():
        n = pl.int_range(1, rows + 1)
        word = (n.hash() % 10**8).cast(pl.String).str.replace_many(list("0123456789"), list("aeioubdklm"))
        pl.select(
            id=n,
            team=n // 10,
            amount=(n * 7919 % 100_000 / 100).round(2),
            day=(n % 9000 * 86_400_000).cast(pl.Datetime("ms")),
            name=pl.format("Ann {}", word),
            code=pl.when(n % 20 > 0).then(pl.format("C{}", n % 10)),
            email=pl.format("user{}@example.com", n),
            card=(n * 7919 + 4 * 10**15).cast(pl.String),
            tags=pl.format("{},{}", word, n),
        ).write_parquet(file, compression="uncompressed")
    layout = {"field": [{"type": "String"} | field for field in paths("path")["field"]]}
    return step("ParquetInput", name, file={"name": str(file)}, fields=layout)


def write_database(rows):
    Path("db.sqlite").unlink(missing_ok=True)
    with contextlib.closing(sqlite3.connect("db.sqlite")) as db:
        db.executescript(TABLES.format(rows=rows))


def write_dbase(rows):
    head = struct.pack("<4BIHH20x11sc4xB15x", 3, 99, 1, 1, rows, 65, 10, b"ID", b"N", 9)
    Path("rows.dbf").write_bytes(head + b"\r" + b"".join(b"%10d" % n for n in range(rows)))


def example_step(name, called):
    return step(name.partition(",")[0], called, **EXAMPLES[name].settings)


def build(name, rows):
    """Write the example's transformation, and the file that it reads."""
    example, sizes = EXAMPLES[name], {"few": FEW, "one": 1}
    inputs = example.inputs.split()
    steps = [
        grid("target:String", ["<rows/>"], i) if i == "document" else source(i, sizes.get(i, rows)) for i in inputs
    ]
    if "connection" in example.settings:
        write_database(rows)
    if "file_dbf" in example.settings:
        write_dbase(rows)
    hops = [f"{i} > timed" for i in inputs]
    for other in example.after:
        if inputs:
            steps.append(example_step(other, "before"))
            hops[-1] = "a > before > timed"
        else:
            run(build(other, rows))
    steps += [example_step(name, "timed"), step("Dummy", "end")]
    connection = {"name": "db", "type": "SQLITE", "database": "db.sqlite"}
    return transformation(*steps, hops=[*hops, "timed > end"], parameters={"ROWS": rows}, connections=[connection])


def run(path):
    """The CPU seconds of a run. Turning result rows into Python's values is no step's work."""
    with mock.patch("pykitchen.runner.python_values", lambda column: ()):
        began = time.process_time()
        outcome = pykitchen.run(path, level="Nothing")
    if not outcome.ok:
        raise RuntimeError(outcome.errors[0])
    return time.process_time() - began


def lines_run(path):
    """Threads outlive a run, so each piece of their work turns the tracing on and off."""
    counter = itertools.count()
    carried = threads.carried

    def trace(frame, event, argument):
        next(counter)
        return trace

    def traced(work, /, *arguments, **named):
        sys.settrace(trace)
        try:
            return work(*arguments, **named)
        finally:
            sys.settrace(None)

    with mock.patch.object(threads, "carried", functools.partial(carried, traced)):
        run(path)
    return next(counter)


def measure(name, rows):
    share = EXAMPLES[name].share
    run(build(name, FEW))  # imports
    small = run(build(name, FEW))
    some, many = max(TRACED // share, 20), max(rows // share, 1)
    lines = max(lines_run(build(name, 2 * some)) - lines_run(build(name, some)), 0) / some
    large = run(build(name, many))
    label = name if share == 1 else f"{name} (1/{share})"
    return f"| {label} | {small * 1e3:.0f} | {large * 1e3:.0f} | {large / many * 1e6:.2f} | {lines:.0f} |"


def uncovered():
    """Other ids of a class that is timed count as covered, and so do the steps inside the mapping."""
    types = registry.built_in(registry.STEPS)
    timed = {types[name.partition(",")[0]] for name in [*EXAMPLES, "MappingInput", "MappingOutput"]}
    return sorted(type_id for type_id, path in types.items() if path not in timed)


def main(rows, names):
    for name, text in FILES.items():
        Path(name).write_text(text)
    transformation(step("MappingInput"), step("Dummy"), step("MappingOutput"), path="mapping.ktr")
    transformation(step("RowsFromResult"), step("RowsToResult"), path="inner.ktr")
    job(step("SUCCESS"), path="inner.kjb")
    print(f"| Step | ms for {FEW} rows | ms for {rows:,} | µs a row | Lines of Python a row |\n|---|--:|--:|--:|--:|")
    passed = True
    for name in EXAMPLES:
        if not names or name.partition(",")[0] in names:
            try:
                print(measure(name, rows), flush=True)
            except (RuntimeError, pykitchen.KettleError) as error:
                print(f"| {name} | failed: {error} | | | |", flush=True)
                passed = False
    print(f"\nNot covered: {', '.join(uncovered())}")
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("names", nargs="*", help="the type ids to time; by default all")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        sys.exit(not main(options.rows, options.names))
