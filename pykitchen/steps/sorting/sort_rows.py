"""Sort rows: a stable sort of any size."""

from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, Fields, Operator, Tags, tag
from pykitchen.engine.sorting import Sorter, key_frame


class Key(Tags):
    name: str = tag("name", "The field.", inject="NAME")
    ascending: bool = tag("ascending", "Its direction.", inject="SORT_ASCENDING")
    case_sensitive: bool = tag("case_sensitive", "Case counts.", default=True, inject="IGNORE_CASE")
    collate: bool = tag("collator_enabled", "Order text as a dictionary does.", inject="COLLATOR_ENABLED")
    strength: int = tag("collator_strength", "0 letters, 1 accents, 2 case, 3 all.", inject="COLLATOR_STRENGTH")
    presorted: bool = tag("presorted", "Sort only within each run of equal values.", inject="PRESORTED")


class Settings(Tags):
    keys: tuple[Key, ...] = tag("fields/field", "The fields to sort by.")
    unique: bool = tag("unique_rows", "Keep only the first row of each key.", inject="ONLY_PASS_UNIQUE_ROWS")
    no_effect = ("directory", "prefix", "sort_size", "free_memory", "compress", "compress_variable")


class SortRows(Operator[Settings]):
    sorter: Sorter | None = None

    def bind(self, fields: Fields) -> None:
        self.keys = [fields.position(key.name) for key in self.settings.keys]
        marked = list(fields)
        for position, key in zip(self.keys, self.settings.keys, strict=True):
            marked[position] = fields[position].but(
                descending=not key.ascending,
                ignore_case=not key.case_sensitive,
                collation=key.strength if key.collate else None,
            )
        self.fields = Fields(marked)
        self.sorter = Sorter(self.keys, self.resources)

    def process(self, batch: Batch) -> tuple[()]:
        assert self.sorter
        self.sorter.add(Batch(self.fields, batch.frame))
        return ()

    def finish(self) -> Iterator[Batch]:
        last: pl.DataFrame | None = None
        for batch in self.sorter or ():
            if self.settings.unique and len(batch):
                keys = key_frame(batch, self.keys)
                seen = keys if last is None else pl.concat([last, keys])
                last = keys.tail(1)
                batch = batch.filter(seen.select(pl.struct(pl.all()).is_first_distinct()).to_series().tail(len(batch)))
            yield batch
