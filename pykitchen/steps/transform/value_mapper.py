"""Value mapper: looks a value up in a table typed into the step.

>>> table = {"field": {"source_value": "FR", "target_value": "France"}}
>>> show(grid("country", ["FR", "XX"]), step("ValueMapper", field_to_use="country", fields=table))
country
France
XX
"""

import polars as pl

from pykitchen.api import ROW_BY_ROW, Batch, Column, Field, KettleError, Operator, Tags, Uses, always, tag
from pykitchen.values import text


class Pair(Tags):
    source: str = tag("source_value", "A value, without its mask; empty stands for null.", inject="SOURCE")
    target: str = tag("target_value", "What it becomes; empty gives null.", inject="TARGET")


class Settings(Tags):
    source: str = tag("field_to_use", "The field to look up.", inject="FIELDNAME")
    target: str = tag("target_field", "A new field; none maps in place.", inject="TARGET_FIELDNAME")
    default: str = tag("non_match_default", "For values that are not listed.", inject="NON_MATCH_DEFAULT")
    pairs: tuple[Pair, ...] = tag("fields/field", "The table. Of equal values the last counts.")


class ValueMapper(Operator[Settings]):
    effects = always(ROW_BY_ROW)
    sources: pl.Series
    targets: pl.Series
    length: int
    """That of a new field."""

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses([settings.source])

    def start(self) -> None:
        settings = self.settings
        table: dict[str, str | None] = {pair.source: pair.target for pair in settings.pairs}
        table[""] = table.get("") or None
        self.sources = pl.Series(list(table))
        self.targets = pl.Series(list(table.values()), dtype=pl.String)
        results = [settings.default, *(pair.target for pair in settings.pairs)]
        self.length = max(len(text.units(result)) for result in results) or -1

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        if [pair.source for pair in settings.pairs].count("") > 1:
            raise KettleError("Several lines have no source value. Only one may stand for null.")
        column = batch[settings.source].settled()
        keys = column.unmasked_texts().fill_null("")
        found = keys.replace_strict(
            self.sources, self.targets, default=settings.default or None, return_dtype=pl.String
        )
        if settings.target:
            return batch.add(Column(Field(settings.target, length=self.length), text.empty_as_null(found)))
        mapped = Column(Field(settings.source), text.empty_as_null(found)).to(column.field.type)
        return batch.replace(settings.source, Column(column.field, mapped.zip_with(found.is_not_null(), column.stored)))
