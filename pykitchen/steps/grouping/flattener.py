"""Row flattener: makes one row of every few, with their values of one field side by side.

>>> show(grid("line", ["Ann", "Oslo", "Bob", "Rome"]), step("Flattener", field_name="line", fields=fields("who, town")))
who | town
Ann | Oslo
Bob | Rome
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Column, KettleError, Operator, Tags, always, tag
from pykitchen.values.exact import row_numbers


class Settings(Tags):
    source: str = tag("field_name", "The field to flatten.", required=True)
    targets: tuple[str, ...] = tag("fields/field/name", "The fields to add.", code="target_field")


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
        """The other fields are those of the last row of each few."""
        width = len(self.settings.targets)
        position = rows.fields.position(self.settings.source)
        source = rows[position]
        starts = row_numbers(len(rows)).gather_every(width)
        padded = source.stored.extend_constant(None, -len(rows) % width).rechunk()
        added = []
        for offset, name in enumerate(self.settings.targets):
            added.append(Column(source.field.but(name=name), padded.gather_every(width, offset)))
        lasts = (starts + width - 1).clip(0, max(len(rows) - 1, 0))
        return rows.dropping({position}).take(lasts).add(*added)
