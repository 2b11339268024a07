"""SQLite, with values stored as its JDBC driver stores them."""

import itertools
import re
import sqlite3
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any
from urllib.parse import parse_qsl

from pykitchen import storage
from pykitchen.core.errors import BadRows, KettleError
from pykitchen.db import options
from pykitchen.db.catalogue import INERT, Insertion
from pykitchen.db.first_rows import typed_by_first_rows
from pykitchen.db.listings import Listings
from pykitchen.db.session import FETCH_ROWS, Cells, Row, Session, fetched
from pykitchen.db.sql_text import around_markers
from pykitchen.db.sqlite import values
from pykitchen.db.sqlite.catalogue import SQLiteReader
from pykitchen.db.sqlite.names import SQLiteNames
from pykitchen.db.table import Table, TableColumn
from pykitchen.model.connection import Connection
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.text import bad_character_rule

BUSY_SECONDS = 60

_TRY_SECONDS = 0.05
_STEPS_BETWEEN_LOOKS = 10_000_000
"""Of SQLite's machine: a few tenths of a second."""
_RETURNING = re.compile(r"\bRETURNING\b", re.IGNORECASE)
_NOT_UTF8 = "SQLite's text has to be UTF-8. Set PYKITCHEN_REPLACE_BAD_CHARACTERS=Y to replace what is not."
_LOST = {
    getattr(sqlite3, f"SQLITE_{n}") for n in ("BUSY", "FULL", "IOERR", "CORRUPT", "NOTADB", "READONLY", "CANTOPEN")
}
_PRAGMAS = """
    application_id cache_size case_sensitive_like foreign_keys journal_mode journal_size_limit legacy_alter_table
    max_page_count page_size recursive_triggers reverse_unordered_selects secure_delete synchronous temp_store
    user_version
    """.split()  # noqa: SIM905
_REFUSED = ("count_changes", "date_string_format", "full_column_names", "key", "open_mode", "password")
_OBJECTS = "SELECT '', name FROM sqlite_master WHERE substr(name, 1, 7) <> 'sqlite_' AND type ="


