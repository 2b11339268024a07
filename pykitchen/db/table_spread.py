"""The rows of one batch, for several tables."""

import itertools
from collections.abc import Callable, Collection
from typing import NamedTuple

import polars as pl

from pykitchen.core.errors import Failure
from pykitchen.db.errors import DatabaseError
from pykitchen.db.table import NoSuchColumn
from pykitchen.db.writes import Traces, Writes


class Share(NamedTuple):
    """The rows for one table, made ready."""

    writes: Writes
    keys: list[int | None]
    """Filled in as the rows are sent, if keys are asked for."""
    counters: Collection[str] = ()
    """Those that number the table's rows."""


class Spread:
    def __init__(self, tables: pl.Series, prepare: Callable[[str, pl.Series], Share]) -> None:
        """`tables` names one for each row. `prepare` is given each name with the positions of its rows."""
        groups = tables.to_frame("table").with_row_index().group_by("table", maintain_order=True).agg("index")
        self._tables = tables
        self._places: dict[str, pl.Series] = dict(zip(groups["table"], groups["index"], strict=True))
        self._shares = {name: _prepared(prepare, name, places) for name, places in self._places.items()}

    def writes(self) -> Writes:
        """Rows go table by table only if nothing could tell that from the order of the stream."""
        shares = self._shares.values()
        counters = [counter for share in shares for counter in set(share.counters)]
        regroups = all(share.writes.together for share in shares) and len(set(counters)) == len(counters)
        traces = max(share.writes.traces for share in shares)
        return Writes(self._in_turn, self._together if regroups else None, traces)

    def keys(self) -> list[int | None]:
        keys: list[int | None] = [None] * len(self._tables)
        for name, share in self._shares.items():
            for place, key in zip(self._places[name], share.keys, strict=False):
                keys[place] = key
        return keys

    def _together(self, rows: range) -> None:
        try:
            for name in self._tables[rows.start : rows.stop].unique(maintain_order=True):
                if together := self._shares[name].writes.together:
                    together(self._own(name, rows))
        except DatabaseError as error:
            error.suspect = None  # it counts the rows of one table
            raise

    def _in_turn(self, rows: range, going_on: bool) -> Failure | None:
        start = rows.start
        for name, run in itertools.groupby(self._tables[rows.start : rows.stop]):
            stop = start + len(list(run))
            if failure := self._shares[name].writes.in_turn(self._own(name, range(start, stop)), going_on):
                return failure._replace(row=self._places[name][failure.row])
            start = stop
        return None

    def _own(self, name: str, rows: range) -> range:
        """Those of the rows that are for this table, as it counts them."""
        places = self._places[name]
        return range(places.search_sorted(rows.start), places.search_sorted(rows.stop))


def _prepared(prepare: Callable[[str, pl.Series], Share], name: str, places: pl.Series) -> Share:
    """A table that is missing, or lacks a column, refuses each of its rows when that is reached."""
    try:
        return prepare(name, places)
    except (DatabaseError, NoSuchColumn) as error:
        reason = str(error)
        return Share(Writes(lambda rows, _: Failure(rows.start, reason), None, Traces.NONE), [])
