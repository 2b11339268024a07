"""Repeats the sync example in one process, and watches its memory, threads, files and connections. Needs Linux.

python -m benchmarks.soak [--rounds 10000] [--database postgresql]
"""

import argparse
import os
import sys
import time
from pathlib import Path

from benchmarks.databases import SERVERS, workplace
from tests.support.sync import Shop, read_until

SESSIONS = {
    "POSTGRESQL": "select count(*) - 1 from pg_stat_activity where datname = current_database()",
    "MYSQL": "select count(*) - 1 from information_schema.processlist where db = database()",
    "SQLITE": "select 0",
}
COLUMNS = ("MiB", "threads", "files", "sessions")
SLACK = (16, 8, 4, 2)
"""By how much the last tenth's peaks may lie above the second tenth's."""


def usage(process, db):
    status = dict(line.split(":", 1) for line in Path(f"/proc/{process.pid}/status").read_text().splitlines())
    memory, files = int(status["VmRSS"].split()[0]) // 1024, len(os.listdir(f"/proc/{process.pid}/fd"))
    return memory, int(status["Threads"]), files, db(SESSIONS[db.type])[0][0]


def peaks(process, db, rounds):
    """The most that is seen in these rounds, looking after every tenth."""
    samples = []
    for number in range(rounds):
        assert read_until(process, "Finished job entry [Done]"), "the job has ended"
        if number % 10 == 0:
            samples.append(usage(process, db))
    return [max(column) for column in zip(*samples, strict=True)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=10_000)
    parser.add_argument("--database", choices=SERVERS, default="postgresql")
    given = parser.parse_args()
    tenth, tenths = max(given.rounds // 10, 1), []
    with SERVERS[given.database]() as port, workplace(given.database, port) as db:
        shop, began = Shop(db), time.monotonic()
        shop.edit("sync.kjb", "<repeat>N", "<repeat>Y")
        print(*(f"{column:>9}" for column in ("rounds", *COLUMNS, "seconds")))
        with shop.launch("-param:DEMO=Y") as process:
            try:
                for number in range(1, 11):
                    tenths.append(peaks(process, db, tenth))
                    figures = number * tenth, *tenths[-1], int(time.monotonic() - began)
                    print(*(f"{figure:9}" for figure in figures), flush=True)
            finally:
                process.terminate()
                process.communicate()
        shop.edit("sync.kjb", "<repeat>Y", "<repeat>N")
        equal = shop.sync().ok and shop.in_step()
        flat = all(last <= early + slack for early, last, slack in zip(tenths[1], tenths[-1], SLACK, strict=True))
        print(f"Flat: {flat}. The target equals the source, of {len(shop.rows('orders'))} rows: {equal}.")
    return not (flat and equal)


if __name__ == "__main__":
    sys.exit(main())
