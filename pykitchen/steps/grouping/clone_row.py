"""Clone row: gives each row, followed by copies of it.

>>> show(grid("label", ["fragile"]), step("CloneRow", nrclones=1, addclonenum=True, clonenumfield="copy"))
label | copy
fragile | 0
fragile | 1
"""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag
from pykitchen.values.exact import fail_where


class Settings(Tags):
    count: str = tag("nrclones", "How many copies.", variables=True)
    count_in_field: bool = tag("nrcloneinfield", "A field gives that number.")
    count_field: str = tag("nrclonefield", "That field.")
    flagged: bool = tag("addcloneflag", "Add whether the row is a copy.")
    flag_field: str = tag("cloneflagfield", "The field for that.", variables=True)
    numbered: bool = tag("addclonenum", "Add the number of the copy, 0 for the original.")
    number_field: str = tag("clonenumfield", "The field for that.", variables=True)


class CloneRow(Operator[Settings]):
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Iterator[Batch]:
        settings = self.settings
        if (settings.flagged and not settings.flag_field) or (settings.numbered and not settings.number_field):
            raise KettleError("The field for the clone's flag or number has no name")
        sizes = self._copies(batch).clip(0) + 1
        ends = sizes.cum_sum()
        begins = ends - sizes
        total = ends[-1] if len(batch) else 0
        for start in range(0, max(total, 1), self.batch_rows):
            places = pl.int_range(start, min(start + self.batch_rows, total), eager=True)
            rows = ends.search_sorted(places, "right")
            numbers = places - begins.gather(rows)
            added = []
            if settings.flagged:
                added.append(Column(Field(settings.flag_field, Type.BOOLEAN), numbers > 0))
            if settings.numbered:
                added.append(Column(Field(settings.number_field, Type.INTEGER, 10, 0), numbers))
            yield self.used_later.of(batch.take(rows).add(*added))

    def _copies(self, batch: Batch) -> pl.Series:
        settings = self.settings
        if not settings.count_in_field:
            count = int(settings.count) if settings.count.isdecimal() else 0
            return pl.repeat(count, len(batch), dtype=pl.Int64, eager=True)
        counts = batch[settings.count_field].to(Type.INTEGER)
        fail_where(counts.is_null(), "The number of clones is null", settings.count_field)
        return counts
