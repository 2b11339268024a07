"""Reservoir sampling: a random sample of a fixed size. A seed picks the same rows as in Kettle.

>>> show(grid("id:Integer", range(100)), step("ReservoirSampling", reservoir_sampling={"sample_size": 2, "seed": 1}))
id
52
18
"""

from collections.abc import Iterator
from itertools import islice

from pykitchen.api import Batch, Effects, Step, Tags, always, tag


class Settings(Tags):
    size: int = tag("reservoir_sampling/sample_size", "The rows to keep; 0 keeps all.", default=100, variables=True)
    seed: int = tag("reservoir_sampling/seed", "The seed.", default=1, variables=True)


class Reservoir:
    """Has a slot for each row of the sample. Once all are full, a row takes a random one, ever more rarely."""

    def __init__(self, size: int, seed: int) -> None:
        self._size = size
        self._draws = islice(_java_doubles(seed), 100, None)  # Kettle throws the first hundred away
        self._seen = 0
        self._held: list[Batch] = []
        """The rows that have taken a slot, some of which have lost it again."""
        self._held_rows = 0
        self._slots: list[int] = []
        """Positions among the held rows."""

    def add(self, batch: Batch) -> None:
        taken = self._fill_slots(len(batch))
        if taken or not self._held:
            self._held.append(batch.take(taken))
        self._seen += len(batch)
        self._held_rows += len(taken)
        if self._held_rows > 2 * self._size:
            self._held = [self.sample()]
            self._held_rows = self._size
            self._slots = list(range(self._size))

    def sample(self) -> Batch:
        return Batch.concat(self._held).take(self._slots)

    def _fill_slots(self, count: int) -> list[int]:
        """Which of the next `count` rows take a slot."""
        size = self._size
        seen = self._seen
        free = min(size - len(self._slots), count)
        taken = list(range(free))
        self._slots += range(self._held_rows, self._held_rows + free)
        for row, draw in zip(range(free, count), self._draws, strict=False):
            if draw < size / (seen + row):
                self._slots[int(size * next(self._draws))] = self._held_rows + len(taken)
                taken.append(row)
        return taken


class ReservoirSampling(Step[Settings]):
    effects = always(Effects(varies=True))

    def run(self) -> Iterator[Batch]:
        size = self.settings.size
        if size == 0:
            yield from self.read()
        elif size < 0:
            yield from (batch.slice(0, 0) for batch in self.read())
        else:
            reservoir = Reservoir(size, self.settings.seed)
            for batch in self.read():
                reservoir.add(batch)
            yield reservoir.sample()


def _java_doubles(seed: int) -> Iterator[float]:
    """The linear congruential sequence that the documentation of `java.util.Random` prescribes."""
    factor = 0x5DEECE66D
    mask = 2**48 - 1
    state = (seed ^ factor) & mask
    while True:
        high = (state * factor + 11) & mask
        state = (high * factor + 11) & mask
        yield ((high >> 22 << 27) + (state >> 21)) * 2.0**-53
