"""What Database lookup remembers."""

from collections import OrderedDict

import polars as pl

from pykitchen.api import Batch, Failure
from pykitchen.db.keyed.identity import exact_key, frame_of
from pykitchen.db.keyed.lookup import Lookup, Matches


class LookupCache:
    """Beyond its `size`, if that is not 0, the oldest key is forgotten."""

    def __init__(self, lookup: Lookup, size: int, keeps_misses: bool) -> None:
        """Kettle only `keeps_misses` if it passes their rows on. Otherwise they take no other key's place."""
        self._lookup = lookup
        self._size = size
        self._keeps_misses = keeps_misses
        self._keys: pl.DataFrame | None = None
        self._known = Matches(pl.Series(dtype=pl.UInt32), Batch.nulls(lookup.fields))
        self._errors = pl.Series(dtype=pl.String)

    def match(self, batch: Batch, going_on: bool) -> tuple[Matches, list[Failure], pl.Series]:
        """Also gives the rows that are refused, and those for which Kettle would have asked the database."""
        asked = self._keys_of(batch)
        keys = asked.clear() if self._keys is None else self._keys
        before = len(keys)
        places = _places(asked, keys)
        if places.has_nulls():
            unknown = asked.with_row_index().filter(places.is_null())
            new = unknown.unique(asked.columns, keep="first", maintain_order=True)
            self._learn(batch.take(new["index"]), going_on)
            keys = pl.concat([keys, new.drop("index")])
            places = _places(asked, keys)
        matches = self._known.take(places)
        errors = self._errors.gather(places)
        failures = [Failure(row, errors[row]) for row in errors.is_not_null().arg_true()]
        self._keys = keys
        if 0 < self._size < len(keys):
            return matches, failures, self._forget(keys, before, places)
        return matches, failures, (places >= before) & places.is_first_distinct()

    def _keys_of(self, batch: Batch) -> pl.DataFrame:
        keys = [exact_key(batch[position]) for position in self._lookup.where.positions]
        return frame_of(keys) if keys else pl.zeros(len(batch), eager=True).to_frame()

    def _learn(self, rows: Batch, going_on: bool) -> None:
        found, failures = self._lookup.all(rows, going_on)
        errors = pl.repeat(None, len(rows), dtype=pl.String, eager=True)
        messages = pl.Series([failure.message for failure in failures], dtype=pl.String)
        errors.scatter([failure.row for failure in failures], messages)
        self._known = Matches(pl.concat([self._known.hits, found.hits]), Batch.concat([self._known.rows, found.rows]))
        self._errors = pl.concat([self._errors, errors])

    def _forget(self, keys: pl.DataFrame, before: int, places: pl.Series) -> pl.Series:
        hits = self._known.hits
        is_kept = ((hits <= 1 if self._keeps_misses else hits == 1) & self._errors.is_null()).to_list()
        held = OrderedDict.fromkeys(place for place in range(before) if is_kept[place])
        missed = []
        for place in places.to_list():
            missed.append(place not in held)
            if is_kept[place]:
                held[place] = None
            if len(held) > self._size:
                held.popitem(last=False)
        left = pl.Series(list(held), dtype=pl.UInt32)
        self._keys = keys[left]
        self._known = self._known.take(left)
        self._errors = self._errors.gather(left)
        return pl.Series(missed, dtype=pl.Boolean)


def _places(asked: pl.DataFrame, keys: pl.DataFrame) -> pl.Series:
    return asked.join(keys.with_row_index(), asked.columns, "left", nulls_equal=True, maintain_order="left")["index"]
