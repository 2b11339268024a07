"""The base of steps whose work is serial by nature: a request, a command or a file operation for each row."""

import time
from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from pykitchen.api import Batch, Column, Failure, Field, KettleError, Operator, Output, Rejected, S
from pykitchen.core.errors import describe

HOLD_SECONDS = 0.1
"""Finished rows go on after this long, which also bounds the memory that their results take."""

Row = Mapping[str, str | None]


class EachRow(Operator[S]):
    reads: Sequence[str] = ()
    """The fields whose texts `handle` is given. Blank names are passed over."""
    adds: Sequence[Field] = ()
    """The fields of the values that it gives. Those with blank names are dropped."""

    def handle(self, row: Row) -> Sequence[Any]:
        """Do one row's work. A `KettleError` or `OSError` rejects the row."""
        raise NotImplementedError

    def process(self, batch: Batch) -> Iterator[Output]:
        texts = {name: batch[name].texts().to_list() for name in self.reads if name}
        done, results, since = 0, list[Sequence[Any]](), time.monotonic()
        for position in range(len(batch)):
            self.stop.check()
            try:
                results.append(self.handle({name: values[position] for name, values in texts.items()}))
                failure = None
            except (KettleError, OSError) as error:
                failure = Failure(position, describe(error))
            if failure or time.monotonic() - since > HOLD_SECONDS:
                yield self._with(batch.slice(done, len(results)), results)
                done, results, since = position + 1, [], time.monotonic()
            if failure:
                yield Rejected(batch, [failure])
        yield self._with(batch.slice(done, len(results)), results)

    def _with(self, rows: Batch, results: Sequence[Sequence[Any]]) -> Batch:
        named = [(n, field) for n, field in enumerate(self.adds) if field.name]
        return rows.add(*(Column.of(field, (values[n] for values in results)) for n, field in named))


def filled(row: Row, field: str) -> str:
    """The text of a field that may not be empty."""
    if value := row.get(field):
        return value
    raise KettleError(f"The field [{field}] is empty" if field else "The step lacks the name of a field that it needs")
