"""Add value fields changing sequence: a counter that starts again whenever the listed fields change.

>>> show(grid("order", "AAB"), step("FieldsChangeSequence", resultfieldName="line", fields=fields("order")))
order | line
A | 1
A | 2
B | 1
"""

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Tags, Type, always, tag
from pykitchen.values.keys import equality_key


class Settings(Tags):
    target: str = tag("resultfieldName", "The new field.")
    start: int = tag("start", "The first number.", default=1, variables=True)
    increment: int = tag("increment", "The step.", default=1, variables=True)
    fields: tuple[str, ...] = tag("fields/field/name", "The fields to watch; none watches all.")


class FieldsChangeSequence(Operator[Settings]):
    error_code = "FieldsChangeSequence001"
    effects = always(NOTHING)

    def start(self) -> None:
        self.last_keys: list[pl.Series] = []
        self.run_length = 0

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        watched = [batch[name] for name in settings.fields] or batch.columns
        keys = [equality_key(column) for column in watched]
        last_keys = self.last_keys or [key.head(1) for key in keys]
        changed = pl.repeat(False, len(batch), eager=True)
        for key, last in zip(keys, last_keys, strict=True):
            changed |= key.ne_missing(pl.concat([last, key]).head(len(key)))
        position = pl.int_range(len(batch))
        run_start = pl.when(changed).then(position).forward_fill().fill_null(-self.run_length)
        steps = pl.select(position - run_start).to_series()
        if len(batch):
            self.last_keys = [key.tail(1) for key in keys]
            self.run_length = steps[-1] + 1
        numbers = Column(Field(settings.target, Type.INTEGER, 10, 0), steps * settings.increment + settings.start)
        return batch.add(numbers) if settings.target else batch
