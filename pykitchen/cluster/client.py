"""The connection to a cluster, and what the engine asks of it."""

# mypy: allow-untyped-calls

import logging
import threading
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import lru_cache
from typing import Any

import dask
from distributed import Client, LocalCluster

from pykitchen.cluster.address import LOCAL
from pykitchen.cluster.chains import chains
from pykitchen.cluster.lanes import Lane
from pykitchen.cluster.parcel import Ask, Services
from pykitchen.cluster.task import QUIET_SECONDS, WAIT_SECONDS, T, Task, Work
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.engine.execution import Execution
from pykitchen.engine.plan import plan_of
from pykitchen.engine.result import Result
from pykitchen.engine.trail import Trail
from pykitchen.engine.transformation import TransformationRun
from pykitchen.model.definitions import Job

MOST_TASKS = 256
"""Submitted at once. Each holds one of the 512 connections that Dask allows a client."""


@contextmanager
def connected(address: str, overlap: Iterable[str], tls: bool) -> Iterator["DaskCluster"]:
    with ExitStack() as resources:
        try:
            target = resources.enter_context(_local_cluster()) if address == LOCAL else address
            client = Client(target, timeout=WAIT_SECONDS, set_as_default=False)
            resources.callback(client.close)
            client.wait_for_workers(1, timeout=WAIT_SECONDS)
        except (OSError, RuntimeError, TypeError, ValueError) as error:
            hint = "Its scheduler and a worker must be running; for tls://, set Dask's distributed.comm.tls options."
            raise KettleError(
                f"The cluster [{address}] cannot be used: {str(error) or describe(error)}\n{hint}"
            ) from None
        cluster = DaskCluster(client, overlap, tls)
        yield cluster
    for name in cluster.unused:
        Log("pykitchen").minimal(f"Rounds were to overlap in [{name}], but no entry of that name ran for each row")


@contextmanager
def _local_cluster() -> Iterator[LocalCluster]:
    """Its throwaway certificate keeps the machine's other users from running code on it."""
    with (
        dask.config.set({f"distributed.{role}.http.routes": [] for role in ("scheduler", "worker")}),
        LocalCluster(
            host="127.0.0.1",
            security=True,
            threads_per_worker=1,
            memory_limit=0,
            dashboard_address=None,
            scheduler_kwargs={"dashboard_address": "127.0.0.1:0"},
            silence_logs=logging.CRITICAL,
        ) as cluster,
    ):
        yield cluster


class DaskCluster:
    def __init__(self, client: Client, overlap: Iterable[str], tls: bool) -> None:
        self._client = client
        self._tls = tls
        self._overlap = {name.strip().lower() for name in overlap}
        self.unused = set(self._overlap)
        self._room = threading.Semaphore(MOST_TASKS)

    def takes(self, job: Job, entry: str) -> bool:
        return entry.lower() in self._overlap or entry in _on_parallel_branches(job)

    def rounds_at_once(self, entry: str) -> int:
        if entry.lower() not in self._overlap:
            return 1
        self.unused.discard(entry.lower())
        return max(1, min(sum(self._client.nthreads().values()), MOST_TASKS))

    def execute(self, execution: Execution[Any]) -> Result:
        call = execution.call
        changes, execution.trail = self.perform(execution, call.log, call.stop, _execute, {})
        return call.previous.but(**changes)

    def place(self, transformation: Execution[Any]) -> None:
        assert isinstance(transformation, TransformationRun)
        for steps in chains(transformation):
            for copies in zip(*map(transformation.copies_of, steps), strict=True):
                Lane(self.perform, transformation, copies).take_over()

    def perform(self, execution: Execution[Any], log: Log, stop: Stop, work: Work[T], services: Services) -> T:
        while not self._room.acquire(timeout=QUIET_SECONDS):
            stop.check()
        try:
            stop.check()
            return Task(self._client, self._tls, execution, log, stop).run(work, services)
        finally:
            self._room.release()


def _execute(execution: Execution[Any], _: Ask) -> tuple[dict[str, object], Trail]:
    """On a worker. Only what is new in the result goes back: parallel branches tell the rest by its identity."""
    before = vars(execution.call.previous)
    after = vars(execution.execute())
    changes = {name: value for name, value in after.items() if value is not before[name]}
    return changes, execution.trail


@lru_cache(64)
def _on_parallel_branches(job: Job) -> set[str]:
    forks = [hops for entry, hops in job.hops.items() if entry.node.flag("parallel") and len(hops) > 1]
    plan = plan_of(job)
    return {entry.name for hops in forks for hop in hops for entry in plan.reachable(hop.target, failures=True)}
