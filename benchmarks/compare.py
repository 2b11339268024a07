"""The memory and time of `pykitchen compare` on a large PostgreSQL table, in which one cell differs.

python -m benchmarks.compare [ROWS...]
"""

import json
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from tests.support import servers
from tests.support.compare import Compare
from tests.support.kettle import entry, job

MEASURED = """
import atexit, resource, sys
from pykitchen.cli import main

def tell():
    used = resource.getrusage(resource.RUSAGE_SELF)
    print(used.ru_maxrss // 1024, used.ru_utime + used.ru_stime, file=sys.stderr)

atexit.register(tell)
main()
"""


def measure(compare, database, rows):
    database(
        "drop table if exists orders",
        "create unlogged table orders as select n as id, 'customer ' || n % 9973 as customer, n % 1000 / 4.0::float"
        f" as amount, date '2020-01-01' + n % 2000 as day from generate_series(1, {rows}) n",
    )
    change = entry("SQL", connection="db", sql=f"update orders set customer = 'right' where id = {rows // 2}")
    nightly = job(change, connections=[database.connection()])
    began = time.monotonic()
    command = [sys.executable, "-c", MEASURED, *compare.words(nightly, "--json")]
    done = subprocess.run(command, capture_output=True, text=True)
    (report,) = json.loads(done.stdout)["jobs"]
    (table,) = (finding for finding in report["findings"] if finding["status"] == "different")
    assert (table["kettle_rows"], table["only_kettle"], table["only_pykitchen"]) == (rows, 1, 1)
    assert [row[1] for row in table["examples"][0].values()] == ["wrong", "right"]
    megabytes, seconds = done.stderr.split()
    elapsed = time.monotonic() - began
    print(f"{rows:>12,} rows {megabytes:>5} MB {float(seconds):5.1f} s of its own CPU {elapsed:6.1f} s in all")


def main():
    with tempfile.TemporaryDirectory() as folder, servers.postgresql() as port:
        os.chdir(folder)
        os.chmod(folder, 0o711)
        os.environ["KETTLE_HOME"] = folder
        Path("scratch").mkdir()
        compare = Compare(Path(folder, "kettle"), Path(folder, "scratch"))
        compare.plant("right", "wrong")
        with servers.new_database("postgresql", port) as database:
            for rows in map(int, sys.argv[1:] or (1_000_000, 10_000_000)):
                measure(compare, database, rows)


if __name__ == "__main__":
    main()
