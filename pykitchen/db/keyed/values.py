"""The values of some rows, both as columns for set-based statements and as parameters for single ones."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

import polars as pl

from pykitchen.db.session import Row, Session
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column


class Values:
    """A column becomes parameters when the first single statement needs it, so that no later row pays for Polars."""

    def __init__(self, session: Session, batch: Batch) -> None:
        self.batch = Batch(batch.fields, batch.frame.rechunk())  # one chunk gathers far faster
        self.numbers: defaultdict[int, dict[int, int]] = defaultdict(dict)
        """By position and row: Integers that are only known as the rows are gone through."""
        self.borrowed: dict[int, tuple[int, set[int]]] = {}
        """By position: another position, and the rows that take their value from there."""
        self._session = session
        self._parameters: dict[int, list[Any]] = {}

    def __len__(self) -> int:
        return len(self.batch)

    def columns(self, positions: Sequence[int], rows: Sequence[int]) -> Batch:
        index = pl.Series(rows, dtype=pl.UInt32)
        return Batch.of((self._column(position, index) for position in positions), len(rows))

    def parameters(self, positions: Sequence[int], row: int) -> Row:
        return tuple([self._parameter(position, row) for position in positions])

    def _column(self, position: int, rows: pl.Series) -> Column:
        column = self.batch[position]
        if position in self.numbers:
            return Column.of(column.field, map(self.numbers[position].get, rows.to_list()))
        values = column.stored.gather(rows)
        if position in self.borrowed:
            other, borrowers = self.borrowed[position]
            values = self.batch[other].stored.gather(rows).zip_with(rows.is_in(list(borrowers)), values)
        return Column(column.field, values)

    def _parameter(self, position: int, row: int) -> Any:
        if position in self.numbers:
            return self._session.integer_parameter(self.numbers[position][row])
        if position in self.borrowed and row in self.borrowed[position][1]:
            position = self.borrowed[position][0]
        if position not in self._parameters:
            self._parameters[position] = [value for (value,) in self._session.parameters(self.batch.select([position]))]
        return self._parameters[position][row]
