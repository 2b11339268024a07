"""Reservoir sampling: a random sample of a fixed size. A seed picks the same rows as in Kettle."""

from collections.abc import Iterator
from itertools import islice

from pykitchen.api import Batch, Effects, Step, Tags, always, tag


class Settings(Tags):
    size: int = tag("reservoir_sampling/sample_size", "The rows to keep; 0 keeps all.", default=100, variables=True)
    seed: int = tag("reservoir_sampling/seed", "The seed.", default=1, variables=True)


class ReservoirSampling(Step[Settings]):
    effects = always(Effects(varies=True))

    def run(self) -> Iterator[Batch]:
        size, seen, draws = self.settings.size, 0, islice(_java_doubles(self.settings.seed), 100, None)
        if size <= 0:
            yield from (batch.slice(0, 0) if size else batch for batch in self.read())
            return
        held, count, slots = list[Batch](), 0, list[int]()
        for batch in self.read():
            free = min(size - len(slots), len(batch))
            taken = list(range(free))
            slots += range(count, count + free)
            for row, draw in zip(range(free, len(batch)), draws, strict=False):
                if draw < size / (seen + row):
                    slots[int(size * next(draws))] = count + len(taken)
                    taken.append(row)
            held += [batch.take(taken)] if taken or not held else []
            seen, count = seen + len(batch), count + len(taken)
            if count > 2 * size:
                held, count, slots = [Batch.concat(held).take(slots)], size, list(range(size))
        yield Batch.concat(held).take(slots)


def _java_doubles(seed: int) -> Iterator[float]:
    """The linear congruential sequence that the documentation of `java.util.Random` prescribes."""
    factor, mask = 0x5DEECE66D, 2**48 - 1
    state = (seed ^ factor) & mask
    while True:
        high = (state * factor + 11) & mask
        state = (high * factor + 11) & mask
        yield ((high >> 22 << 27) + (state >> 21)) * 2.0**-53
