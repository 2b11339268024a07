"""A database session. A dialect is a subclass that states how its database differs."""

import re
import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any, ClassVar

from pykitchen.db.sql_text import Syntax, around_markers
from pykitchen.db.table import Table, TableColumn
from pykitchen.errors import KettleError, Stopped
from pykitchen.model.connection import Connection
from pykitchen.stop import Stop
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

Row = tuple[Any, ...]
"""The values for a statement's `?` markers, as `Session.parameters` makes them."""
Send = Callable[[range], object]
"""Writes some consecutive rows of a batch that has been made ready."""

FETCH_ROWS = 10_000

_NEEDS_QUOTES = re.compile(r"[ /\-+,*(){}\[\]%@?.]")


class DatabaseError(KettleError):
    """The server refused a statement; the session can go on."""


class SessionLost(KettleError):
    """The connection broke, or the server undid the whole transaction. No row is to blame."""


class Session(ABC):
    """Starts in autocommit mode. A shared one serves several steps, so every use of the driver holds `lock`."""

    syntax: Syntax = Syntax()
    quotes: ClassVar[tuple[str, str]] = ('"', '"')
    driver_error: ClassVar[type[Exception]]
    reads_block_writers: ClassVar[bool] = False
    """An open read would hold up other sessions' commits, so it has to be drained at once."""

    def __init__(self, connection: Connection, stop: Stop) -> None:
        self.connection = connection
        self.stop = stop
        self.lock = threading.RLock()
        self.shared = False
        """The transformation commits it at its end; `commit` and `rollback` do nothing until then."""
        self.autocommit = True
        self._uncommitted = False
        self._tables: dict[tuple[str, str], Table] = {}
        try:
            self.driver = self._connect()
        except (self.driver_error, OSError) as error:
            raise KettleError(f"Cannot connect to the database [{connection.name}]: {self._message(error)}") from None
        for statement in self.syntax.statements(connection.attribute("SQL_CONNECT")):
            self.execute(statement)

    # What a dialect defines

    @classmethod
    def check(cls, connection: Connection) -> None:
        """Raise `Unsupported` for an option that cannot be honoured."""

    @abstractmethod
    def _connect(self) -> Any:
        """A DB-API connection in autocommit mode."""

    @abstractmethod
    def _begin(self) -> None:
        """Leave autocommit mode."""

    @abstractmethod
    def _cancel(self) -> None:
        """Interrupt the running statement, from another thread."""

    @abstractmethod
    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        """At least one batch."""

    @abstractmethod
    def _bindable(self, column: Column) -> list[Any]:
        """The column's values as `_send` takes them."""

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        cursor.execute(sql, parameters)

    def _message(self, error: Exception) -> str:
        return str(error).strip()

    def _is_lost(self, error: Exception) -> bool:
        return False

    def _describe(self, schema: str, name: str) -> Table:
        sql = self.qualified(schema, name)
        return Table(sql, tuple(TableColumn(self.delimited(f.name), f, "") for f in self.fields_of(sql)))

    # Names

    def delimited(self, name: str) -> str:
        """Exactly this name."""
        opening, closing_quote = self.quotes
        return opening + name.replace(closing_quote, closing_quote * 2) + closing_quote

    def spellings(self, name: str) -> list[str]:
        """What a name typed into a step may stand for, the likeliest first. Kettle only quotes where it must."""
        if self.connection.flag("FORCE_IDENTIFIERS_TO_LOWERCASE"):
            name = name.lower()
        elif self.connection.flag("FORCE_IDENTIFIERS_TO_UPPERCASE"):
            name = name.upper()
        if name.startswith(self.quotes[0]) and name.endswith(self.quotes[1]) and len(name) > 2:
            return [name[1:-1]]
        exact = self.connection.flag("QUOTE_ALL_FIELDS") or _NEEDS_QUOTES.search(name)
        return [name] if exact else list(dict.fromkeys([self._folded(name), name]))

    def _folded(self, name: str) -> str:
        """What the database makes of a name without quotes."""
        return name

    def quote(self, name: str) -> str:
        opening, closing_quote = map(re.escape, self.quotes)
        part = rf"(?:{opening}[^{closing_quote}]+{closing_quote}|\w+)"
        if self.quotes[0] in name and re.fullmatch(rf"{part}(?:\.{part})*", name):
            return name
        return self.delimited(self.spellings(name)[0])

    def qualified(self, schema: str, name: str) -> str:
        schema = schema or self.connection.attribute("PREFERRED_SCHEMA_NAME")
        return ".".join(self.quote(part) for part in (schema, name) if part)

    def table(self, schema: str, name: str) -> Table:
        if not name:
            raise KettleError("No table is named")
        if (schema, name) not in self._tables:
            self._tables[schema, name] = self._describe(schema, name)
        return self._tables[schema, name]

    def columns(self, table: Table, names: Sequence[str]) -> list[TableColumn]:
        return [table.column(*self.spellings(name)) for name in names]

    def fields_of(self, table_sql: str) -> Sequence[Field]:
        return self.fetch(f"SELECT * FROM {table_sql} WHERE 1 = 0").fields

    # Statements

    def parameters(self, batch: Batch) -> list[Row]:
        """Each row's values, typed as Kettle binds them."""
        columns = [self._bindable(self.storable(column)) for column in batch.columns]
        return list(zip(*columns, strict=True)) if columns else [()] * len(batch)

    def storable(self, column: Column) -> Column:
        """A column as Kettle binds it: trimmed, empty text as null, Booleans as the connection has them."""
        column = column.settled()
        if column.field.type == Type.BOOLEAN and not self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE"):
            return Column(Field(column.field.name), column.but(length=1).texts())
        if column.field.type == Type.STRING:
            return Column(column.field, Column(column.field, column.texts()).nulled())
        return column

    def execute(self, sql: str, parameters: Row = ()) -> int:
        """Run one statement. Gives the rows that it touched or returned."""
        with self.using(), closing(self.driver.cursor()) as cursor:
            self._send(cursor, sql, parameters)
            return max(int(cursor.rowcount), 0)

    def query(self, sql: str, parameters: Row = (), limit: int = 0) -> Iterator[Batch]:
        """The result, in at least one batch. The session is busy until the iterator is exhausted or closed."""
        with self.using():
            yield from self._read(sql, parameters, limit)

    def fetch(self, sql: str, parameters: Row = (), limit: int = 0) -> Batch:
        """The whole result."""
        return Batch.concat(list(self.query(sql, parameters, limit)))

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        """Make a batch ready for inserting into these columns."""
        rows = self.parameters(batch)
        sql = f"{insert_into(table, columns)} ({', '.join('?' * len(columns))})"

        def send(some: range) -> None:
            with self.using(), closing(self.driver.cursor()) as cursor:
                cursor.executemany(sql, rows[some.start : some.stop])

        return send

    def truncate(self, table: Table) -> None:
        """Inside a transformation's own transaction it deletes, which every database can undo."""
        self.execute(f"{'DELETE FROM' if self.shared else 'TRUNCATE TABLE'} {table.sql}")

    def string_literal(self, text: str) -> str:
        escaped = text.replace("\\", "\\\\") if self.syntax.backslash_escapes else text
        return "'" + escaped.replace("'", "''") + "'"

    @contextmanager
    def using(self) -> Iterator[None]:
        """Around every use of the driver: takes the lock, lets a stop interrupt, and translates the errors."""
        with self.lock:
            self.stop.check()
            self._uncommitted = not self.autocommit
            try:
                with self.stop.calling(self._cancel):
                    yield
            except self.driver_error as error:
                if self.stop.is_set:
                    raise Stopped from None
                kind = SessionLost if self._is_lost(error) else DatabaseError
                raise kind(f"The database [{self.connection.name}] reports: {self._message(error)}") from None

    # Transactions

    def begin(self) -> None:
        """From now on, nothing stays without a `commit`."""
        if self.autocommit:
            with self.using():
                self._begin()
            self.autocommit = False

    def commit(self) -> None:
        if self._uncommitted and not self.shared:
            with self.using():
                self.driver.commit()
            self._uncommitted = False

    @contextmanager
    def attempt(self) -> Iterator[None]:
        """If the block raises `DatabaseError`, its work is undone and the earlier work of the transaction stays."""
        with self.lock:
            marked = self._uncommitted
            if marked:
                self.execute("SAVEPOINT pykitchen")
            try:
                yield
            except DatabaseError:
                if marked:
                    self.execute("ROLLBACK TO SAVEPOINT pykitchen")
                    self._release_savepoint()
                elif not self.autocommit:
                    with self.using():
                        self.driver.rollback()
                    self._uncommitted = False
                raise
            if marked:
                self._release_savepoint()

    def _release_savepoint(self) -> None:
        self.execute("RELEASE SAVEPOINT pykitchen")

    def close(self) -> None:
        """What is not committed is rolled back."""
        with self.lock, suppress(self.driver_error), closing(self.driver):
            if self._uncommitted:
                self.driver.rollback()


def insert_into(table: Table, columns: Sequence[TableColumn]) -> str:
    return f"INSERT INTO {table.sql} ({', '.join(column.sql for column in columns)}) VALUES"


def filled(syntax: Syntax, sql: str, literals: Row) -> str:
    """The statement with a literal for each `?`."""
    first, *rest = around_markers(syntax, sql) if "?" in sql else [sql]
    if len(rest) != len(literals):
        raise DatabaseError(f"The SQL has {len(rest)} ? marker(s), but {len(literals)} value(s) are given for them")
    return first + "".join(literal + text for literal, text in zip(literals, rest, strict=True))
