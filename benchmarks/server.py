"""The server under load, and a small job's round trip.

python -m benchmarks.server load [--jobs 2000] [--clients 20]
python -m benchmarks.server trip [--jobs 200] [--pause 0.2] [--carte path/to/Kettle's/carte.sh]

Each job appends its number to a file, so the file tells whether one was lost or run twice.
"""

import argparse
import os
import signal
import statistics
import tempfile
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import chdir, contextmanager, suppress
from pathlib import Path

import psutil

from tests.support.carte import LOGIN, Client, carte, noting, seen, until
from tests.support.kettle import job
from tests.support.servers import free_port, serving

DRAWN = {"draw": True, "nr": 0}
WARMING_JOBS = 300
"""Before a round trip is timed, so that a JVM has compiled its code."""


def small_job():
    return job(noting("${N}") | DRAWN, parameters={"N": ""}, path="small.kjb", start=DRAWN)


def round_trip(client, path, number, pause):
    """From the request to the status that says Finished, in seconds."""
    began = time.perf_counter()
    ticket = client.execute(path, N=number)
    until(lambda: client.call("jobStatus", name="small", id=ticket)["status_desc"] == "Finished", pause)
    return time.perf_counter() - began


def megabytes(process):
    """Resident in the server itself, and proportional (shared pages counted once) with all its processes."""
    family = 0
    for member in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            family += member.memory_full_info().pss
    return process.memory_info().rss / 1e6, family / 1e6


def load(jobs, clients):
    path = small_job()
    with carte("home") as server, ThreadPoolExecutor(clients) as pool:
        process = psutil.Process(server.process.pid)
        print("Jobs done  Server MB  All processes MB  Open files  Threads")
        began = time.perf_counter()
        trips = pool.map(lambda number: round_trip(server, path, number, pause=0.25), range(jobs))
        for done, _ in enumerate(trips, start=1):
            if done % max(jobs // 10, 1) == 0:
                own, family = megabytes(process)
                print(
                    f"{done:9,} {own:10.1f} {family:17.1f} {process.num_fds():11} {process.num_threads():8}", flush=True
                )
        seconds = time.perf_counter() - began
        statuses = Counter(server.listed().values())
    counts = Counter(map(int, seen()))
    lost = sum(1 for number in range(jobs) if not counts[number])
    twice = sum(1 for count in counts.values() if count > 1)
    print(
        f"{jobs:,} jobs in {seconds:.1f} s, {jobs / seconds:.0f} a second: {dict(statuses)}, {lost} lost, {twice} twice"
    )
    return lost == twice == 0


@contextmanager
def kettles_carte(script):
    home = Path("kettle").absolute()
    (home / ".kettle").mkdir(parents=True)
    (home / ".kettle" / "kettle.pwd").write_text(LOGIN)
    client = Client(free_port())
    environment = os.environ | {"KETTLE_HOME": str(home)}
    command = [script, "127.0.0.1", str(client.port)]
    with serving(command, lambda: client.call("status"), env=environment, start_new_session=True) as process:
        try:
            yield client
        finally:
            os.killpg(process.pid, signal.SIGKILL)


def trip(jobs, pause, script):
    path = small_job()
    servers = {"pykitchen": carte("home")}
    if script:
        servers["Carte"] = kettles_carte(script)
    for name, server in servers.items():
        with server as client:
            for number in range(WARMING_JOBS if name == "Carte" else 5):
                round_trip(client, path, number, pause=0.002)
            for label, rest in ((f"{pause} s apart", pause), ("back to back", 0)):
                times = []
                for number in range(jobs):
                    time.sleep(rest)
                    times.append(1000 * round_trip(client, path, number, pause=0.002))
                slow = statistics.quantiles(times, n=10)[-1]
                print(f"{name}, {label}: median {statistics.median(times):.1f} ms, 9 in 10 within {slow:.1f} ms")
    return True


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("what", choices=["load", "trip"])
    parser.add_argument("--jobs", type=int)
    parser.add_argument("--clients", type=int, default=20)
    parser.add_argument("--pause", type=float, default=0.2, help="between two round trips")
    parser.add_argument("--carte", type=os.path.abspath, help="Kettle's carte.sh, to time it too")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        if options.what == "load":
            return load(options.jobs or 2000, options.clients)
        return trip(options.jobs or 100, options.pause, options.carte)


if __name__ == "__main__":
    raise SystemExit(0 if main() else 1)
