"""Cuts a stream into the groups of rows that one run gets."""

import time
from collections.abc import Iterable, Iterator

from pykitchen.rows.matching import Runs, keys_of
from pykitchen.values.batch import Batch


def groups(batches: Iterable[Batch], size: int = 0, field: str = "", millis: int = 0) -> Iterator[Batch]:
    """A group ends at `size` rows, where `field` changes, or when rows come `millis` after its start."""
    held: list[Batch] = []
    count = 0
    runs = Runs()
    began = time.monotonic()
    for batch in filter(len, batches):
        cuts: Iterable[int] = ()
        if field:
            cuts = runs.starts(keys_of([batch[field]], len(batch))).arg_true().to_list()
        elif millis > 0 and (time.monotonic() - began) * 1000 >= millis and held:
            yield Batch.concat(held)
            held = []
            count = 0
            began = time.monotonic()
        if size > 0:
            cuts = range(size - count, len(batch) + 1, size)
        start = 0
        for cut in cuts:
            if cut > start:
                held.append(batch.slice(start, cut - start))
            if held:
                yield Batch.concat(held)
            held = []
            count = 0
            start = cut
            began = time.monotonic()
        if start < len(batch):
            held.append(batch.slice(start))
            count += len(batch) - start
    if held:
        yield Batch.concat(held)
