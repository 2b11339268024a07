"""Blocking step: waits for its last row, then passes that one or all.

>>> show(grid("id:Integer", [1, 2, 3]), step("BlockingStep"))
id
3
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Step, Tags, always, tag
from pykitchen.rows.spool import Spool


class Settings(Tags):
    all_rows: bool = tag("pass_all_rows", "Pass all rows, not only the last.")
    folder: str = tag("directory", "The folder for rows that do not fit in memory.", variables=True)
    no_effect = ("prefix", "cache_size", "compress")


class BlockingStep(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        held = self.resources.enter_context(Spool(folder=self.settings.folder))
        for batch in self.read():
            if self.settings.all_rows:
                held.append(batch)
            else:
                held.close()
                held.append(batch.slice(-1))
        yield from held.drain()
