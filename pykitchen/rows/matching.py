"""Equal keys across batches: runs of adjacent rows."""

from collections.abc import Iterable

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type
from pykitchen.values.keys import equality_key


def keys_of(columns: Iterable[Column], height: int) -> pl.DataFrame:
    """The equality keys, named `k0`, `k1` and so on. Without columns, all rows have the same."""
    return named_keys(map(equality_key, columns), height)


def stored_keys_of(columns: Iterable[Column], height: int) -> pl.DataFrame:
    """As `keys_of`, where Kettle compares stored values: texts match to the letter, and an empty one is not null."""
    keys = (column.values if column.field.type == Type.STRING else equality_key(column) for column in columns)
    return named_keys(keys, height)


def named_keys(keys: Iterable[pl.Series], height: int) -> pl.DataFrame:
    named = [key.alias(f"k{number}") for number, key in enumerate(keys)]
    return pl.DataFrame(named or [pl.repeat(0, height, eager=True).alias("k0")])


def run_starts(keys: pl.DataFrame) -> pl.Series:
    """Whether each row's key differs from the one before. The first does."""
    differs = pl.any_horizontal(pl.all().ne_missing(pl.all().shift()))
    return keys.select(differs | (pl.int_range(pl.len()) == 0)).to_series()


class Runs:
    """Follows the runs of adjacent rows with equal keys from one batch to the next."""

    def __init__(self) -> None:
        self.count = 0
        """How many have begun."""
        self._last: pl.DataFrame | None = None

    def starts(self, keys: pl.DataFrame) -> pl.Series:
        """Whether each row begins a run."""
        starts = run_starts(keys) if self._last is None else run_starts(self._last.vstack(keys)).slice(1)
        if len(keys):
            self._last = keys.tail(1)
        self.count += int(starts.sum())
        return starts

    def numbers(self, starts: pl.Series) -> pl.Series:
        """The run of each row, counted from 0, for the `starts` that were given last."""
        return starts.cum_sum().cast(pl.Int64) + (self.count - int(starts.sum()) - 1)


class LastRows:
    """Picks the last row of each run. That of the run still open is held back."""

    def __init__(self) -> None:
        self.open: Batch | None = None

    def closed(self, batch: Batch, starts: pl.Series) -> Batch:
        """Those of the runs that end in or before this batch."""
        if not len(batch):
            return batch
        before = self.open
        self.open = batch.slice(len(batch) - 1)
        if before is None:
            return batch.take(starts.slice(1).arg_true())
        return Batch.concat([before, batch]).take(starts.arg_true())
