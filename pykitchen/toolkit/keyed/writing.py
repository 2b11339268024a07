"""What the steps that write by key have in common."""

from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from typing import NamedTuple

import polars as pl

from pykitchen.api import Batch, Failure, KeepsWrites, Operator, Output, Rejected, S
from pykitchen.db.keyed.merge import Action, Finding, Merge
from pykitchen.db.keyed.merge_pass import Pass
from pykitchen.db.keyed.refusals import Refusals
from pykitchen.db.keyed.writes import WINDOW, Writer
from pykitchen.db.session import Session
from pykitchen.toolkit.database.refused import without_failed


class KeyedWriter(Operator[S], KeepsWrites):
    session: Session
    writer: Writer

    def open(self, connection: str, commit: int) -> None:
        """The copies of a step join one transaction and take turns, so none waits for a lock of another."""
        self.session = self.connect(connection, with_copies=True)
        self.writer = Writer(self.session, commit)

    def refusals(self) -> Refusals:
        """For the present batch."""
        return Refusals(self.copy.tolerates if self.copy.has_error_hop else None, self.copy.error_limits.are_none)

    @contextmanager
    def turn(self, refusals: Refusals, start: int) -> Iterator[None]:
        """Around the look-ups and writes of the batch's rows from `start` on. Nothing may be yielded inside."""
        refusals.offset = start
        with self.session.lock:
            yield
            if not self.writer.commits.open and not refusals.too_many:
                self.writer.commits.finish()

    def finish(self) -> Iterable[Output]:
        self.keep_written()
        return ()

    def keep_written(self) -> None:
        self.writer.commits.finish()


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
        refusals = self.refusals()
        for start in range(0, len(batch), WINDOW):
            with self.turn(refusals, start):
                outcome.extend(self.apply(settled.slice(start, WINDOW), refusals))
            if refusals.too_many:
                break
        self.counts.input += self.looked(outcome)
        self.counts.output += outcome.actions.count(Action.INSERT)
        self.counts.updated += outcome.actions.count(Action.UPDATE) + outcome.actions.count(Action.DELETE)
        yield self.passed(batch.slice(0, len(outcome.actions)), outcome)
        if outcome.failures:
            yield Rejected(batch, outcome.failures)

    def positions(self) -> Collection[int]:
        """Of the fields that are used."""
        return {position for _, position in self.merge.used}

    def apply(self, rows: Batch, refusals: Refusals) -> Outcome:
        return outcome_of(Pass(self.merge, rows, pl.zeros(len(rows), pl.Int32, eager=True), refusals))

    def looked(self, outcome: Outcome) -> int:
        return len(outcome.findings) - outcome.findings.count(Finding.NOT_LOOKED)

    def passed(self, rows: Batch, outcome: Outcome) -> Batch:
        return without_failed(rows, outcome.failures)


def outcome_of(rows: Pass) -> Outcome:
    reached = rows.run()
    return Outcome(rows.findings[:reached], rows.actions[:reached], rows.failures)


def settle(batch: Batch, positions: Collection[int]) -> Batch:
    """Convert these fields if they are lazy, so that bad values are found before anything is written."""
    if not any(batch.fields[position].lazy for position in positions):
        return batch
    return Batch.of(column.settled() if n in positions else column for n, column in enumerate(batch.columns))
