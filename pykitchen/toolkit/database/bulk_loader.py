"""What the bulk loaders share: a list of columns, and a table that is first touched at the first row."""

import threading
from collections.abc import Iterator, Sequence
from typing import Any, TypeVar

from pykitchen.api import (
    Ahead,
    Batch,
    Column,
    ConnectionName,
    Failure,
    Fields,
    KeepsWrites,
    KettleError,
    Operator,
    Output,
    Rejected,
    tag,
)
from pykitchen.db.commits import Commits
from pykitchen.db.inserts import Inserts
from pykitchen.db.session import Session
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send, Traces, Writes
from pykitchen.formats.field_format import SharedTags


class Mapping(SharedTags):
    column: str = tag("stream_name", "The table's column.", inject="FIELD_TABLE")
    field: str = tag("field_name", "The field stored in it; blank for the column's name.", inject="FIELD_STREAM")


class LoaderSettings(SharedTags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTION_NAME")
    schema: str = tag("schema", "The table's schema.", variables=True, inject="SCHEMA_NAME")
    table: str = tag("table", "The table.", variables=True, inject="TABLE_NAME")
    mappings: tuple[Mapping, ...] = tag("mapping", "The columns to load.")


S = TypeVar("S", bound=LoaderSettings)


class BulkLoader(Operator[S], KeepsWrites):
    keeps_going = False
    """Whether `refused` is given all the refused rows of a batch, or loading ends at the first."""

    session: Session
    commits: Commits
    prepared: Ahead[Writes]
    table: Table
    mapped: tuple[Any, ...]
    positions: list[int]
    columns: list[TableColumn]

    def open(self, commit_size: int = 0, database: str = "") -> None:
        self.session = self.connect(self.settings.connection, database.strip(), with_copies=True)
        self.commits = Commits(self.session, commit_size)
        self.prepared = Ahead(self.copy, self._writes)

    def mappings(self, fields: Fields) -> tuple[Any, ...]:
        return self.settings.mappings

    def bind(self, fields: Fields) -> None:
        self.table = self.session.table(self.settings.schema, self.settings.table)
        self.mapped = self.mappings(fields)
        if not self.mapped:
            raise KettleError("No fields are listed to load")
        self.positions = [fields.position(mapping.field or mapping.column) for mapping in self.mapped]
        self.columns = self.session.columns(self.table, [mapping.column for mapping in self.mapped])

    def process(self, batch: Batch) -> Iterator[Output]:
        if len(batch):
            yield from self.refused(batch, self.load(batch))
            self.counts.output += len(batch)
        yield batch

    def load(self, batch: Batch) -> list[Failure]:
        writes = self.prepared(batch)
        with self.session.lock:
            self.begin_once()
            return self.commits.write(range(len(batch)), writes, self.tolerates if self.keeps_going else None)

    def begin_once(self) -> None:
        with self.session.lock:
            begun = self.context.shared_by_copies(threading.Event())
            if not begun.is_set():
                begun.set()
                self.before_first_row()

    def finish(self) -> tuple[()]:
        self.commits.finish()
        return ()

    def keep_written(self) -> None:
        self.finish()

    def prepare(self, columns: list[Column]) -> Send:
        return self.session.inserts(self.table, self.columns, Batch.of(columns))

    def traces(self, values: Batch) -> Traces:
        return Inserts(self.session, self.table, self.columns).traces(values)

    def tolerates(self, failures: Sequence[Failure]) -> bool:
        """For a loader that `keeps_going`: whether it does so after these refusals in the present batch."""
        return True

    def _writes(self, batch: Batch) -> Writes:
        """Kettle loads in bulk too, so only the search for a refused row could show."""
        values = batch.select(self.positions)
        send = self.prepare(list(values.columns))
        return Writes(self.session.one_by_one(send), send, self.traces(values))

    def before_first_row(self) -> None:
        """Called in one copy of the step only."""

    def refused(self, batch: Batch, failures: list[Failure]) -> Iterator[Output]:
        yield Rejected(batch, failures)
