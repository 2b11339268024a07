"""Where the rows of a step copy go: dealt in turn, copied, partitioned, or to one named step."""

from collections.abc import Sequence
from typing import NamedTuple

from pykitchen.core.errors import Failure, KettleError
from pykitchen.engine.hops import Port, Queue
from pykitchen.values.batch import Batch


class Routed(NamedTuple):
    """Rows for one named step, where a plain batch is dealt or copied to all."""

    target: str
    batch: Batch


class Rejected(NamedTuple):
    """Rows for the error hop. Without one, the first of them fails the step."""

    batch: Batch
    failures: Sequence[Failure]
    """Their positions in `batch`, which may hold other rows too."""


Output = Batch | Routed | Rejected


class Outputs:
    def __init__(self, port: Port, distributes: bool, error_target: str | None) -> None:
        self._port = port
        self._taps = [queue for queue in port.outputs if queue.is_tap]
        self._by_step: dict[str, list[Queue]] = {}
        for queue in port.outputs:
            if not queue.is_tap:
                self._by_step.setdefault(queue.target, []).append(queue)
        main = [queues for step, queues in self._by_step.items() if step != error_target]
        plain = [queue for queues in main for queue in queues if not queue.partitioning]
        self._groups = [queues for queues in main if queues[0].partitioning]
        """Each gets every row once."""
        self._groups += [plain] if distributes and plain else [[queue] for queue in plain]
        self._dealt: dict[str | None, int] = {}

    def __contains__(self, step: str) -> bool:
        return step.lower() in self._by_step

    def to_all(self, batch: Batch) -> int:
        """Gives the number of rows that count as written."""
        for number, queues in enumerate(self._groups):
            self._deal(batch.cloned() if number else batch, queues, None)
        self._show(batch)
        return len(batch) * (len(self._groups) or 1)

    def to_step(self, step: str, batch: Batch, rejected: bool = False) -> None:
        if step not in self:
            if not len(batch):
                return
            raise KettleError(f"No enabled hop leads from here to the step [{step}]")
        self._deal(batch, self._by_step[step.lower()], step.lower())
        if not rejected:
            self._show(batch)

    def _show(self, batch: Batch) -> None:
        for queue in self._taps:
            self._put(queue, batch)

    def _deal(self, batch: Batch, queues: Sequence[Queue], turn: str | None) -> None:
        """Give the rows to their partitions, or else to the queues in turn, one by one."""
        if len(queues) == 1:
            shares = [batch]
        elif queues[0].partitioning:
            shares = queues[0].partitioning.shares(batch)
        else:
            dealt = self._dealt.get(turn, 0)
            count = len(queues)
            self._dealt[turn] = dealt + len(batch)
            first_rows = [(number - dealt) % count for number in range(count)]
            shares = [Batch(batch.fields, batch.frame.gather_every(count, first)) for first in first_rows]
        for queue, share in zip(queues, shares, strict=True):
            self._put(queue, share)

    def _put(self, queue: Queue, batch: Batch) -> None:
        if len(batch):
            self._port.put(queue, batch)
        elif batch.fields or queue.layout is None:
            queue.layout = batch
