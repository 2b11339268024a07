"""Row flattener: makes one row of every few, with their values of one field side by side."""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Column, KettleError, Operator, Tags, always, tag
from pykitchen.values.exact import row_numbers, without


class Settings(Tags):
    source: str = tag("field_name", "The field to flatten.", required=True)
    targets: tuple[str, ...] = tag("fields/field/name", "The fields to add.")


class Flattener(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        self.rest: list[Batch] = []

    def process(self, batch: Batch) -> Batch:
        if not self.settings.targets:
            raise KettleError("No target field is given")
        rows = Batch.concat([*self.rest, batch])
        whole = len(rows) - len(rows) % len(self.settings.targets)
        flat = self._flattened(rows.slice(0, whole))
        self.rest = [rows.slice(whole)]
        return flat

    def finish(self) -> Iterator[Batch]:
        yield from map(self._flattened, self.rest)

    def _flattened(self, rows: Batch) -> Batch:
        width, position = len(self.settings.targets), rows.fields.position(self.settings.source)
        source, starts = rows[position], row_numbers(len(rows)).gather_every(width)
        added = [
            Column(source.field.but(name=name), source.stored.gather(without(starts + n, starts + n >= len(rows))))
            for n, name in enumerate(self.settings.targets)
        ]
        others = rows.select(n for n in range(len(rows.fields)) if n != position)
        return others.take((starts + width - 1).clip(0, max(len(rows) - 1, 0))).add(*added)
