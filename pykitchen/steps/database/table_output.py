"""Table output: inserts rows, in bulk and in stream order."""

import threading
from collections.abc import Iterator

import polars as pl

from pykitchen.api import Batch, ConnectionName, Failure, Fields, Operator, Output, Rejected, Tags, tag
from pykitchen.db.commits import Commits
from pykitchen.engine.spool import Spool


class Mapping(Tags):
    column: str = tag("column_name", "The table's column.", inject="DATABASE_FIELD_NAME")
    field: str = tag("stream_name", "The field stored in it.", inject="DATABASE_STREAM_NAME")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.", inject="CONNECTIONNAME")
    schema: str = tag("schema", "The table's schema.", variables=True, inject="TARGET_SCHEMA")
    table: str = tag("table", "The table.", variables=True, inject="TARGET_TABLE")
    commit: int = tag("commit", "Rows to a commit; 0 for one transaction.", variables=True, inject="COMMIT_SIZE")
    truncate: bool = tag("truncate", "Empty the table first, even if no row arrives.", inject="TRUNCATE_TABLE")
    ignore_errors: bool = tag("ignore_errors", "Pass over refused rows.", inject="IGNORE_INSERT_ERRORS")
    use_batch: bool = tag("use_batch", "Pass rows on only once they are committed.", inject="USE_BATCH_UPDATE")
    listed: bool = tag("specify_fields", "Store only the listed fields.", inject="SPECIFY_DATABASE_FIELDS")
    mappings: tuple[Mapping, ...] = tag("fields/field", "The listed fields.")
    refused = {
        "partitioning_enabled": "Partitioning by date",
        "tablename_in_field": "A table name from a field",
        "return_keys": "Returning generated keys",
    }


class TableOutput(Operator[Settings]):
    error_code = "TOP001"

    def start(self) -> None:
        self.session = self.connect(self.settings.connection)
        self.commits = Commits(self.session, self.settings.commit)
        self.uncommitted = self.resources.enter_context(Spool())

    def bind(self, fields: Fields) -> None:
        s = self.settings
        self.table = self.session.table(s.schema, s.table)
        self.fields = [fields.position(m.field) for m in s.mappings] if s.listed else range(len(fields))
        self.columns = self.session.columns(self.table, [m.column for m in s.mappings] if s.listed else fields.names)

    def process(self, batch: Batch) -> Iterator[Output]:
        if not len(batch):
            yield batch
            return
        send = self.session.inserts(self.table, self.columns, batch.select(self.fields))
        self._truncate_once()
        keep_going = self.copy.has_error_hop or self.settings.ignore_errors
        failures = self.commits.write(range(len(batch)), send, keep_going, self.table.transactional)
        if failures and (self.copy.has_error_hop or not keep_going):
            yield Rejected(batch, failures)
            batch = batch.filter(~pl.int_range(len(batch), eager=True).is_in([failure.row for failure in failures]))
        else:
            self._warn(failures)
        self.counts.output += len(batch)
        yield from self._committed(batch) if self.settings.use_batch and self.commits.size else [batch]

    def finish(self) -> Iterator[Batch]:
        self._truncate_once()
        self.commits.finish()
        yield from self.uncommitted.drain()

    def _committed(self, batch: Batch) -> Iterator[Batch]:
        """Later steps may rely on finding, from their own sessions, the rows that they are given."""
        committed = len(batch) - self.commits.open
        if committed > 0:
            yield from self.uncommitted.drain()
            yield batch.slice(0, committed)
        self.uncommitted.append(batch.slice(max(committed, 0)))

    def _truncate_once(self) -> None:
        """The first copy to get here truncates. It commits if there are others, which would wait for its lock."""
        if self.settings.truncate:
            lock, done = self.transformation.shared.setdefault(self.copy.part, (threading.Lock(), threading.Event()))
            with lock:
                if not done.is_set():
                    self.session.truncate(self.session.table(self.settings.schema, self.settings.table))
                    if self.copy.count > 1:
                        self.session.commit()
                    done.set()

    def _warn(self, failures: list[Failure]) -> None:
        for failure in failures[:20]:
            self.log.basic(f"WARNING: Couldn't insert row into table {self.table.sql}: {failure.message}")
