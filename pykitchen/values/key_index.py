"""An index of the keys of any number of rows, to look other rows up in."""

import itertools

import polars as pl

from pykitchen.values.exact import row_numbers


class _Table:
    """Distinct keys in the order of their hashes. Unlike a join, a look-up costs nothing for each key held."""

    def __init__(self, keys: pl.DataFrame, first: int) -> None:
        self.keys = keys.rechunk()
        self.first = first
        for seed in itertools.count():  # until no two keys share a hash
            self._seed = seed
            hashes = self.keys.hash_rows(seed)
            self._rows = hashes.arg_sort()
            self._hashes = hashes.gather(self._rows).set_sorted()
            if self._hashes.n_unique() == len(keys):
                break

    def find(self, keys: pl.DataFrame) -> pl.Series:
        nearest = self._hashes.search_sorted(keys.hash_rows(self._seed)).clip(0, len(self.keys) - 1)
        rows = self._rows.gather(nearest)
        equal = (pl.lit(found).eq_missing(pl.col(found.name)) for found in self.keys[rows])
        return keys.select(pl.when(*equal).then(rows + self.first)).to_series()


class KeyIndex:
    """Numbers distinct keys from 0, in the order in which they are added."""

    def __init__(self) -> None:
        self.count = 0
        self._tables: list[_Table] = []

    def extend(self, keys: pl.DataFrame) -> None:
        """Add keys that are distinct and new."""
        if len(keys):
            self.count += len(keys)
            while self._tables and len(self._tables[-1].keys) < 2 * len(keys):
                keys = self._tables.pop().keys.vstack(keys)
            self._tables.append(_Table(keys, self.count - len(keys)))

    def find(self, keys: pl.DataFrame) -> pl.Series:
        """The number of each row's key, or null."""
        if not self._tables:
            return pl.Series(dtype=pl.UInt32).clear(len(keys))
        found = [table.find(keys) for table in self._tables]
        return found[0] if len(found) == 1 else pl.select(pl.coalesce(found)).to_series()

    def add(self, keys: pl.DataFrame) -> tuple[pl.Series, pl.Series]:
        """Gives the number of each row's key, and whether the row is the first to have it."""
        numbers = self.find(keys)
        if not numbers.has_nulls():
            return numbers, numbers.is_null()
        firsts = keys.with_row_index().select(pl.col("index").first().over(keys.columns)).to_series()
        is_new = numbers.is_null() & (firsts == row_numbers(len(keys)))
        numbers = numbers.fill_null(pl.lit((is_new.cum_sum() + self.count - 1).gather(firsts)))
        self.extend(keys.filter(is_new))
        return numbers, is_new
