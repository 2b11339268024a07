"""What the steps that write by key have in common."""

import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from pykitchen.api import Batch, Failure, Operator, Output, Rejected
from pykitchen.db.keyed.merge import Action, Finding, Merge, Pass
from pykitchen.db.keyed.writes import WINDOW, Writer
from pykitchen.engine.component import S
from pykitchen.engine.error_hop import ErrorHandling


class KeyedWriter(Operator[S]):
    def open(self, connection: str, commit: int) -> None:
        """The copies of a step join one transaction and take turns, so none waits for a lock of another."""
        group = self.copy.part if self.copy.count > 1 else None
        opened = self.transformation.sessions.open(connection, self.variables, self.stop, group=group)
        self.session = self.resources.enter_context(opened)
        self.writer = Writer(self.session, commit)
        self.writer.dialect.crowded |= group is not None
        handling = self.transformation.definition.error_handling(self.copy.part)
        most = ErrorHandling.load(handling, self.variables).max_errors if handling and self.copy.has_error_hop else None
        self._most_failures = 0 if most is None else most if most > 0 else math.inf

    @property
    def tolerated(self) -> float:
        """How many more rows may be rejected before the step fails."""
        return self._most_failures - self.counts.rejected

    @contextmanager
    def turn(self) -> Iterator[None]:
        """Around look-ups and the writes that rest on them. Nothing may be yielded inside."""
        with self.session.lock:
            yield
            if not self.writer.open:
                self.writer.commit()

    def finish(self) -> Iterable[Output]:
        self.writer.commit()
        return ()


class Outcome(NamedTuple):
    """For the rows that were reached."""

    findings: list[int]
    actions: list[int]
    failures: list[Failure]

    def extend(self, later: "Outcome") -> None:
        self.failures.extend(failure._replace(row=len(self.actions) + failure.row) for failure in later.failures)
        self.findings.extend(later.findings)
        self.actions.extend(later.actions)


class MergingStep(KeyedWriter[S]):
    merge: Merge

    def process(self, batch: Batch) -> Iterator[Output]:
        settled = settle(batch, self.positions()) if len(batch) else batch
        outcome = Outcome([], [], [])
        for start in range(0, len(batch), WINDOW):
            with self.turn():
                outcome.extend(self.apply(settled.slice(start, WINDOW), self.tolerated - len(outcome.failures)))
            if len(outcome.failures) > self.tolerated:
                break
        self.counts.input += self.looked(outcome)
        self.counts.output += outcome.actions.count(Action.INSERT)
        self.counts.updated += outcome.actions.count(Action.UPDATE) + outcome.actions.count(Action.DELETE)
        yield self.passed(batch.slice(0, len(outcome.actions)), outcome)
        if outcome.failures:
            yield Rejected(batch, outcome.failures)

    def positions(self) -> Collection[int]:
        """Of the fields that are used."""
        return {position for _, position in (*self.merge.inserted, *self.merge.updated, *self.merge.where.operands)}

    def apply(self, rows: Batch, tolerated: float) -> Outcome:
        return outcome_of(Pass(self.merge, rows, pl.zeros(len(rows), pl.Int32, eager=True), tolerated))

    def looked(self, outcome: Outcome) -> int:
        return len(outcome.findings) - outcome.findings.count(Finding.NOT_LOOKED)

    def passed(self, rows: Batch, outcome: Outcome) -> Batch:
        return without(rows, outcome.failures)


def outcome_of(rows: Pass) -> Outcome:
    reached = rows.run()
    return Outcome(rows.findings[:reached], rows.actions[:reached], rows.failures)


def settle(batch: Batch, positions: Collection[int]) -> Batch:
    """Convert these fields if they are lazy, so that bad values are found before anything is written."""
    if not any(batch.fields[position].lazy for position in positions):
        return batch
    return Batch.of(column.settled() if n in positions else column for n, column in enumerate(batch.columns))


def without(batch: Batch, failures: Sequence[Failure]) -> Batch:
    if not failures:
        return batch
    return batch.filter(~pl.int_range(len(batch), eager=True).is_in([failure.row for failure in failures]))
