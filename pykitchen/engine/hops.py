"""The queues between step copies. They push back when full, unless that would deadlock: then they spill."""

import threading
import time
from collections.abc import Sequence

from pykitchen.core import system
from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.engine.partitioning import Partitioning
from pykitchen.engine.uses import Uses
from pykitchen.rows.spool import Spool
from pykitchen.values.batch import NO_ROWS, Batch

STALL_SECONDS = 5
"""A consumer that takes nothing for this long may be waiting for a database lock that a starved sibling holds."""
ERROR_LANE = "\0error"


class Traffic:
    """The lock over all the hops of one transformation, and the producers that wait for room."""

    def __init__(self) -> None:
        self.lock = threading.Lock()
        self.held_back: set[Port] = set()
        self.aborts: list[Port] = []
        """The Abort steps that have stopped the rows."""
        self.aborted_quietly = False
        self.is_paused = False
        """No step hands on a row meanwhile."""
        self.capacity = int(system.setting("PYKITCHEN_HOP_BYTES", str(4 << 20)))

    def hold_one_batch(self) -> None:
        """In each hop that is made from now on."""
        self.capacity = 1


class Port:
    """One step copy's end of its hops."""

    def __init__(self, name: str, traffic: Traffic, stop: Stop) -> None:
        self.name = name
        self.traffic = traffic
        self.stop = stop
        self.inputs: list[Queue] = []
        self.outputs: list[Queue] = []
        self.uses: Uses | None = None
        """What it needs of the rows that are sent to it, once it has started. None is everything."""
        self.ended = False
        self.waited = 0.0
        """The seconds spent waiting for rows, for room or for other copies."""
        self._waits_since: float | None = None
        self._awaited: Sequence[Port] = ()
        self._wanted: Sequence[Queue] = ()
        self._followers: set[Port] = set()
        self._changed = threading.Condition(traffic.lock)
        self._turn = 0

    def wake(self) -> None:
        with self.traffic.lock:
            self._changed.notify()

    def used_downstream(self) -> set[str] | None:
        """The names of the fields that the copies behind it use; None for all."""
        names: set[str] = set()
        reached = {self}
        hops = list(self.outputs)
        while hops:
            queue = hops.pop()
            uses = queue.consumer.uses
            if uses is None or queue.partitioning:
                return None
            names.update(uses.fields)
            if uses.passes_on and queue.consumer not in reached:
                reached.add(queue.consumer)
                hops += queue.consumer.outputs
        return names

    def downstream(self, or_waiting: bool = False) -> set["Port"]:
        """The copies that hops lead to from here; `or_waiting`, also those that wait for the end of any."""
        found: set[Port] = set()
        pending = [self]
        while pending:
            port = pending.pop()
            more = {queue.consumer for queue in port.outputs}
            if or_waiting:
                more |= port._followers
            more -= found
            found |= more
            pending += more
        return found

    def put(self, queue: "Queue", batch: Batch) -> None:
        """Hand the batch over, and then wait for room: so no further batch is made only to be held."""
        with self.traffic.lock:
            self.stop.check()
            queue.announced = True
            if not queue.consumer.ended:
                queue.spool.append(batch)
                queue.consumer._changed.notify()
            since = time.monotonic()
            while queue.spool.held >= queue.spool.budget and not queue.overflowing and not queue.consumer.ended:
                stalled = time.monotonic() - since >= STALL_SECONDS and self._starves_another(queue)
                queue.overflowing = stalled or queue.consumer._waits_for(self)
                if not queue.overflowing:
                    self._wait([queue.consumer], for_room=True)

    def take(self, queues: Sequence["Queue"], most_rows: int) -> tuple["Queue", list[Batch]] | None:
        """What waits in one of the queues, or None once all have finished. Raises `Stopped` at one that failed."""
        with self.traffic.lock:
            while True:
                self.stop.check()
                if ready := [queue for queue in queues if len(queue.spool)]:
                    self._turn += 1
                    queue = ready[self._turn % len(ready)]
                    return queue, self._pop(queue, most_rows)
                if any(queue.failed for queue in queues):
                    raise Stopped
                producers = [queue.producer for queue in queues if not queue.producer.ended]
                if not producers:
                    return None
                self._wait(producers, for_rows=queues)

    def wait_for(self, others: Sequence["Port"]) -> None:
        """Wait until these copies have ended."""
        with self.traffic.lock:
            for other in others:
                other._followers.add(self)
            if self in (later := self.downstream(or_waiting=True)):
                name = next(other.name for other in others if other in later)
                raise KettleError(f"The step [{name}] cannot finish before this one, which waits for it")
            while running := [other for other in others if not other.ended]:
                self._wait(running)

    def end(self, finished: bool, layout: Batch = NO_ROWS) -> None:
        """Close the hops. Those that finish without having carried a row announce `layout`."""
        with self.traffic.lock:
            self.ended = True
            for queue in self.outputs:
                queue.failed = not finished
                if finished and not queue.announced and not queue.consumer.ended:
                    queue.spool.append(layout if queue.layout is None else queue.layout)
            for queue in self.inputs:
                queue.spool.close()
            consumers = [queue.consumer for queue in self.outputs]
            producers = [queue.producer for queue in self.inputs]
            for port in {*self._followers, *consumers, *producers}:
                port._changed.notify()

    def _pop(self, queue: "Queue", most_rows: int) -> list[Batch]:
        batches = [queue.spool.pop()]
        rows = len(batches[0])
        while len(queue.spool) and 2 * rows < most_rows and not queue.overflowing:
            batches.append(queue.spool.pop())
            rows += len(batches[-1])
        queue.overflowing &= len(queue.spool) > 0
        queue.producer._changed.notify()
        return batches

    def waited_until_now(self) -> float:
        """With the wait that is going on. Hold the lock."""
        return self.waited if self._waits_since is None else self.waited + time.monotonic() - self._waits_since

    def _wait(self, ports: Sequence["Port"], for_room: bool = False, for_rows: Sequence["Queue"] = ()) -> None:
        self.stop.check()
        self._awaited = ports
        self._wanted = for_rows
        if for_room:
            self.traffic.held_back.add(self)
        else:
            for port in self.traffic.held_back:  # this wait may have closed a circle
                port._changed.notify()
        self._waits_since = time.monotonic()
        self._changed.wait(STALL_SECONDS if for_room else None)
        self.waited = self.waited_until_now()
        self._waits_since = None
        self._awaited = ()
        self.traffic.held_back.discard(self)

    def _waits_for(self, wanted: "Port") -> bool:
        seen = {self}
        pending = [self]
        while pending:
            found = [port for port in pending.pop()._really_awaited() if port not in seen]
            seen.update(found)
            pending += found
        return wanted in seen

    def _really_awaited(self) -> Sequence["Port"]:
        """Nothing, for a consumer that has been given rows and has yet to wake."""
        return () if any(len(queue.spool) for queue in self._wanted) else self._awaited

    def _starves_another(self, full: "Queue") -> bool:
        return any(queue is not full and queue.consumer._waits_for(self) for queue in self.outputs)


