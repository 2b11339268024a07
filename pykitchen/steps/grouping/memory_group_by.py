"""Memory group by: aggregates rows that come in any order. The groups leave in the order of Java's hash map.

>>> total = {"field": {"aggregate": "total", "subject": "sold", "type": "SUM"}}
>>> sales = grid("shop, sold:Integer", [("B", 1), ("C", 4), ("B", 2)])
>>> show(sales, step("MemoryGroupBy", group=fields("shop"), fields=total))
shop | total
B | 3
C | 4
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Fields, Keeps, Operator, Type, Uses, always
from pykitchen.core.variables import is_true
from pykitchen.rows.aggregates import Extreme, TextPick
from pykitchen.rows.java_hash import buckets, row_hash_codes
from pykitchen.rows.matching import keys_of
from pykitchen.toolkit.summaries import COUNTS, Function, GroupSettings, Summary, with_stand_ins
from pykitchen.values.key_index import KeyIndex
from pykitchen.values.text import empty_is_null

_INITIAL_CAPACITY = 5000
"""Of the hash map in Kettle."""


class MemoryGroupBy(Operator[GroupSettings]):
    effects = always(Effects(keeps=Keeps.BATCH))
    incoming: Fields
    summaries: list[Summary]

    @staticmethod
    def uses(settings: GroupSettings) -> Uses:
        return Uses(settings.fields, passes_on=False)

    def start(self) -> None:
        self.index = KeyIndex()
        self.groups: list[Batch] = []

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        if not self.counts.read:
            fields = with_stand_ins(fields, settings)
        self.incoming = fields
        as_number = is_true(self.variables.get("KETTLE_COMPATIBILITY_MEMORY_GROUP_BY_SUM_AVERAGE_RETURN_NUMBER_TYPE"))
        self.summaries = [Summary(wanted, fields, self.variables, as_number) for wanted in settings.wanted]
        for summary in self.summaries:
            picks_text = summary.function in (Function.FIRST, Function.LAST) and summary.kind == Type.STRING
            if isinstance(summary.aggregate, Extreme):
                summary.aggregate.empty_wins = False
            elif picks_text and empty_is_null():
                summary.aggregate = TextPick(last=summary.function == Function.LAST)

    def process(self, batch: Batch) -> tuple[()]:
        batch = batch if len(batch) else Batch.nulls(self.incoming)
        keys = batch.select(self.settings.keys).settled()
        exact = keys_of((column.but(ignore_case=False, collation=None) for column in keys.columns), len(batch))
        prepared = [summary.rows(batch) for summary in self.summaries]
        groups, is_new = self.index.add(exact)
        if is_new.any() or not self.groups:
            self.groups.append(keys.take(is_new.arg_true()))
        for summary, rows in zip(self.summaries, prepared, strict=True):
            summary.aggregate.add(groups.cast(pl.Int64), rows)
        return ()

    def finish(self) -> Iterator[Batch]:
        if not self.groups:
            return
        keys = Batch.concat(self.groups)
        if not len(keys):
            keys = Batch.nulls(keys.fields, 1 if self.settings.always_a_row else 0)
        results = keys.add(*(Column(_field(each), self._values(each, len(keys))) for each in self.summaries))
        codes = row_hash_codes(keys.columns, len(keys)).to_frame("code")
        bucket = buckets(pl.col("code"), pl.len().clip(_INITIAL_CAPACITY))
        order = codes.select(pl.arg_sort_by(bucket, maintain_order=True)).to_series()
        for start in range(0, max(len(order), 1), self.batch_rows):
            yield results.take(order.slice(start, self.batch_rows))

    def _values(self, summary: Summary, count: int) -> pl.Series:
        values = summary.take(count)
        if summary.function in COUNTS:
            return values.fill_null(0)
        return values if self.index.count else values.clear(count)


def _field(summary: Summary) -> Field:
    """Here a sum or an average also has all the metadata of its subject."""
    if summary.function in (Function.SUM, Function.AVERAGE) and summary.kind == summary.subject.type:
        return summary.subject.but(name=summary.name, lazy=False)
    return summary.field_with_length
