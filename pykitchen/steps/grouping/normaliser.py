"""Row normaliser: turns fields into rows.

>>> months = {"field": [{"name": month, "value": month, "norm": "sold"} for month in ("may", "june")]}
>>> show(grid("shop, may:Integer, june:Integer", [("A", 5, 6)]), step("Normaliser", typefield="month", fields=months))
shop | month | sold
A | may | 5
A | june | 6
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, Fields, KettleError, Operator, Tags, always, tag
from pykitchen.rows.layouts import as_field
from pykitchen.values.exact import row_numbers
from pykitchen.values.lazy import reads_text_of


class Source(Tags):
    name: str = tag("name", "The field to read.", inject="NAME")
    label: str = tag("value", "The type of the row that its value goes to.", inject="VALUE")
    target: str = tag("norm", "The field to add. A type's values fill these in the order listed.", inject="NORMALISED")


class Settings(Tags):
    label_field: str = tag("typefield", "The field for the type.")
    sources: tuple[Source, ...] = tag("fields/field", "The fields to turn into rows.")


class Normaliser(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    by_label: dict[str, list[int]]
    """For each type, the positions of its values."""
    used: set[int]
    label: Field
    targets: list[Field]

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        self.by_label = {}
        targets: dict[str, Field] = {}
        for source in settings.sources:
            self.by_label.setdefault(source.label, []).append(fields.position(source.name))
            targets.setdefault(source.target, fields.named(source.name).but(name=source.target))
        for label, sources in self.by_label.items():
            if len(sources) > len(targets):
                raise KettleError(f"The type [{label}] has {len(sources)} fields, but only {len(targets)} new fields")
            for (name, target), position in zip(targets.items(), sources, strict=False):
                targets[name] = target.but(lazy=reads_text_of(target, fields[position]))
        label_field = Field(settings.label_field, length=max(map(len, self.by_label), default=0))
        added = Fields.of([*fields, label_field, *targets.values()])[len(fields) :]  # under names that are still free
        self.label = added[0]
        self.targets = list(added[1:])
        self.used = {fields.position(source.name) for source in settings.sources}

    def process(self, batch: Batch) -> Iterator[Batch]:
        if not self.by_label:
            return
        values = Batch.concat([self._values(batch, sources) for sources in self.by_label.values()])
        kept = batch.dropping(self.used)
        labels = pl.Series([label or None for label in self.by_label], dtype=pl.String)
        total = len(batch) * len(labels)
        for start in range(0, max(total, 1), self.batch_rows):
            numbers = row_numbers(min(self.batch_rows, total - start)) + start
            rows = numbers // len(labels)
            turns = numbers % len(labels)
            own = values.take(turns * len(batch) + rows)
            yield kept.take(rows).add(Column(self.label, labels.gather(turns)), *own.columns)

    def _values(self, batch: Batch, sources: list[int]) -> Batch:
        given = [
            Column(target, batch[source].stored) if target.lazy else as_field(batch[source], target)
            for source, target in zip(sources, self.targets, strict=False)
        ]
        return Batch.of([*given, *Batch.nulls(self.targets[len(given) :], len(batch)).columns])