class SQLite(SQLiteNames, Session):
    driver_error = sqlite3.Error
    reads_block_writers = True
    single_writer = True
    numbering_lock = ("", "")
    """A transaction has the file to itself."""
    catalogue_reader = SQLiteReader
    listings = Listings(
        catalogs="",
        schemas="",
        tables=f"{_OBJECTS} 'table'",
        views=f"{_OBJECTS} 'view'",
        procedures="",
        primary_keys=(
            "SELECT '', t.name, c.name FROM sqlite_master t, pragma_table_info(t.name) c"
            " WHERE t.type = 'table' AND c.pk > 0 ORDER BY c.pk"
        ),
    )
    _patience: float
    """Seconds to wait for another program's lock."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        connection = _with_own_options(connection)
        options.refuse(connection, _REFUSED)
        options.refuse_unread(connection, ["busy_timeout", *_PRAGMAS])
        options.choice(connection, "date_class", {"integer": ""}, "")
        options.choice(connection, "date_precision", {"milliseconds": ""}, "")
        options.choice(connection, "mode", {"rw": "", "rwc": ""}, "")

    def _connect(self) -> Any:
        name = self.connection.database.partition("?")[0]
        path = name if name in ("", ":memory:") else str(storage.locate(name))
        driver = sqlite3.connect(path, timeout=0, isolation_level=None, check_same_thread=False)
        if (rule := bad_character_rule()) != "strict":
            driver.text_factory = lambda content: content.decode(errors=rule)
        return driver

    def _configure(self) -> None:
        connection = _with_own_options(self.connection)
        seconds = options.seconds(connection, "busy_timeout", 0.001) or 0
        self._patience = seconds if connection.option("busy_timeout") else BUSY_SECONDS
        for name in _PRAGMAS:
            if value := connection.option(name):
                self.execute(f"PRAGMA {name} = {self.string_literal(value)}")

    def _keep(self) -> bool:
        return not self.driver.in_transaction

    def _begin(self) -> None:
        """`using` opens each transaction."""

    def begin_snapshot(self, table: str) -> bool:
        self.shared = True  # such a transaction takes no write lock
        self.begin()
        return True

    @contextmanager
    def using(self) -> Iterator[None]:
        """SQLite forgets an interruption that comes between two statements, so each also looks at `stop` itself."""
        with super().using():
            self.driver.set_progress_handler(lambda: self.stop.is_set, _STEPS_BETWEEN_LOOKS)
            if not self.autocommit and not self.driver.in_transaction:
                self._patiently(self.driver.execute, "BEGIN" if self.shared else "BEGIN IMMEDIATE")
            yield

    def _patiently(self, action: Callable[..., Any], *arguments: Any) -> Any:
        """Wait for other programs' locks here, where a stop is heard; SQLite's own wait cannot be interrupted.

        Nor is that wait left on: once the cache is full, each row would wait in vain for other programs' readers.
        """
        try:
            return action(*arguments)
        except sqlite3.OperationalError as error:
            if _code(error) != sqlite3.SQLITE_BUSY:
                raise
        began = time.monotonic()
        own_wait = _TRY_SECONDS if self.shared else 0
        self.driver.execute(f"PRAGMA busy_timeout = {own_wait * 1000:.0f}")
        try:
            while True:
                self.stop.sleep(0.01)
                tried = time.monotonic()
                try:
                    return action(*arguments)
                except sqlite3.OperationalError as error:
                    if _code(error) != sqlite3.SQLITE_BUSY or time.monotonic() - began > self._patience:
                        raise
                    if self.shared and time.monotonic() - tried < _TRY_SECONDS / 2:
                        raise  # SQLite has not waited, since the other writer waits for this transaction's reads
        finally:
            self.driver.execute("PRAGMA busy_timeout = 0")

    def _commit(self) -> None:
        self._patiently(self.driver.commit)

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        self._patiently(cursor.execute, sql, parameters)

    def execute(self, sql: str, parameters: Row = ()) -> int:
        return self.count(sql, parameters) if self._writes_and_returns(sql) else super().execute(sql, parameters)

    def _writes_and_returns(self, sql: str) -> bool:
        return bool(_RETURNING.search(sql)) and self.syntax.first_word(sql) != "SELECT"

    def _results(self, cursor: Any, sql: str, parameters: Row, limit: int) -> Iterator[Sequence[Row]]:
        """A write commits behind its last row. If the cursor is closed before that, the driver hides a failure."""
        if self._writes_and_returns(sql):
            rows = self._patiently(lambda: cursor.execute(sql, parameters).fetchall())
            yield rows[:limit] if limit > 0 else rows
        else:
            self._send(cursor, sql, parameters)
            yield from fetched(cursor, limit)

    def _send_many(self, cursor: Any, sql: str, rows: Sequence[Row]) -> None:
        """In a transaction, only the first row can find the file locked."""
        if self.autocommit:
            for row in rows:
                self._send(cursor, sql, row)
        else:
            self._patiently(cursor.executemany, sql, rows)

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        self._send(cursor, sql, row)
        return cursor.lastrowid

    def _cancel(self) -> None:
        self.driver.interrupt()

    def _is_lost(self, error: Exception) -> bool:
        return _code(error) in _LOST

    def _message(self, error: Exception) -> str:
        text = super()._message(error)
        return f"{text}. {_NOT_UTF8}" if text.startswith("Could not decode") else text

    def insertion(self, table: Table) -> Insertion:
        """A rollback undoes everything, the keys that were given out too."""
        return INERT

    def _bindable(self, column: Column) -> list[Any]:
        return (column.to(Type.DATE) if column.field.type == Type.TIMESTAMP else column.values).to_list()

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        try:
            return values.column(field, cells)
        except UnicodeDecodeError:
            raise KettleError(f"The column [{field.name}] holds a BLOB that is no text. {_NOT_UTF8}") from None
        except BadRows:
            if field.type.is_temporal:
                raise
            raise KettleError(
                f"The column [{field.name}] is read as {field.type.value}, but holds values of another kind. "
                "SQLite allows that; CAST the column in the query."
            ) from None

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        declared = self._declared_types(sql)
        with closing(self.driver.cursor()) as cursor:
            parts = self._results(cursor, sql, parameters, limit)
            yield from _typed(cursor, declared, parts)

    def query_each(self, sql: str, rows: Sequence[Row], limit: int = 0) -> Generator[Batch, None, None]:
        """The rows of all the queries go on as one result, so that its first values decide the types."""
        with self.using(), closing(self.driver.cursor()) as cursor:

            def parts() -> Iterator[Sequence[Row]]:
                for row in rows:
                    self.stop.check()
                    yield from self._results(cursor, sql, row, limit)

            declared = self._declared_types(sql)
            found = itertools.chain.from_iterable(parts())
            yield from map(self.batch, _typed(cursor, declared, sizes.gathered_from(found, FETCH_ROWS)))

    def _declared_types(self, sql: str) -> list[str]:
        """Python's driver does not give them, but a view of the query has them."""
        with suppress(sqlite3.OperationalError, sqlite3.ProgrammingError):
            view = "CREATE TEMP VIEW pykitchen_query AS " + "NULL".join(around_markers(self.syntax, sql))
            self._patiently(self.driver.execute, view)
            try:
                columns = self._patiently(self.driver.execute, "PRAGMA temp.table_info(pykitchen_query)")
                return [column[2] for column in columns]
            finally:
                self.driver.execute("DROP VIEW temp.pykitchen_query")
        return []


def _code(error: Exception) -> int:
    """Without the part that extends it. The driver's own errors have none."""
    return getattr(error, "sqlite_errorcode", 0) & 0xFF


def _with_own_options(connection: Connection) -> Connection:
    """As for the JDBC driver, options may stand behind the file's name: `shop.db?journal_mode=WAL`."""
    return connection.with_options(dict(parse_qsl(connection.database.partition("?")[2])))


def _typed(cursor: Any, declared: list[str], parts: Iterator[Sequence[Row]]) -> Iterator[Cells]:
    def fields_of(rows: Sequence[Row]) -> list[Field]:
        names = [column[0] for column in cursor.description or ()]
        return [
            values.field(name, declared[position] if declared else "", [row[position] for row in rows])
            for position, name in enumerate(names)
        ]

    if declared and all(declared):
        return (Cells(fields_of(()), rows) for rows in parts)
    return typed_by_first_rows(parts, fields_of)
