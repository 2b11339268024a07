"""Detect empty stream: one row of nulls if no row comes, and otherwise none.

>>> show(grid("id:Integer", []), step("DetectEmptyStream"))
id
null
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, NoSettings, Step, always


class DetectEmptyStream(Step[NoSettings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        for batch in self.read():
            yield batch.slice(0, 0) if len(batch) else Batch.nulls(batch.fields, 1)
