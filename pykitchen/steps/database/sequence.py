"""Add sequence: numbers the rows from a counter of the transformation, or from a sequence of a database.

>>> show(grid("name", ["Köln", "Bonn"]), step("Sequence", valuename="id", use_counter=True, start_at=7))
name | id
Köln | 7
Bonn | 8
"""

import threading
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

import polars as pl

from pykitchen.api import (
    Batch,
    Column,
    ConnectionName,
    Effects,
    Field,
    KettleError,
    Operator,
    TableName,
    Tags,
    Type,
    Uses,
    tag,
)

if TYPE_CHECKING:
    from pykitchen.db.session import Session


class Settings(Tags):
    name: str = tag("valuename", "The field to add.")
    from_database: bool = tag("use_database", "Take the numbers from a database.")
    connection: ConnectionName = tag("connection", "That database.")
    schema: str = tag("schema", "The sequence's schema.", variables=True)
    sequence: str = tag("seqname", "The sequence.", variables=True)
    from_counter: bool = tag("use_counter", "Take the numbers from a counter.")
    counter: str = tag("counter_name", "Steps that name the same one share it; blank for the field's.", variables=True)
    start: int = tag("start_at", "The first number.", default=1, variables=True)
    increment: int = tag("increment_by", "The distance to the next.", default=1, variables=True)
    last: int = tag("max_value", "Past this, the counter starts again.", default=999_999_999, variables=True)

    def validate(self) -> None:
        if not self.from_database:  # Spoon saves a connection even for a counter
            vars(self)["connection"] = ConnectionName()


@dataclass
class Counter:
    start: int
    increment: int
    last: int
    taken: int = field(default=0, compare=False)
    lock: threading.Lock = field(default_factory=threading.Lock, compare=False)

    def take(self, count: int) -> pl.Series:
        with self.lock:
            first = self.taken
            self.taken += count
        turns = pl.int_range(first, first + count, eager=True)
        if (self.last - self.start) * self.increment > 0:
            period = (self.last - self.start) // self.increment + 1
            if period < first + count:
                turns %= period
        return turns * self.increment + self.start


class Sequence(Operator[Settings]):
    seldom_connects = True

    session: "Session"
    counter: Counter

    @staticmethod
    def effects(settings: Settings) -> Effects:
        sequences = (
            [TableName(settings.connection, settings.schema, settings.sequence)] if settings.from_database else []
        )
        return Effects(
            writes_tables=sequences, varies=True, idempotent=True, stays_because="its copies share a counter"
        )

    @staticmethod
    def uses(settings: Settings) -> Uses:
        return Uses()

    def start(self) -> None:
        settings = self.settings
        if settings.from_database:
            self.session = self.connect(settings.connection)
            return
        if not settings.from_counter:
            raise KettleError("Choose either a counter or a database sequence")
        wanted = Counter(settings.start, settings.increment, settings.last)
        name = settings.counter or settings.name
        self.counter = self.context.shared(("sequence", name), wanted)
        if self.counter != wanted:
            raise KettleError(f"Another step uses the counter [{name}] with another start, increment or maximum")

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        if not settings.from_database:
            numbers = self.counter.take(len(batch))
        elif len(batch):
            numbers = self.session.next_values(settings.schema, settings.sequence, len(batch))
        else:
            numbers = pl.Series(dtype=pl.Int64)
        return batch.add(Column(Field(settings.name, Type.INTEGER, -1, 0), numbers))
