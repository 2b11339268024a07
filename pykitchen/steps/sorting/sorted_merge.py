"""Sorted merge: makes one sorted stream of several."""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Fields, Step, Tags, always, tag
from pykitchen.rows.layouts import Layout
from pykitchen.rows.merging import merged
from pykitchen.rows.sorting import Sorter


class Key(Tags):
    name: str = tag("name", "The field.", inject="FIELD_NAME")
    ascending: bool = tag("ascending", "Its direction.", inject="ASCENDING")


class Settings(Tags):
    keys: tuple[Key, ...] = tag("fields/field", "The fields that the inputs are sorted by.")


class SortedMerge(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        layout = Layout(self.context.safe_mode)
        sorters = []
        keys = []
        for source, batches in reversed(self.copy.read_each_hop()):
            sorter = None
            for batch in batches:
                if not len(batch):
                    yield batch
                    continue
                batch = layout.fit(batch, source)
                down = {batch.fields.position(key.name): not key.ascending for key in self.settings.keys}
                marked = Fields(f.but(descending=down[n]) if n in down else f for n, f in enumerate(batch.fields))
                if sorter is None:
                    keys = list(down)
                    sorters.append(sorter := Sorter(keys, self.resources))
                sorter.add(Batch(marked, batch.frame))
        yield from merged(sorters, keys)
