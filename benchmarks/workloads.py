"""Times unlike jobs at 100 rows and at a large size, and compares their times and results with Kettle's.

    python -m benchmarks.workloads [--kettle FOLDER] [--rows 1000000] [WORD...]

Each figure is the wall time of one run: of a whole process for the command line and for Kettle, and of the call for
the Python API, in a process that has run the job before. A workload gets a fixed share of `--rows`. The database is a
PostgreSQL of its own with durable commits. It fails if a result differs, or if a run does.
"""

import argparse
import contextlib
import hashlib
import os
import subprocess
import sys
import time
from pathlib import Path

import pykitchen
from benchmarks.databases import workplace
from benchmarks.delay import delayed
from benchmarks.workload_files import WORKLOADS
from tests.support import cli, servers

FEW = 100
FAR = "1 ms away"
TABLE = "select md5(string_agg(md5(r::text), '' order by md5(r::text))), count(*) from result r"


def command(*words):
    def run(path):
        environment = os.environ | {"PYTHONPATH": str(cli.ROOT)}
        done = subprocess.run([*words, f"-file={path}", "-level=Error"], capture_output=True, env=environment)
        if done.returncode:
            raise RuntimeError((done.stdout + done.stderr).decode(errors="replace")[:2000])

    return run


def api(path):
    if errors := pykitchen.run(path).errors:
        raise RuntimeError(errors[0])


def digest(db, ordered):
    found = [db(TABLE)] if has_result(db) else []
    for file in sorted(Path().glob("out*")):
        content = file.read_bytes()
        found.append(hashlib.md5(content if ordered else b"".join(sorted(content.splitlines(True)))).digest())
    return found


def has_result(db):
    return db("select to_regclass('result')") != [(None,)]


def measure(name, rows, runners, port, far_port):
    """The seconds of each runner, and whether all gave one result."""
    build, _, ordered = WORKLOADS[name]
    seconds, results = [], []
    with workplace("postgresql", port) as db:
        db.port = far_port if name.startswith(FAR) else port
        build(rows, db)
        if restores := has_result(db):
            db("create table original as table result")
        for run in runners:
            db("checkpoint")
            began = time.perf_counter()
            run(Path("main.ktr").absolute())
            seconds.append(time.perf_counter() - began)
            results.append(digest(db, ordered))
            for file in Path().glob("out*"):
                file.unlink()
            if restores:
                db("truncate result", "insert into result table original", "analyze result")
    return seconds, all(result and result == results[0] for result in results)


def row(*cells):
    print(f"| {' | '.join(cells)} |", flush=True)


def main(rows, kettle, words):
    runners = [command(sys.executable, "-m", "pykitchen", "pan"), api]
    runners += [command(kettle.absolute() / "pan.sh")] if kettle else []
    titles = ["Rows", "Command line, s", "API, s", *(["Kettle, s", "Kettle / command line"] if kettle else [])]
    row("Workload", *titles, "Results")
    row("---", *["--:"] * len(titles), "---")
    passed = True
    with servers.postgresql("fsync=on") as port, delayed(port, 1) as far_port:
        for name, (_, share, _) in WORKLOADS.items():
            if words and not any(word in name for word in words):
                continue
            try:
                measure(name, FEW, [api], port, far_port)  # imports
                for size in sorted({FEW, max(rows // share, FEW)}):
                    seconds, same = measure(name, size, runners, port, far_port)
                    ratio = [f"{seconds[2] / seconds[0]:.1f}x"] if kettle else []
                    row(name, f"{size:,}", *(f"{s:.2f}" for s in seconds), *ratio, "same" if same else "DIFFER")
                    passed &= same
            except RuntimeError as error:
                print(f"{name} failed: {error}", file=sys.stderr)
                passed = False
    with contextlib.suppress(AttributeError):  # Windows has none
        print("\nLoad average: {:.1f}, {:.1f}, {:.1f}".format(*os.getloadavg()))
    return passed


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("--kettle", type=Path, metavar="FOLDER", help="the folder of Kettle's pan.sh")
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("words", nargs="*", help="run only the workloads with one of these in their name")
    options = parser.parse_args()
    sys.exit(not main(options.rows, options.kettle, options.words))
