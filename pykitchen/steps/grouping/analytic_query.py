"""Analytic query: adds values from the rows before and after each row, within its run of equal keys.

>>> before = {"aggregate": "before", "subject": "price", "type": "LAG", "valuefield": 1}
>>> show(grid("price:Integer", [10, 12]), step("AnalyticQuery", fields={"field": before}))
price | before
10 | null
12 | 10
"""

from collections.abc import Iterator
from enum import Enum

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Operator, Tags, always, tag
from pykitchen.rows.matching import keys_of, run_starts
from pykitchen.values.exact import without


class Direction(Enum):
    LEAD = "LEAD"
    LAG = "LAG"


class Neighbour(Tags):
    name: str = tag("aggregate", "The field to add.", inject="OUTPUT.AGGREGATE_FIELD", code="aggregate_name")
    subject: str = tag("subject", "The field to read.", inject="OUTPUT.SUBJECT_FIELD", code="aggregate_subject")
    direction: Direction = tag(
        "type", "A later or an earlier row.", inject="OUTPUT.AGGREGATE_TYPE", code="aggregate_type"
    )
    distance: int = tag("valuefield", "How many rows away.", inject="OUTPUT.VALUE_FIELD", code="aggregate_value_field")

    @property
    def rows_back(self) -> int:
        return self.distance if self.direction == Direction.LAG else -self.distance


class Settings(Tags):
    keys: tuple[str, ...] = tag("group/field/name", "The fields that the rows of a run share.", inject="GROUP_FIELDS")
    neighbours: tuple[Neighbour, ...] = tag("fields/field", "The fields to add.")


class AnalyticQuery(Operator[Settings]):
    effects = always(NOTHING)

    def start(self) -> None:
        shifts = [0, *(each.rows_back for each in self.settings.neighbours)]
        self.behind = max(shifts)
        self.ahead = -min(shifts)
        self.window: list[Batch] = []
        """At most one batch: the last rows that were given, and those that wait for later ones."""
        self.given = 0
        """How many rows of the window are only there to be looked back at."""

    def process(self, batch: Batch) -> Batch:
        batch.select(self.settings.keys).settled()  # a bad lazy value fails here, where its row is still known
        return self._give(Batch.concat([*self.window, batch]), self.ahead)

    def finish(self) -> Iterator[Batch]:
        if self.window:
            yield self._give(self.window[0], 0)

    def _give(self, rows: Batch, held_back: int) -> Batch:
        runs = run_starts(keys_of((rows[key] for key in self.settings.keys), len(rows))).cum_sum()
        completed = rows.add(*(_shifted(rows[each.subject], each, runs) for each in self.settings.neighbours))
        start = self.given
        end = max(len(rows) - held_back, self.given)
        self.given = min(end, self.behind)
        self.window = [rows.slice(end - self.given)]
        return completed.slice(start, end - start)


def _shifted(column: Column, wanted: Neighbour, runs: pl.Series) -> Column:
    values = without(column.stored.shift(wanted.rows_back), runs.shift(wanted.rows_back) != runs)
    return Column(column.field.but(name=wanted.name), values)
