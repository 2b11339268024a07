"""Unique rows: keeps the first of adjacent rows with equal keys. Its HashSet variant needs no order.

>>> show(grid("letter", "aaba"), step("Unique", count_rows=True, count_field="times"))
letter | times
a | 2
b | 1
a | 1
>>> show(grid("letter", "aaba"), step("UniqueRowsByHashSet"))
letter
a
b
"""

from collections.abc import Iterator
from typing import TypeVar

import polars as pl

from pykitchen.api import (
    NOTHING,
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    Fields,
    Keeps,
    Operator,
    Output,
    Rejected,
    Tags,
    Type,
    Uses,
    always,
    tag,
)
from pykitchen.rows.matching import Runs, keys_of, stored_keys_of
from pykitchen.values.key_index import KeyIndex


class Key(Tags):
    name: str = tag("name", "The field.")
    ignore_case: bool = tag("case_insensitive", "Case does not count; not in the HashSet variant.", default=True)


class SharedSettings(Tags):
    keys: tuple[Key, ...] = tag("fields/field", "The fields to compare; none compares all.")
    redirect: bool = tag("reject_duplicate_row", "Send duplicates down the error hop.")
    description: str = tag("error_description", "Their error message.", variables=True)


class Settings(SharedSettings):
    counted: bool = tag("count_rows", "Add the number of rows that had the key.")
    count_field: str = tag("count_field", "The field for that.", code="count_fields")


class HashSetSettings(SharedSettings):
    stored: bool = tag("store_values", "An empty text differs from null.")


S = TypeVar("S", bound=SharedSettings)


class _Deduplicator(Operator[S]):
    def can_reject(self) -> bool:
        return self.settings.redirect

    def key_columns(self, batch: Batch) -> list[Column]:
        return [batch[key.name] for key in self.settings.keys] or batch.columns

    def redirected(self, batch: Batch, is_first: pl.Series) -> Iterator[Rejected]:
        if self.copy.has_error_hop and not is_first.all():
            names = ",".join(key.name for key in self.settings.keys) or None
            yield Rejected(batch, [Failure(row, self.settings.description, names) for row in (~is_first).arg_true()])


class UniqueRows(_Deduplicator[Settings]):
    error_code = "UNR001"
    effects = always(Effects(keeps=Keeps.BATCH))
    fields: Fields
    """The incoming ones, with the keys' case rules."""

    @staticmethod
    def uses(settings: Settings) -> Uses | None:
        return Uses([key.name for key in settings.keys]) if settings.keys else None

    def start(self) -> None:
        self.runs = Runs()
        self.held: Batch | None = None
        """With a counter, the first row of the open run."""
        self.held_count = 0

    def bind(self, fields: Fields) -> None:
        marked = list(fields)
        for key in self.settings.keys:
            position = fields.position(key.name)
            marked[position] = fields[position].but(ignore_case=key.ignore_case)
        self.fields = Fields(marked)

    def process(self, batch: Batch) -> Iterator[Output]:
        rows = Batch(self.fields, batch.frame).cloned()
        starts = self.runs.starts(keys_of(self.key_columns(rows), len(rows)))
        firsts = rows.filter(starts)
        yield self._of_ended_runs(firsts, starts) if self.settings.counted else firsts
        yield from self.redirected(batch, starts)

    def finish(self) -> Iterator[Batch]:
        if self.held:
            yield self._counted(self.held, pl.Series([self.held_count]))

    def _of_ended_runs(self, firsts: Batch, starts: pl.Series) -> Batch:
        """Their first rows with their counts. That of the last run is held, since the run may go on."""
        places = starts.arg_true().cast(pl.Int64)
        if self.held:
            firsts = Batch.concat([self.held, firsts])
            places = pl.concat([pl.Series([-self.held_count]), places])
        if len(firsts):
            self.held = firsts.slice(len(firsts) - 1)
            self.held_count = len(starts) - places[-1]
        ended = firsts.slice(0, max(len(firsts) - 1, 0))
        return self._counted(ended, places.diff().slice(1))

    def _counted(self, rows: Batch, counts: pl.Series) -> Batch:
        return rows.add(Column(Field(self.settings.count_field, Type.INTEGER, 10, 0), counts))


class UniqueRowsByHashSet(_Deduplicator[HashSetSettings]):
    error_code = "UNRH001"
    effects = always(NOTHING)

    def start(self) -> None:
        self.index = KeyIndex()

    def process(self, batch: Batch) -> Iterator[Output]:
        exact = map(_as_stored, self.key_columns(batch))
        keys = stored_keys_of if self.settings.stored else keys_of
        _, is_new = self.index.add(keys(exact, len(batch)))
        yield batch.filter(is_new)
        yield from self.redirected(batch, is_new)

    def finish(self) -> tuple[()]:
        self.counts.rejected += self.counts.read - self.index.count  # as in Kettle, redirected ones count twice
        return ()


def _as_stored(column: Column) -> Column:
    """Case always counts, and a lazy field is compared by its text."""
    return Column(Field(column.field.name, Type.STRING if column.field.lazy else column.field.type), column.stored)
