"""Merge rows (diff): flags each row as identical, changed, new or deleted, in whatever order the inputs come.

>>> old = grid("id, town", [(1, "Oslo"), (2, "Rome")], "old")
>>> new = grid("id, town", [(2, "Bern"), (3, "Riga")], "new")
>>> diff = step("MergeRows", reference="old", compare="new", keys={"key": "id"}, values={"value": "town"})
>>> show(old, new, diff, hops=["old > MergeRows", "new > MergeRows"])
id | town | flagfield
1 | Oslo | deleted
2 | Bern | changed
3 | Riga | new
"""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, Info, Step, Tags, always, tag
from pykitchen.core import system
from pykitchen.rows.layouts import as_field, require_alike
from pykitchen.rows.merging import aligned, paired_off
from pykitchen.toolkit.sorting.inputs import in_order
from pykitchen.values.keys import same


class Settings(Tags):
    reference: Info = tag("reference", "The step with the old rows.", required=True)
    compare: Info = tag("compare", "The step with the new rows.", required=True)
    keys: tuple[str, ...] = tag("keys/key", "The fields that identify a row.", inject="KEY_FIELDS", code="key_field")
    values: tuple[str, ...] = tag("values/value", "The fields to compare.", inject="VALUE_FIELDS", code="value_field")
    flag: str = tag("flag_field", "The field to add.", default="flagfield", inject="FLAG_FIELD")


class MergeRows(Step[Settings]):
    effects = always(Effects(difference="The diff is right even if an input is not sorted as Kettle expects"))
    fields: Fields
    lazy: list[int]
    """The lazy fields that are compared. Their values go along behind the `fields`."""
    keys: list[int]
    values: list[int]

    def run(self) -> Iterator[Batch]:
        sources = self.settings.reference, self.settings.compare
        streams = [self.read(name) for name in sources]
        firsts = [next(stream) for stream in streams]
        self._bind(self._common_fields(*firsts))
        inputs = []
        for name, first, stream in zip(sources, firsts, streams, strict=True):
            batches = chain([first if len(first) else Batch.nulls(self.fields)], stream)
            inputs.append(in_order(self, name, map(self._prepared, batches), self.keys))
        for old, new in aligned([each.cursor for each in inputs]):
            yield self._diff(old, new)

    def _bind(self, fields: Fields) -> None:
        keys = [fields.position(name) for name in self.settings.keys]
        values = [fields.position(name) for name in self.settings.values]
        self.fields = fields
        self.lazy = [position for position in dict.fromkeys(keys + values) if fields[position].lazy]
        moved = {position: place for place, position in enumerate(self.lazy, start=len(fields))}
        self.keys = [moved.get(position, position) for position in keys]
        self.values = [moved.get(position, position) for position in values]

    @staticmethod
    def _common_fields(old: Batch, new: Batch) -> Fields:
        """A field stays lazy if both sides have read it in the same way."""
        if not (len(old) and len(new)):
            return old.fields if len(old) or not new.fields else new.fields
        require_alike(old.fields, new.fields)
        pairs = zip(old.fields, new.fields, strict=True)
        return Fields(one.but(lazy=one.lazy and other.lazy and one.source == other.source) for one, other in pairs)

    def _prepared(self, batch: Batch) -> Batch:
        """The rows under the common fields, followed by the values of the lazy fields that are compared."""
        columns = list(map(as_field, batch.columns, self.fields))
        return Batch.of([*columns, *(columns[position].settled() for position in self.lazy)], len(batch))

    def _diff(self, old: Batch, new: Batch) -> Batch:
        rows = Batch(old.fields, pl.concat([old.frame, new.frame], rechunk=True))  # one chunk gathers far faster
        firsts, lasts = paired_off(old, new, self.keys)
        paired = firsts != lasts
        compared = rows.select(self.values)
        before = compared.take(firsts.filter(paired))
        after = compared.take(lasts.filter(paired))
        unchanged = pl.all_horizontal(pl.repeat(True, len(before)), *map(same, before.columns, after.columns))
        identical = paired.clone().scatter(paired.arg_true(), pl.select(unchanged).to_series())
        flags = pl.select(
            pl.when(identical).then(pl.lit("identical"))
            .when(paired).then(pl.lit("changed"))
            .when(firsts < len(old)).then(pl.lit("deleted"))
            .otherwise(pl.lit("new"))
        ).to_series()  # fmt: skip
        if system.switch("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL"):
            lasts = firsts.zip_with(identical, lasts)
        return rows.select(range(len(self.fields))).take(lasts).add(Column(Field(self.settings.flag), flags))
