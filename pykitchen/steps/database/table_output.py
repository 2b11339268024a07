"""Table output: inserts rows, in bulk and in stream order.

>>> db("create table city (id int, name text)", "insert into city values (1, 'Köln')")
[]
>>> load = step("TableOutput", connection="db", table="city")
>>> show(grid("id:Integer, name", [(2, "Bonn")]), load, connections=[db.connection()])
id | name
2 | Bonn
>>> db("select * from city")
[(1, 'Köln'), (2, 'Bonn')]
"""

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
    Uses,
    tag,
)
from pykitchen.db.commits import Commits
from pykitchen.db.inserts import Inserts
from pykitchen.db.session import Session
from pykitchen.db.table_spread import Share, Spread
from pykitchen.db.writes import Writes
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.database.refused import without_failed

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

    @property
    def has_one_table(self) -> bool:
        return not (self.by_field or self.by_date)


class Prepared(NamedTuple):
    writes: Writes
    keys: Callable[[], list[int | None]]
    """Those that the rows have been given."""


class TableOutput(Operator[Settings], KeepsWrites):
    injection_replaces_lists = True
    error_code = "TOP001"

    session: Session
    commits: Commits
    keep_going: bool
    together: bool
    """Copies that could wait for each other's locks for ever take turns on one session."""
    jdbc_batch: bool
    """Whether Kettle would hand each commit group to its driver as one batch."""
    batched: bool
    """Rows are only passed on once they are committed."""
    uncommitted: Spool
    prepared: Callable[[Batch], Prepared]
    positions: list[int]
    """Of the fields that are stored."""
    names: list[str]
    """Of their columns."""
    stores_all: bool
    warnings = 0

    @staticmethod
    def effects(settings: Settings) -> Effects:
        table = TableName(settings.connection, settings.schema, settings.table if settings.has_one_table else UNKNOWN)
        return Effects(
            writes_tables=[table],
            requires={table: [each.column for each in settings.mappings] if settings.listed else []},
            idempotent=settings.truncate and settings.has_one_table,
            stays_because=EMPTIES_TABLE if settings.truncate else "",
        )

    @staticmethod
    def uses(settings: Settings) -> Uses | None:
        stored = [mapping.field for mapping in settings.mappings]
        return Uses([*stored, settings.table_field, settings.date_field]) if settings.listed else None

    def start(self) -> None:
        settings = self.settings
        self.keep_going = self.copy.has_error_hop or settings.ignore_errors
        self.together = self.copy.count > 1 and (self.keep_going or not 0 < settings.commit <= SHORT_GROUP)
        self.session = self.connect(settings.connection, with_copies=self.together)
        self.jdbc_batch = self._is_jdbc_batch()
        self.commits = Commits(
            self.session, settings.commit, self.jdbc_batch and not self.session.errors_end_transaction
        )
        self.keeps_past_error_limit = not self.jdbc_batch
        if self.jdbc_batch:
            self.copy.error_limits.group = settings.commit
        self.batched = settings.use_batch and self.commits.size > 0 and not settings.return_keys
        self.uncommitted = self.resources.enter_context(Spool())
        self.prepared = Ahead(self.copy, self._prepare) if settings.has_one_table else self._prepare

    def _is_jdbc_batch(self) -> bool:
        settings = self.settings
        takes_savepoints = self.copy.has_error_hop and self.session.errors_end_transaction
        is_ruled_out = settings.return_keys or self.session.shared or takes_savepoints
        return settings.use_batch and settings.commit > 0 and not is_ruled_out

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        everything = list(range(len(fields)))
        left_out = (
            fields.position(settings.table_field) if settings.by_field and not settings.store_table_field else None
        )
        if settings.listed:
            self.positions = [fields.position(mapping.field) for mapping in settings.mappings]
            self.names = [mapping.column for mapping in settings.mappings]
        else:
            self.positions = [position for position in everything if position != left_out]
            self.names = [fields[position].name for position in self.positions]
        self.stores_all = self.positions == everything

    def process(self, batch: Batch) -> Iterator[Output]:
        settings = self.settings
        failures, keys = self._write(batch) if len(batch) else ([], [])
        good = batch
        if settings.return_keys and settings.key_field:
            good = good.add(Column.of(Field(settings.key_field, Type.INTEGER, -1, 0), keys))
        if failures and (self.copy.has_error_hop or not settings.ignore_errors):
            good = without_failed(good.slice(0, self.commits.reached), failures)
        else:
            self._warn(failures)
            failures = []
        passed = self._committed(good) if self.batched and len(batch) else [good]
        for ready in passed:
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
        values = (batch if self.stores_all else batch.select(self.positions)).settled()
        if self.settings.has_one_table:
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
        settings = self.settings
        source = batch[settings.table_field if settings.by_field else settings.date_field].settled()
        if settings.by_field:
            names = source.texts()
        elif source.field.type.is_temporal and (settings.daily or settings.monthly):
            names = f"{settings.table}_" + source.but(mask="yyyyMMdd" if settings.daily else "yyyyMM", zone="").texts()
        else:
            raise KettleError(f"Partitioning needs days or months to be chosen, and a date in [{settings.date_field}]")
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
        if self.settings.truncate and self.settings.has_one_table:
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
