"""Merge rows (diff): flags each row as identical, changed, new or deleted, in whatever order the inputs come."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, Info, Step, Tags, always, tag
from pykitchen.core import system
from pykitchen.rows.layouts import as_field, require_alike
from pykitchen.rows.matching import run_starts
from pykitchen.rows.merging import aligned
from pykitchen.rows.order import key_frame, sort_order
from pykitchen.toolkit.sorting.inputs import in_order
from pykitchen.values.keys import same


class Settings(Tags):
    reference: Info = tag("reference", "The step with the old rows.", required=True)
    compare: Info = tag("compare", "The step with the new rows.", required=True)
    keys: tuple[str, ...] = tag("keys/key", "The fields that identify a row.", inject="KEY_FIELDS")
    values: tuple[str, ...] = tag("values/value", "The fields to compare.", inject="VALUE_FIELDS")
    flag: str = tag("flag_field", "The field to add.", default="flagfield", inject="FLAG_FIELD")


class MergeRows(Step[Settings]):
    effects = always(Effects(difference="The diff is right even if an input is not sorted as Kettle expects"))

    def run(self) -> Iterator[Batch]:
        sources = self.settings.reference, self.settings.compare
        streams = [self.read(name) for name in sources]
        firsts = [next(stream) for stream in streams]
        fields = self._common_fields(*firsts)
        self.fields = fields
        keys, values = (
            [fields.position(name) for name in names] for names in (self.settings.keys, self.settings.values)
        )
        self.lazy = [position for position in dict.fromkeys(keys + values) if fields[position].lazy]
        moved = {position: len(fields) + n for n, position in enumerate(self.lazy)}
        self.keys, self.values = ([moved.get(each, each) for each in positions] for positions in (keys, values))
        inputs = []
        for name, first, stream in zip(sources, firsts, streams, strict=True):
            batches = chain([first if len(first) else Batch.nulls(fields)], stream)
            inputs.append(in_order(self, name, map(self._prepared, batches), self.keys))
        for old, new in aligned([each.cursor for each in inputs]):
            yield self._diff(old, new)

    @staticmethod
    def _common_fields(old: Batch, new: Batch) -> Fields:
        """A field stays lazy if both sides have read it in the same way."""
        if not (len(old) and len(new)):
            return (old if len(old) or not new.fields else new).fields
        require_alike(old.fields, new.fields)
        pairs = zip(old.fields, new.fields, strict=True)
        return Fields(a.but(lazy=a.lazy and b.lazy and a.source == b.source) for a, b in pairs)

    def _prepared(self, batch: Batch) -> Batch:
        """The rows under the common fields, followed by the values of the lazy fields that are compared."""
        columns = list(map(as_field, batch.columns, self.fields))
        return Batch.of([*columns, *(columns[position].settled() for position in self.lazy)], len(batch))

    def _diff(self, old: Batch, new: Batch) -> Batch:
        rows = Batch(old.fields, pl.concat([old.frame, new.frame], rechunk=True))  # one chunk gathers far faster
        firsts, lasts = self._pairs(old, new)
        paired = firsts != lasts
        compared = rows.select(self.values)
        before, after = (compared.take(side.filter(paired)) for side in (firsts, lasts))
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

    def _pairs(self, old: Batch, new: Batch) -> tuple[pl.Series, pl.Series]:
        """The positions of matching rows, the new behind the old, in key order. Equal keys pair off in turn.

        A row without a match is paired with itself.
        """
        sides = [key_frame(batch, self.keys) for batch in (old, new)]
        row = pl.int_range(pl.len(), dtype=pl.UInt32)
        keys = pl.concat(
            side.with_columns(turn=row - pl.when(run_starts(side)).then(row).forward_fill()) for side in sides
        )
        descending = [old.fields[key].descending for key in self.keys] or [False]
        order = sort_order(keys, [*descending, False])
        starts = run_starts(keys[order])
        return order.filter(starts), order.filter(starts.shift(-1, fill_value=True))
