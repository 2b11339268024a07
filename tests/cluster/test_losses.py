import signal
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.cluster.files import call, load, remote
from tests.support.kettle import grid, job, run, step, transformation


def until(condition):
    deadline = time.monotonic() + 120
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture(params=["entry", "lane"])
def slow_load(request, postgresql):
    """A job that commits a row every 50 ms, for minutes."""
    postgresql("create table t (k int)")
    steps = grid("k:Integer", range(3000)), step("Delay", timeout=50, scaletime="milliseconds"), load(commit=1)
    if request.param == "lane":
        steps = [each | {"cluster_schema": "c"} for each in steps]
    path = transformation(*steps, connections=[postgresql.connection()])
    return job(call(path) if request.param == "lane" else remote(path))


def test_a_killed_worker_fails_the_job_and_nothing_is_written_twice(dask, cluster, postgresql, slow_load):
    with ThreadPoolExecutor() as pool:
        running = pool.submit(run, slow_load, cluster=cluster)
        until(lambda: running.done() or len(postgresql("select k from t")) > 2)
        dask.kill(*dask.busy_workers())
        outcome = running.result(timeout=120)
    until(lambda: not dask.busy_workers())
    assert not outcome.ok and "it is not run again" in outcome.errors[0]
    [(rows, distinct)] = postgresql("select count(*), count(distinct k) from t")
    assert 2 < rows == distinct < 3000


@pytest.mark.parametrize("number", [signal.SIGTERM, signal.SIGKILL], ids=["stopped", "killed"])
def test_tasks_end_with_their_client(dask, postgresql, slow_load, number):
    command = [sys.executable, "-m", "pykitchen", f"-file={slow_load}", f"-cluster={dask.address}"]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL) as client:
        until(lambda: client.poll() is not None or postgresql("select k from t"))
        client.send_signal(number)
    assert client.returncode in (128 + number, -number)
    others = "select pid from pg_stat_activity where datname = current_database() and pid <> pg_backend_pid()"
    until(lambda: not postgresql(f"{others} and backend_type = 'client backend'"))
    assert len(postgresql("select k from t")) < 3000
