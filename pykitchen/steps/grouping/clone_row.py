"""Clone row: gives each row, followed by copies of it."""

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
        s = self.settings
        if (s.flagged and not s.flag_field) or (s.numbered and not s.number_field):
            raise KettleError("The field for the clone's flag or number has no name")
        sizes = self._copies(batch).clip(0) + 1
        ends = sizes.cum_sum()
        begins, total = ends - sizes, ends[-1] if len(batch) else 0
        for start in range(0, max(total, 1), self.batch_rows):
            places = pl.int_range(start, min(start + self.batch_rows, total), eager=True)
            rows = ends.search_sorted(places, "right")
            numbers = places - begins.gather(rows)
            flag = [Column(Field(s.flag_field, Type.BOOLEAN), numbers > 0)] if s.flagged else []
            number = [Column(Field(s.number_field, Type.INTEGER, 10, 0), numbers)] if s.numbered else []
            yield batch.take(rows).add(*flag, *number)

    def _copies(self, batch: Batch) -> pl.Series:
        s = self.settings
        if not s.count_in_field:
            return pl.repeat(int(s.count) if s.count.isdecimal() else 0, len(batch), dtype=pl.Int64, eager=True)
        counts = batch[s.count_field].to(Type.INTEGER)
        fail_where(counts.is_null(), "The number of clones is null", s.count_field)
        return counts
