"""Sorted merge: makes one sorted stream of several.

>>> merge = step("SortedMerge", fields={"field": {"name": "id", "ascending": True}})
>>> show(grid("id", "13", "odd"), grid("id", "2", "even"), merge, hops=["odd > SortedMerge", "even > SortedMerge"])
id
1
2
3
"""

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
                descending = {batch.fields.position(key.name): not key.ascending for key in self.settings.keys}
                marked = list(batch.fields)
                for position, down in descending.items():
                    marked[position] = marked[position].but(descending=down)
                if sorter is None:
                    keys = list(descending)
                    sorter = Sorter(keys, self.resources)
                    sorters.append(sorter)
                sorter.add(Batch(Fields(marked), batch.frame))
        yield from merged(sorters, keys)
