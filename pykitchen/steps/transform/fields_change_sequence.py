"""Add value fields changing sequence: a counter that starts again whenever the listed fields change."""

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
        s = self.settings
        keys = [equality_key(column) for column in [batch[name] for name in s.fields] or batch.columns]
        changed = pl.repeat(False, len(batch), eager=True)
        for key, last in zip(keys, self.last_keys or [key.head(1) for key in keys], strict=True):
            changed |= key.ne_missing(pl.concat([last, key]).head(len(key)))
        position = pl.int_range(len(batch))
        run_start = pl.when(changed).then(position).forward_fill().fill_null(-self.run_length)
        steps = pl.select(position - run_start).to_series()
        if len(batch):
            self.last_keys, self.run_length = [key.tail(1) for key in keys], steps[-1] + 1
        numbers = Column(Field(s.target, Type.INTEGER, 10, 0), steps * s.increment + s.start)
        return batch.add(numbers) if s.target else batch
