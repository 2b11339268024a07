"""Generate rows: a number of equal rows, or one at every interval for ever.

>>> show(step("RowGenerator", limit=2, fields={"field": {"name": "size", "type": "Integer", "nullif": 7}}))
size
7
7
"""

from collections.abc import Iterator
from time import time_ns

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Step, Tags, Type, always, tag
from pykitchen.toolkit.constants import Constant


class Settings(Tags):
    fields: tuple[Constant, ...] = tag("fields/field", "The fields of each row.")
    limit: int = tag("limit", "The number of rows.", default=-1, variables=True)
    never_ending: bool = tag("never_ending", "Go on until the transformation is stopped.")
    interval: int = tag("interval_in_ms", "Milliseconds between the rows of a never-ending step.", variables=True)
    time_field: str = tag("row_time_field", "Field for the time of such a row.")
    last_time_field: str = tag("last_time_field", "Field for the time of the row before.")


class GenerateRows(Step[Settings]):
    effects = always(NOTHING)
    constants: list[Column]

    def start(self) -> None:
        if self.settings.limit < 0 and not self.settings.never_ending:
            raise KettleError("<limit> must be the number of rows: 0 or more")
        self.constants = [each.column(each.field, each.field) for each in self.settings.fields if each.name]

    def run(self) -> Iterator[Batch]:
        if self.settings.never_ending:
            yield from self._for_ever()
        limit = self.settings.limit
        for start in range(0, limit or 1, self.batch_rows):
            count = min(self.batch_rows, limit - start)
            yield Batch.of((constant.repeated(count) for constant in self.constants), count)

    def _for_ever(self) -> Iterator[Batch]:
        last = None
        while True:
            now = time_ns() // 1_000_000
            times = [(self.settings.time_field, now), (self.settings.last_time_field, last)]
            dates = [Column.of(Field(name, Type.DATE), [millis]) for name, millis in times if name]
            yield Batch.of([*dates, *self.constants], 1)
            last = now
            self.stop.sleep(self.settings.interval / 1000)
