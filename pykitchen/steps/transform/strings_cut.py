"""Strings cut: a part of a text, by position.

>>> cut = {"in_stream_name": "day", "out_stream_name": "year", "cut_from": 0, "cut_to": 4}
>>> show(grid("day", ["2024-02-29"]), step("StringCut", fields={"field": cut}))
day | year
2024-02-29 | 2024
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Field, Operator, Tags, Uses, always, tag
from pykitchen.toolkit.fields.edited_text import EditedText, texts_of
from pykitchen.values import text
from pykitchen.values.exact import without


class Cut(EditedText):
    start: int = tag("cut_from", "The characters to skip; negative, at the end.", variables=True, inject="CUT_FROM")
    end: int = tag("cut_to", "Where to stop; negative counts from the end.", variables=True, inject="CUT_TO")

    def edited(self, texts: pl.Series) -> pl.Series:
        start = self.start
        end = self.end
        if start < 0 <= end or end < 0 < start or start == end == 0:
            return texts
        if abs(end) < abs(start):
            return without(texts, texts != "")
        if start:
            texts = without(texts, text.lengths(texts).is_between(1, abs(start) - 1))
        return text.cut(texts, start, end) if end > 0 else text.cut(texts, end, start or None)


class Settings(Tags):
    cuts: tuple[Cut, ...] = tag("fields/field", "The cuts. Each starts from the incoming value.")


class StringsCut(Operator[Settings]):
    error_code = "StringCut001"
    effects = always(ROW_BY_ROW)

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([cut.source for cut in settings.cuts])

    def process(self, batch: Batch) -> Batch:
        result = batch
        for cut in self.settings.cuts:
            result = cut.stored(result, cut.edited(texts_of(batch, cut.source)), Field("", length=100))
        return result