class Queue:
    """A hop between two step copies. One that finishes has carried at least one batch, if only to give its fields."""

    def __init__(
        self, producer: Port, consumer: Port, partitioning: Partitioning | None = None, is_tap: bool = False
    ) -> None:
        self.producer = producer
        self.consumer = consumer
        self.source = producer.name
        self.target = consumer.name
        """The steps that the hop is drawn between, even once an end has moved into a sub-transformation."""
        self.partitioning = partitioning
        """Set if the rows are divided anew among the copies of the target."""
        self.is_tap = is_tap
        """It gets all that the producer writes, and does not count as a hop of it."""
        self.lane = ""
        """Hops of one lane share the same rows. A filter's targets and an error hop have lanes of their own."""
        self.spool = Spool(producer.traffic.capacity)
        self.layout: Batch | None = None
        self.announced = False
        self.overflowing = False
        self.failed = False
        producer.outputs.append(self)
        consumer.inputs.append(self)

    def lead_to(self, consumer: Port) -> None:
        """Hand this end to a copy that has yet to start."""
        with consumer.traffic.lock:
            self.consumer.inputs.remove(self)
            self.consumer = consumer
            consumer.inputs.append(self)
            self.producer._changed.notify()

    def lead_from(self, producer: Port) -> None:
        """Hand this end to another copy, before any row moves."""
        self.producer.outputs.remove(self)
        self.producer = producer
        producer.outputs.append(self)
