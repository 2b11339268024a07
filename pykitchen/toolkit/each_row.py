"""The base of steps whose work is serial by nature: a request, a command or a file operation for each row."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pykitchen.api import Batch, Column, Failure, Field, KettleError, Operator, Output, Rejected, S, Type
from pykitchen.core.errors import describe

HOLD_SECONDS = 0.1
"""Finished rows usually go on after this long, which also bounds the memory that their results take."""


class Row(dict[str, str | None]):
    """The texts of the fields that a step reads."""

    __slots__ = ("_batch", "_position")

    def __init__(self, batch: Batch, position: int, texts: Mapping[str, Sequence[str | None]]) -> None:
        self._batch = batch
        self._position = position
        for name, values in texts.items():
            self[name] = values[position]

    def text(self, field: str) -> str:
        """Empty for a null, and for a blank name."""
        return self.get(field) or ""

    def cell(self, field: str) -> Column:
        """The value of any field, in its own type."""
        return self._batch.slice(self._position, 1)[field]

    def content(self, field: str, charset: str) -> bytes:
        """The bytes of a Binary field, or the text of any other in this charset. Empty for a null."""
        cell = self.cell(field)
        if cell.field.type == Type.BINARY:
            return cell.values.item() or b""
        return (cell.texts().item() or "").encode(charset)


class EachRow(Operator[S]):
    reads: Sequence[str] = ()
    """The fields whose texts `handle` is given. Blank names are passed over."""
    adds: Sequence[Field] = ()
    """The fields of the values that it gives. Those with blank names are dropped."""
    holds_rows = True
    """Otherwise each row goes on as soon as it is done, so that later steps learn of it whatever comes next."""
    _had_rows = False

    def before_rows(self) -> None:
        """Prepare, when the first row has come. An error here fails the step, whatever its error handling."""

    def handle(self, row: Row) -> Sequence[Any]:
        """Do one row's work. A `KettleError` or `OSError` rejects the row."""
        raise NotImplementedError

    def process(self, batch: Batch) -> Iterator[Output]:
        texts = {name: batch[name].texts().to_list() for name in self.reads if name}
        if len(batch) and not self._had_rows:
            self.before_rows()
            self._had_rows = True
        first_held = 0
        results: list[Sequence[Any]] = []
        held_since = time.monotonic()
        for position in range(len(batch)):
            self.stop.check()
            failure = None
            try:
                results.append(self.handle(Row(batch, position, texts)))
            except (KettleError, OSError) as error:
                failure = Failure(position, describe(error))
            if failure or not self.holds_rows or time.monotonic() - held_since > HOLD_SECONDS:
                yield self._with(batch.slice(first_held, len(results)), results)
                first_held = position + 1
                results = []
                held_since = time.monotonic()
            if failure:
                yield Rejected(batch, [failure])
        yield self._with(batch.slice(first_held, len(results)), results)

    def _with(self, rows: Batch, results: Sequence[Sequence[Any]]) -> Batch:
        columns = []
        for position, field in enumerate(self.adds):
            if field.name:
                columns.append(Column.of(field, [values[position] for values in results]))
        return rows.add(*columns)


def filled(row: Row, field: str) -> str:
    """The text of a field that may not be empty."""
    if value := row.get(field):
        return value
    raise KettleError(f"The field [{field}] is empty" if field else "The step lacks the name of a field that it needs")
