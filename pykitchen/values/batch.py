"""Rows in bulk: a Polars frame with Kettle's fields beside it."""

from collections.abc import Container, Iterable, Iterator, Sequence
from dataclasses import dataclass

import polars as pl

from pykitchen.values import sizes
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Fields

_MANY = 1000
_RECHUNKED_FOR_A_ROW = 32
"""Putting this many rows into one chunk costs about as much as taking one out of several."""


@dataclass(frozen=True, slots=True)
class Batch:
    """Column i of the frame is named `c{i}`, since users' names ignore case and may be anything."""

    fields: Fields
    frame: pl.DataFrame

    @classmethod
    def of(cls, columns: Iterable[Column], height: int | None = None) -> "Batch":
        """Repeated names get a suffix. Only a batch without columns needs its `height`."""
        columns = list(columns)
        frame = framed([column.stored for column in columns]) if columns else pl.DataFrame(height=height or 0)
        return cls(Fields.of(column.field for column in columns), frame)

    @classmethod
    def nulls(cls, fields: Iterable[Field], height: int = 0) -> "Batch":
        return cls.of((Column(field, pl.Series(dtype=field.dtype).clear(height)) for field in fields), height)

    @classmethod
    def concat(cls, batches: Sequence["Batch"]) -> "Batch":
        """At least one batch, all of one layout."""
        first = batches[0]
        return first if len(batches) == 1 else Batch(first.fields, pl.concat([batch.frame for batch in batches]))

    def __len__(self) -> int:
        return self.frame.height

    def __getitem__(self, field: str | int) -> Column:
        """The column with this name or position."""
        position = self.fields.position(field) if isinstance(field, str) else field
        return Column(self.fields[position], self.frame.to_series(position))

    @property
    def columns(self) -> list[Column]:
        return [Column(*pair) for pair in zip(self.fields, self.frame.get_columns(), strict=True)]

    @property
    def bytes(self) -> int:
        """Roughly the memory held."""
        return int(self.frame.estimated_size()) + 16 * len(self) * self.frame.dtypes.count(pl.String())

    def unshared(self) -> "Batch":
        """The same rows, not copied, in a frame that no other thread has.

        Polars locks a frame while it writes or hashes it and then waits for the GIL, which a reader of that frame
        holds while it waits for the lock.
        """
        return Batch(self.fields, self.frame.clone())

    def __reduce__(self) -> tuple[type["Batch"], tuple[Fields, pl.DataFrame]]:
        return Batch, (self.fields, self.unshared().frame)

    def add(self, *columns: Column) -> "Batch":
        if not self.fields:
            return Batch.of(columns, len(self))
        added = [column.stored.alias(f"c{n}") for n, column in enumerate(columns, len(self.fields))]
        return Batch(Fields.of([*self.fields, *(column.field for column in columns)]), self.frame.hstack(added))

    def replace(self, field: str | int, column: Column) -> "Batch":
        columns = self.columns
        columns[self.fields.position(field) if isinstance(field, str) else field] = column
        return Batch.of(columns)

    def select(self, fields: Iterable[str | int]) -> "Batch":
        return Batch.of((self[field] for field in fields), len(self))

    def dropping(self, positions: Container[int]) -> "Batch":
        return self.select(position for position in range(len(self.fields)) if position not in positions)

    def settled(self) -> "Batch":
        """This batch with its lazy fields converted."""
        lazy = any(field.lazy for field in self.fields)
        return Batch.of(column.settled() for column in self.columns) if lazy else self

    def cloned(self) -> "Batch":
        """The rows as Kettle's copies of them are: a date from a database has become a plain one."""
        if not any(field.sql_type for field in self.fields):
            return self
        return Batch(Fields(field.but(sql_type=None) for field in self.fields), self.frame)

    def filter(self, keep: pl.Series) -> "Batch":
        if keep.all(ignore_nulls=False):
            return self
        return Batch(self.fields, self.frame.filter(keep) if keep.any() else self.frame.clear())

    def take(self, rows: pl.Series | Sequence[int]) -> "Batch":
        """The rows at these positions. A null position gives a row of nulls.

        A row that is taken many times shares its texts. Polars only does that within one chunk, and else copies them.
        """
        if isinstance(rows, range) and rows.step == 1:
            return self.slice(rows.start, len(rows))
        positions = rows if isinstance(rows, pl.Series) else pl.Series(rows, dtype=pl.UInt32)
        if not self.fields:
            return Batch(self.fields, pl.DataFrame(height=len(rows)))
        if not len(self):
            return Batch(self.fields, self.frame.clear(len(positions)))
        if len(positions) > _MANY and _are_consecutive(positions, len(self)):
            return self.slice(positions[0], len(positions))
        frame = self.frame
        if len(positions) * _RECHUNKED_FOR_A_ROW >= len(self) and max(frame.n_chunks("all")) > 1:
            frame = frame.rechunk()
        return Batch(self.fields, frame[positions])

    def slice(self, start: int, length: int | None = None) -> "Batch":
        return Batch(self.fields, self.frame.slice(start, length))

    def pieces(self, size: int) -> Iterator["Batch"]:
        for start in range(0, len(self), size):
            yield self.slice(start, size)

    def bounded(self) -> Iterable["Batch"]:
        """The rows in pieces of a size that any step can afford to copy. A text counts in each row that shares it."""
        most = sizes.BATCH_BYTES + sizes.FIELD_BYTES * len(self.fields)
        if len(self) < 2 or self.bytes <= most:
            return (self,)
        return map(self.take, sizes.spans(self._row_bytes(), most))

    def _row_bytes(self) -> pl.Series:
        row_bytes = pl.repeat(16 * len(self.fields), len(self), dtype=pl.Int64, eager=True)
        for values in self.frame.get_columns():
            if values.dtype in (pl.String, pl.Binary):
                row_bytes += sizes.lengths(values)
        return row_bytes

    def text_rows(self) -> list[tuple[str | None, ...]]:
        """Each row's values under their masks."""
        columns = [column.texts().to_list() for column in self.columns]
        return list(zip(*columns, strict=True)) if columns else [()] * len(self)


def framed(series: Sequence[pl.Series]) -> pl.DataFrame:
    """At least one, named `c0`, `c1` and so on."""
    first, *others = (each.alias(f"c{position}") for position, each in enumerate(series))
    return first.to_frame().hstack(others)  # the constructor takes four times as long


def shown_row(texts: Iterable[str | None]) -> str:
    """One of `text_rows`, as Kettle's messages give a row."""
    return ", ".join("[null]" if text is None else f"[{text}]" for text in texts)


def _are_consecutive(positions: pl.Series, height: int) -> bool:
    if positions.has_nulls():
        return False
    first = positions[0]
    last = positions[-1]
    if first < 0 or last >= height or last - first + 1 != len(positions):
        return False
    return bool((positions == pl.int_range(first, last + 1, dtype=pl.UInt32, eager=True)).all())


NO_ROWS = Batch.of([])
ONE_ROW = Batch.of([], 1)
