"""A real Dask scheduler and worker processes, on loopback and without dashboards."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

from distributed import Client

from tests.support.cli import ROOT
from tests.support.servers import QUIET, free_port, serving

_PLAIN = {"DASK_DISTRIBUTED__SCHEDULER__HTTP__ROUTES": "[]", "DASK_DISTRIBUTED__WORKER__HTTP__ROUTES": "[]"}
_LOOPBACK = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]


class Dask:
    def __init__(self, address, folder, processes):
        self.address, self._folder, self._processes = address, folder, processes
        self.client = processes.enter_context(Client(address, timeout=180, set_as_default=False))
        self.workers = {}
        """The processes, by their addresses."""

    def add_workers(self, count, prefix=()):
        """Each has one thread, and a working folder and a time zone that are not the client's."""
        command = [*prefix, sys.executable, "-m", "distributed.cli.dask_worker", self.address, *_LOOPBACK]
        command += ["--nthreads=1", "--no-nanny", "--memory-limit=0", f"--local-directory={self._folder}"]
        started = {}
        for _ in range(count):
            port = free_port()
            process = subprocess.Popen([*command, f"--worker-port={port}"], **QUIET, **_how(self._folder))
            self._processes.callback(process.wait)
            self._processes.callback(process.kill)
            started[f"tcp://127.0.0.1:{port}"] = process
        self.workers |= started
        if started:
            self.client.wait_for_workers(len(self.workers), timeout=180)

    def kill(self, address):
        process = self.workers.pop(address)
        process.kill()
        process.wait()

    def busy_workers(self):
        return [address for address, tasks in self.client.processing().items() if tasks]


def _how(folder):
    own = {"PYTHONPATH": str(ROOT), "KETTLE_HOME": folder, "TZ": "America/Lima"}
    return {"cwd": folder, "env": os.environ | _PLAIN | own}


@contextmanager
def dask(workers):
    with tempfile.TemporaryDirectory() as folder, ExitStack() as processes:
        about = Path(folder, "scheduler.json")
        command = [sys.executable, "-m", "distributed.cli.dask_scheduler", *_LOOPBACK, "--port=0"]
        command.append(f"--scheduler-file={about}")
        processes.enter_context(serving(command, lambda: json.loads(about.read_text()), **_how(folder)))
        cluster = Dask(json.loads(about.read_text())["address"], folder, processes)
        cluster.add_workers(workers)
        yield cluster
