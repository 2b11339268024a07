"""A lane is one copy of each step of a chain, run as one task.

Client and worker both plan the whole transformation, so both can number the hops that cross the lane's border. On the
client those hops spill rather than push back: there may be fewer workers than lanes, so no task may wait for another.
"""

import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from functools import partial
from typing import Any, NamedTuple

from pykitchen.cluster.parcel import Ask
from pykitchen.core import threads
from pykitchen.core.errors import Stopped, describe
from pykitchen.core.stop import Stop
from pykitchen.engine.component import NoSettings
from pykitchen.engine.context import StepContext
from pykitchen.engine.execution import Execution
from pykitchen.engine.hops import Port, Queue
from pykitchen.engine.result import Counts, ResultFile
from pykitchen.engine.step import Step
from pykitchen.engine.step_copy import StepCopy
from pykitchen.engine.transformation import TransformationRun
from pykitchen.values.batch import Batch

MOST_ROWS = 50_000
"""Small batches travel together, up to about this many rows."""


class Report(NamedTuple):
    copies: list[tuple[Counts, float, bool]]
    """For each: its counts, its busy seconds and whether it finished."""
    files: dict[str, ResultFile]
    could_start: bool
    stopped_safely: bool
    ok: bool


def _border(copies: Sequence[StepCopy]) -> tuple[list[Queue], list[Queue]]:
    """The hops that lead in, and those that lead out."""
    ports = [copy.port for copy in copies]
    inputs = [queue for port in ports for queue in port.inputs if queue.producer not in ports]
    return inputs, [queue for port in ports for queue in port.outputs if queue.consumer not in ports]


# On the client


class StandIn(StepCopy):
    """Has the hops and the counts of a copy that runs on a worker."""

    def __init__(self, copy: StepCopy, lane: "Lane") -> None:
        vars(self).update(vars(copy))
        self.step = Step(NoSettings(), StepContext(copy.transformation, self))
        self._lane = lane

    def start(self) -> bool:
        return True

    def run(self) -> None:
        self._began = time.monotonic()
        if self is self._lane.copies[0]:
            self._lane.run()


class Lane:
    def __init__(self, perform: Callable[..., Report], run: TransformationRun, copies: Sequence[StepCopy]) -> None:
        self._perform = perform
        self._run = run
        self._inputs, self._outputs = _border(copies)
        self.copies = [StandIn(copy, self) for copy in copies]

    def take_over(self) -> None:
        own = {copy.port: copy for copy in self.copies}
        self._run.copies = [own.get(copy.port, copy) for copy in self._run.copies]
        for queue in self._inputs:
            queue.overflowing = True

    def run(self) -> None:
        first = self.copies[0]
        stop = Stop()
        try:
            with ExitStack() as links:
                links.enter_context(stop.calling(first.stop.set))
                links.enter_context(stop.calling(first.port.wake))
                for copy in self.copies:
                    links.enter_context(copy.stop.calling(stop.set))
                first.port.wait_for([queue.producer for queue in self._inputs])
                work = partial(_run_lane, [copy.part.name for copy in self.copies], first.number)
                services = {"read": self._read, "write": self._write}
                self._note(self._perform(self._run, self._run.log, stop, work, services))
        except Stopped:
            pass
        except BaseException as error:
            first._fail(error)
        finally:
            for copy in self.copies:
                copy.port.end(copy.finished)

    def _read(self, number: int) -> list[Batch] | None:
        queue = self._inputs[number]
        queue.overflowing = False  # its producer has ended; now small batches can travel together
        taken = queue.consumer.take([queue], MOST_ROWS)
        return taken[1] if taken else None

    def _write(self, number: int, batches: list[Batch]) -> None:
        queue = self._outputs[number]
        for batch in batches:
            queue.overflowing = True
            queue.producer.put(queue, batch)

    def _note(self, report: Report) -> None:
        run = self._run
        run.result_files.update(report.files)
        for copy, state in zip(self.copies, report.copies, strict=True):
            copy.counts, copy.seconds, copy.finished = state
            copy.port.waited = 0
        if report.stopped_safely:
            run.end_sources()
        if self.copies[0].stop.is_set:
            return
        run.could_start &= report.could_start
        if not report.ok and not any(copy.counts.errors for copy in self.copies):
            self.copies[0].counts.errors += 1
        unfinished = [copy for copy in self.copies if not copy.finished]
        if unfinished and not (report.ok and any(queue.failed for queue in self._inputs)):
            run.halt(max(unfinished, key=lambda copy: copy.counts.errors))


# On the worker


def _run_lane(steps: list[str], number: int, run: Execution[Any], ask: Ask) -> Report:
    assert isinstance(run, TransformationRun)
    run.connect_copies()
    run.copies = [run.copy_of(step, number) for step in steps]
    inputs, outputs = _border(run.copies)
    faults: list[BaseException] = []

    def carry(move: Callable[[Ask, int, Queue], None], position: int, queue: Queue, port: Port) -> None:
        finished = False
        try:
            move(ask, position, queue)
            finished = True
        except Stopped:
            pass
        except BaseException as error:
            faults.append(error)
            run.log.error(describe(error))
            run.stop.set()
        port.end(finished)

    carried = []
    for move, attach, queues in ((_fetch, Queue.lead_from, inputs), (_deliver, Queue.lead_to, outputs)):
        for position, queue in enumerate(queues):
            port = Port("", run.traffic, Stop())
            attach(queue, port)
            carried.append((move, position, queue, port))
    with run.call.stop.calling(run.stop.set):
        if run.start():
            run.launch()
        carriers = [threads.start(carry, *each) for each in carried]
        ok = run.finish().ok
        for carrier in carriers:
            carrier.join()
    copies = [(copy.counts, copy.seconds - copy.port.waited, copy.finished and not faults) for copy in run.copies]
    return Report(copies, run.result_files, run.could_start, run.stopped_safely, ok and not faults)


def _fetch(ask: Ask, position: int, queue: Queue) -> None:
    while not queue.consumer.ended and (batches := ask("read", position)):
        for batch in batches:
            queue.producer.put(queue, batch)


def _deliver(ask: Ask, position: int, queue: Queue) -> None:
    while taken := queue.consumer.take([queue], MOST_ROWS):
        ask("write", position, taken[1])
