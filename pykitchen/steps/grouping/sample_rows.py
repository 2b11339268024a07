"""Sample rows: keeps the rows with the listed numbers.

>>> show(grid("letter", "abcde"), step("SampleRows", linesrange="1,4..5"))
letter
a
d
e
"""

import re

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, KettleError, Operator, Tags, Type, always, tag


class Settings(Tags):
    ranges: str = tag("linesrange", "Numbers and ranges, such as `1,5..9`.", variables=True)
    number_field: str = tag("linenumfield", "A field to add for the row's number.", variables=True)


class SampleRows(Operator[Settings]):
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        tests = []
        for part in filter(None, map(str.strip, settings.ranges.split(","))):
            bounds = re.fullmatch(r"(\d{1,18})(?:\s*\.\.\s*(\d{1,18}))?", part)
            if not bounds:
                raise KettleError(f"[{part}] is neither a row number nor a range such as 5..9")
            tests.append(pl.col("number").is_between(int(bounds[1]), int(bounds[2] or bounds[1])))
        numbers = pl.int_range(self.counts.read - len(batch), self.counts.read, eager=True) + 1
        wanted = numbers.to_frame("number").with_columns(number=pl.any_horizontal(False, *tests)).to_series()
        if settings.number_field:
            batch = batch.add(Column(Field(settings.number_field, Type.INTEGER, 10, 0), numbers))
        return batch.filter(wanted)
