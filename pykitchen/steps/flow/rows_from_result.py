"""Get rows from result: the rows that the previous entry, or the executor, handed over.

>>> first = transformation(grid("id:Integer", [7]), step("RowsToResult"), path="first.ktr")
>>> second = transformation(step("RowsFromResult"), step("Abort", message="A row came"), path="second.ktr")
>>> passes(entry("TRANS", "first", filename=first), entry("TRANS", "second", filename=second))
False
"""

from collections.abc import Iterator

from pykitchen.api import NOTHING, Batch, Step, Tags, always, tag
from pykitchen.formats.field_format import FieldFormat


class Settings(Tags):
    fields: tuple[FieldFormat, ...] = tag("fields/field", "The fields to announce if there is no row.")


class GetRowsFromResult(Step[Settings]):
    effects = always(NOTHING)

    def run(self) -> Iterator[Batch]:
        rows = self.context.previous.rows
        if not len(rows):
            yield Batch.nulls(each.field for each in self.settings.fields)
        for batch in rows.pieces(self.batch_rows):
            self.counts.read += len(batch)
            yield batch
