"""Statements for many rows, which cross to Java together and are sent from there."""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple, Self

from pykitchen.core.errors import Failure
from pykitchen.db.bridge import cells, forms
from pykitchen.db.bridge.link import JavaLink
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Call, Row
from pykitchen.jvm import columns
from pykitchen.values.batch import Batch


class Run(NamedTuple):
    """What came of some consecutive rows."""

    rows: range
    answers: bytes
    """For `columns.unpacked`. Each begins with the number of its row."""
    failure: Failure | None
    """That of the last row, if it was refused."""


class Parameters:
    """Rows of values on the Java side."""

    def __init__(self, link: JavaLink, data: bytes, count: int, bindings: Sequence[str] | None) -> None:
        self.link = link
        self.rows = range(count)
        with link.java.calling():
            self.crossed = link.helper("Parameters")(data, count, bindings)

    @classmethod
    def of_rows(cls, link: JavaLink, rows: Sequence[Row]) -> Self:
        return cls(link, cells.packed(rows), len(rows), None)

    @classmethod
    def of_batch(cls, link: JavaLink, storable: Batch) -> Self:
        bindings = [forms.for_binding(field, link.kind) for field in storable.fields]
        return cls(link, columns.packed(storable), len(storable), bindings)

    def runs(self, rows: range, going_on: bool, take: Callable[[Any], Any]) -> Iterator[Run]:
        """`take` calls a method of `Turns`. Nothing behind a refused row is sent until the next run is asked for."""
        link = self.link
        while rows:
            with link.using():
                turns = link.helper("Turns")(link.driver, self.crossed, rows.start, rows.stop, link.guards(going_on))
                outcome = take(turns)
                failures = _failures(link, outcome)
                answers = bytes(outcome.answers())
                reached = int(outcome.reached())
            yield Run(range(rows.start, reached), answers, failures[0] if failures else None)
            rows = range(reached, rows.stop)


class Statements:
    """One for each row of some parameters."""

    def __init__(self, parameters: Parameters, texts: Sequence[str], chosen: Sequence[int] | None = None) -> None:
        """`chosen` has the number of each row's text, unless there is only one."""
        self.parameters = parameters
        self._link = parameters.link
        self._texts = self._link.java.jpype.JString[:](texts)
        self._chosen = None if chosen is None else self._link.java.jpype.JInt[:](chosen)
        self._sent = 0
        self._refused: list[Failure] = []
        """Of the rows before `_sent`, those that `as_batch` has yet to give."""

    @classmethod
    def of(cls, link: JavaLink, calls: Sequence[Call]) -> Self:
        numbers: dict[str, int] = {}
        chosen = [numbers.setdefault(sql, len(numbers)) for sql, _ in calls]
        return cls(Parameters.of_rows(link, [row for _, row in calls]), list(numbers), chosen)

    def runs(self, rows: range, going_on: bool) -> Iterator[Run]:
        """They answer with the number of rows that each has touched."""
        return self.parameters.runs(rows, going_on, lambda turns: turns.execute(self._texts, self._chosen))

    def in_turn(self, rows: range, going_on: bool) -> Failure | None:
        return next((run.failure for run in self.runs(rows, going_on) if run.failure), None)

    def together(self, rows: range) -> None:
        """In JDBC batches, if the driver has them."""
        if not self._link.has_batches:
            if failure := self.in_turn(rows, going_on=False):
                raise refusal(failure, rows)
            return
        failures, _ = self._batch(rows)
        if 0 < len(failures) < len(rows) and self._link.kind.tells_refused_rows:
            raise refusal(failures[0], rows)
        if failures:
            raise DatabaseError(failures[0].message)

    def as_batch(self, rows: range, going_on: bool) -> Failure | None:
        """Like `in_turn`, but by a batch in which the driver tells the refused rows, as for Kettle's error hops.

        A driver may write the rows behind a refused one. They are passed over when the caller comes to them.
        """
        if not going_on:
            return self.in_turn(rows, going_on)
        if self._link.guards(going_on):
            return self._tried_together(rows)
        if not self._refused and self._sent < rows.stop:
            self._refused, self._sent = self._batch(range(max(self._sent, rows.start), rows.stop))
        return self._refused.pop(0) if self._refused and self._refused[0].row < rows.stop else None

    def _tried_together(self, rows: range) -> Failure | None:
        try:
            with self._link.attempt():
                self.together(rows)
        except DatabaseError:
            return self.in_turn(rows, going_on=True)
        return None

    def _batch(self, rows: range) -> tuple[list[Failure], int]:
        """The refused rows, and the first that was not dealt with."""
        link = self._link
        with link.using():
            statements = self._texts, self._chosen, self.parameters.crossed
            outcome = link.helper("Batches").write(link.driver, *statements, rows.start, rows.stop)
            return _failures(link, outcome), int(outcome.reached())


def refusal(failure: Failure, rows: range) -> DatabaseError:
    """For rows that were sent together."""
    error = DatabaseError(failure.message)
    error.suspect = failure.row - rows.start
    return error


def _failures(link: JavaLink, outcome: Any) -> list[Failure]:
    refused = enumerate(outcome.refused())
    return [Failure(int(row), link.reported(str(outcome.reason(number)))) for number, row in refused]
