"""Table output: inserts rows, in bulk and in stream order."""

import threading
from collections.abc import Callable, Iterator, Sequence
from typing import NamedTuple

import polars as pl

from pykitchen.api import (
    EMPTIES_TABLE,
    UNKNOWN,
    Ahead,
    BadRows,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Failure,
    Field,
    Fields,
    KeepsWrites,
    KettleError,
    Operator,
    Output,
    Rejected,
    TableName,
    Tags,
    Type,
    tag,
)
from pykitchen.db.commits import Commits
from pykitchen.db.inserts import Inserts
from pykitchen.db.table_spread import Share, Spread
from pykitchen.db.writes import Writes
from pykitchen.rows.spool import Spool
from pykitchen.values.exact import row_numbers

MOST_WARNINGS = 20
SHORT_GROUP = 10_000
"""Up to this commit size, a copy of the step gets enough rows to end its group while another waits for its locks."""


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
    by_date: bool = tag("partitioning_enabled", "Add a date to the table's name.", inject="PARTITION_OVER_TABLES")
    date_field: str = tag("partitioning_field", "The field with it.", variables=True, inject="PARTITIONING_FIELD")
    daily: bool = tag("partitioning_daily", "Add `_yyyyMMdd`.")
    monthly: bool = tag("partitioning_monthly", "Add `_yyyyMM`.")
    by_field: bool = tag("tablename_in_field", "Each row names its table.", inject="TABLE_NAME_DEFINED_IN_FIELD")
    table_field: str = tag("tablename_field", "The field with that name.", variables=True, inject="TABLE_NAME_FIELD")
    store_table_field: bool = tag("tablename_in_table", "Store that field too.", inject="STORE_TABLE_NAME")
    return_keys: bool = tag("return_keys", "Add each row's generated key.", inject="RETURN_AUTO_GENERATED_KEY")
    key_field: str = tag("return_field", "The field for it.", variables=True, inject="AUTO_GENERATED_KEY_FIELD")


class Prepared(NamedTuple):
    writes: Writes
    keys: Callable[[], list[int | None]]
    """Those that the rows have been given."""


