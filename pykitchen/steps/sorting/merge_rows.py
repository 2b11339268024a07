"""Merge rows (diff): flags each row as identical, changed, new or deleted, in whatever order the inputs come."""

from collections.abc import Iterator
from itertools import chain

import polars as pl

from pykitchen import system
from pykitchen.api import Batch, Column, Field, Fields, Info, Step, Tags, tag
from pykitchen.engine.layouts import require_alike
from pykitchen.engine.matching import run_starts
from pykitchen.engine.sorting import aligned, key_frame, sort_order
from pykitchen.steps.sorting.inputs import in_order
from pykitchen.values.keys import same


class Settings(Tags):
    reference: Info = tag("reference", "The step with the old rows.", required=True)
    compare: Info = tag("compare", "The step with the new rows.", required=True)
    keys: tuple[str, ...] = tag("keys/key", "The fields that identify a row.", inject="KEY_FIELDS")
    values: tuple[str, ...] = tag("values/value", "The fields to compare.", inject="VALUE_FIELDS")
    flag: str = tag("flag_field", "The field to add.", default="flagfield", inject="FLAG_FIELD")


class MergeRows(Step[Settings]):
    def run(self) -> Iterator[Batch]:
        sources = self.settings.reference, self.settings.compare
        streams = [self.read(name) for name in sources]
        firsts = [next(stream) for stream in streams]
        fields = self._common_fields(*firsts)
        self.keys = [fields.position(name) for name in self.settings.keys]
        inputs = []
        for name, first, stream in zip(sources, firsts, streams, strict=True):
            batches = chain([first if len(first) else Batch.nulls(fields)], stream)
            inputs.append(in_order(self, name, (Batch(fields, each.settled().frame) for each in batches), self.keys))
        for old, new in aligned([each.cursor for each in inputs]):
            yield self._diff(old, new)

    @staticmethod
    def _common_fields(old: Batch, new: Batch) -> Fields:
        if len(old) and len(new):
            require_alike(old.fields, new.fields)
        return Fields(field.but(lazy=False) for field in (old if len(old) or not new.fields else new).fields)

    def _diff(self, old: Batch, new: Batch) -> Batch:
        old_rows, new_rows = self._pairs(old, new)
        before, after = old.take(old_rows), new.take(new_rows)
        unchanged = pl.all_horizontal(True, *(same(before[name], after[name]) for name in self.settings.values))
        flags = pl.select(
            pl.when(new_rows.is_null()).then(pl.lit("deleted"))
            .when(old_rows.is_null()).then(pl.lit("new"))
            .when(unchanged).then(pl.lit("identical"))
            .otherwise(pl.lit("changed"))
        ).to_series()  # fmt: skip
        from_old = new_rows.is_null()
        if system.switch("KETTLE_COMPATIBILITY_MERGE_ROWS_USE_REFERENCE_STREAM_WHEN_IDENTICAL"):
            from_old |= flags == "identical"
        rows = Batch.concat([old, new]).take(old_rows.zip_with(from_old, new_rows + len(old)))
        return rows.add(Column(Field(self.settings.flag), flags))

    def _pairs(self, old: Batch, new: Batch) -> tuple[pl.Series, pl.Series]:
        """The positions of matching rows in key order, with null for a missing one. Equal keys pair off in turn."""
        sides = [key_frame(batch, self.keys) for batch in (old, new)]
        names = sides[0].columns
        row = pl.int_range(pl.len(), dtype=pl.UInt32)
        left, right = (
            side.with_columns(row.alias(name), turn=row - pl.when(run_starts(side)).then(row).forward_fill())
            for side, name in zip(sides, "ab", strict=True)
        )
        pairs = left.join(right, [*names, "turn"], "full", nulls_equal=True, coalesce=True)
        descending = [old.fields[key].descending for key in self.keys] or [False]
        order = sort_order(pairs.select(*names, "turn"), [*descending, False])
        return pairs["a"].gather(order), pairs["b"].gather(order)