class TableOutput(Operator[Settings], KeepsWrites):
    injection_replaces_lists = True
    error_code = "TOP001"

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            writes_tables=[TableName(s.connection, s.schema, UNKNOWN if s.by_field or s.by_date else s.table)],
            stays_because=EMPTIES_TABLE if s.truncate else "",
        )

    def start(self) -> None:
        s = self.settings
        self.keep_going = self.copy.has_error_hop or s.ignore_errors
        self.together = self.copy.count > 1 and (self.keep_going or not 0 < s.commit <= SHORT_GROUP)
        """Copies that could wait for each other's locks for ever take turns on one session."""
        self.session = self.connect(s.connection, with_copies=self.together)
        takes_savepoints = self.copy.has_error_hop and self.session.errors_end_transaction
        self.jdbc_batch = (
            s.use_batch and s.commit > 0 and not (s.return_keys or self.session.shared or takes_savepoints)
        )
        """Whether Kettle would hand each commit group to its driver as one batch."""
        self.commits = Commits(self.session, s.commit, self.jdbc_batch and not self.session.errors_end_transaction)
        self.keeps_past_error_limit = not self.jdbc_batch
        if self.jdbc_batch:
            self.copy.error_limits.group = s.commit
        self.batched = s.use_batch and self.commits.size > 0 and not s.return_keys
        self.uncommitted = self.resources.enter_context(Spool())
        self.one_table = not (s.by_field or s.by_date)
        self.warnings = 0
        self.prepared = Ahead(self.copy, self._prepare) if self.one_table else self._prepare

    def bind(self, fields: Fields) -> None:
        s = self.settings
        left_out = fields.position(s.table_field) if s.by_field and not s.store_table_field else None
        unlisted = [position for position in range(len(fields)) if position != left_out]
        self.fields = [fields.position(m.field) for m in s.mappings] if s.listed else unlisted
        self.stores_all = self.fields == list(range(len(fields)))
        self.names = [m.column for m in s.mappings] if s.listed else [fields[n].name for n in unlisted]

    def process(self, batch: Batch) -> Iterator[Output]:
        s = self.settings
        failures, keys = self._write(batch) if len(batch) else ([], [])
        good = batch
        if s.return_keys and s.key_field:
            good = good.add(Column.of(Field(s.key_field, Type.INTEGER, -1, 0), keys))
        if failures and (self.copy.has_error_hop or not s.ignore_errors):
            good = good.slice(0, self.commits.reached)
            good = good.filter(~row_numbers(len(good)).is_in([failure.row for failure in failures]))
        else:
            self._warn(failures)
            failures = []
        for ready in self._committed(good) if self.batched and len(batch) else [good]:
            self.counts.output += len(ready)
            yield ready
        if failures:
            code = "TOP0002" if self.batched and not self.session.errors_end_transaction else None
            yield Rejected(batch, [failure._replace(code=code) for failure in failures])

    def finish(self) -> Iterator[Batch]:
        self._truncate_once()
        self.commits.finish()
        for batch in self.uncommitted.drain():
            self.counts.output += len(batch)
            yield batch

    def keep_written(self) -> None:
        self.commits.finish()

    def _prepare(self, batch: Batch) -> Prepared:
        values = (batch if self.stores_all else batch.select(self.fields)).settled()
        if self.one_table:
            share = self._share(self.settings.table, values)
            return Prepared(share.writes, lambda: share.keys)
        spread = Spread(self._table_names(batch), lambda name, rows: self._share(name, values.take(rows)))
        return Prepared(spread.writes(), spread.keys)

    def _share(self, name: str, values: Batch) -> Share:
        table = self.session.table(self.settings.schema, name)
        inserts = Inserts(self.session, table, self.session.columns(table, self.names))
        counters = inserts.facts.numbered.values()
        if not self.settings.return_keys:
            return Share(inserts.writes(values, self.jdbc_batch), [], counters)
        keys: list[int | None] = [None] * len(values)
        return Share(inserts.writes_with_keys(values, keys), keys, counters)

    def _write(self, batch: Batch) -> tuple[list[Failure], list[int | None]]:
        writes, keys = self.prepared(batch)
        self._truncate_once()
        with self.session.lock:
            failures = self.commits.write(range(len(batch)), writes, self._tolerates if self.keep_going else None)
            if self.together and self.commits.size and (self.keep_going or not failures):
                self.commits.finish()
        return failures, keys() if self.settings.return_keys else []

    def _tolerates(self, failures: Sequence[Failure]) -> bool:
        return not self.copy.has_error_hop or self.copy.tolerates(failures)

    def _table_names(self, batch: Batch) -> pl.Series:
        s = self.settings
        source = batch[s.table_field if s.by_field else s.date_field].settled()
        if s.by_field:
            names = source.texts()
        elif source.field.type.is_temporal and (s.daily or s.monthly):
            names = f"{s.table}_" + source.but(mask="yyyyMMdd" if s.daily else "yyyyMM", zone="").texts()
        else:
            raise KettleError(f"Partitioning needs days or months to be chosen, and a date in [{s.date_field}]")
        if rows := (names.fill_null("") == "").arg_true().to_list():
            raise BadRows([Failure(row, "It is empty, so the row has no table", source.field.name) for row in rows])
        return names

    def _committed(self, batch: Batch) -> Iterator[Batch]:
        """Later steps may rely on finding, from their own sessions, the rows that they are given."""
        committed = len(batch) - self.commits.open
        if committed > 0:
            yield from self.uncommitted.drain()
            yield batch.slice(0, committed)
        self.uncommitted.append(batch.slice(max(committed, 0)))

    def _truncate_once(self) -> None:
        """The first copy to get here truncates. It commits if others would wait for its lock."""
        if self.settings.truncate and self.one_table:
            lock, done = self.context.shared_by_copies((threading.Lock(), threading.Event()))
            with lock:
                if not done.is_set():
                    self.session.truncate(self.session.table(self.settings.schema, self.settings.table))
                    if self.copy.count > 1 and not self.together:
                        self.session.commit()
                    done.set()

    def _warn(self, failures: list[Failure]) -> None:
        for failure in failures[: max(MOST_WARNINGS - self.warnings, 0)]:
            self.log.basic(f"WARNING: Couldn't insert row into table: {failure.message}")
        self.warnings += len(failures)
