"""PostgreSQL, through psycopg2."""

import functools
import re
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext, suppress
from typing import Any

import polars as pl
import psycopg2
import psycopg2.extensions

from pykitchen.core import threads
from pykitchen.core.errors import BadRows, KettleError
from pykitchen.db import keywords
from pykitchen.db.errors import DatabaseError, SessionLost
from pykitchen.db.link import hang_up
from pykitchen.db.literal_session import LiteralSession, Turn
from pykitchen.db.postgresql import arrays as postgresql_arrays
from pykitchen.db.postgresql import copy as postgresql_copy
from pykitchen.db.postgresql import login as postgresql_login
from pykitchen.db.postgresql import reads as postgresql_reads
from pykitchen.db.postgresql import turns as postgresql_turns
from pykitchen.db.postgresql.catalogue import PostgreSQLReader, for_version
from pykitchen.db.postgresql.escapes import ESCAPES
from pykitchen.db.row_texts import RowTexts, side_by_side
from pykitchen.db.session import Argument, Cells, Row, Send, filled, insert_into
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import enclosed, moment_texts, with_infinities
from pykitchen.db.table import Table, TableColumn
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_CASTS = {
    Type.STRING: "varchar",
    Type.INTEGER: "int8",
    Type.NUMBER: "float8",
    Type.BIGNUMBER: "numeric",
    Type.BOOLEAN: "bool",
    Type.BINARY: "bytea",
    Type.INET: "inet",
}
_ESCAPES = {"\\": "\\\\", "'": "''", "\0": "\\000"}
_BEGUN, _IDLE = psycopg2.extensions.STATUS_BEGIN, psycopg2.extensions.TRANSACTION_STATUS_IDLE
_SECONDS_TO_ANSWER = 2
_FEW_VALUES = 2000
"""A commit group of up to so many goes as an INSERT, in one round trip with its commit. COPY takes two."""
_FEW_ROWS = 20
"""Fewer are quicker as VALUES than as arrays."""
_REWRITTEN_ROWS = 128
"""The JDBC driver rewrites a batch into statements of so many rows, and then of each smaller power of two."""
_DESCRIBE = """
SELECT attrelid::regclass::text,
       (SELECT relkind IN ('r', 'p') AND NOT relhasrules AND NOT {row_security} FROM pg_class WHERE oid = attrelid),
       (SELECT NOT (relhastriggers OR relhassubclass OR relchecks > 0) FROM pg_class WHERE oid = attrelid)
       AND NOT atthasdef AND {identity} = '' AND atttypid < 10000,
       attname, atttypid, atttypmod, (SELECT typname FROM pg_type WHERE oid = atttypid)
FROM pg_attribute WHERE attrelid = (SELECT coalesce(to_regclass(%s), to_regclass(%s))::oid)
AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""


class _Cursor(psycopg2.extensions.cursor):
    def execute(self, sql: Any, values: Any = None) -> None:
        if "\0" in sql:  # the driver would send only what comes before it
            raise DatabaseError("The SQL holds a NUL character, which PostgreSQL cannot take")
        super().execute(sql, values)


class PostgreSQL(LiteralSession):
    """Also Greenplum and KingbaseES."""

    syntax = Syntax(dollar_quotes=True)
    escapes = ESCAPES
    reserved = keywords.STANDARD
    reserved_case = staticmethod(str.lower)
    driver_error = psycopg2.Error
    errors_end_transaction = True
    can_reset = True
    catalogue_reader = PostgreSQLReader
    pipelines = True
    returns_many_keys = True
    _held: list[str] | None = None
    _held_copy: Callable[[], object] | None = None
    """It comes before the statements that are held."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        postgresql_login.check(connection)

    def _connect(self) -> Any:
        driver = psycopg2.connect(**postgresql_login.arguments(self.connection), cursor_factory=_Cursor)
        driver.autocommit = True
        return driver

    def _configure(self) -> None:
        with self.driver.cursor() as cursor:
            postgresql_login.configure(cursor, self.connection)

    def _keep(self) -> bool:
        if self.driver.info.transaction_status != _IDLE:
            return False
        self.driver.autocommit = True
        return True

    def _reset(self) -> bool:
        if not self._keep():
            return False
        with self.driver.cursor() as cursor:
            cursor.execute("DISCARD ALL")
        return True

    def _begin(self) -> None:
        if self.driver.autocommit:
            self.driver.autocommit = False

    def _commit(self) -> None:
        """The server would answer with a rollback, which the driver takes for success."""
        if self.driver.info.transaction_status == psycopg2.extensions.TRANSACTION_STATUS_INERROR:
            raise SessionLost(f"Nothing is committed to [{self.connection.name}]: one of the statements has failed")
        super()._commit()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Statements are held back and sent as one query, which begins and commits by itself. So does a lone COPY."""
        with super().transaction():
            held = self._held = list[str]()
            try:
                yield
            finally:
                copy, self._held, self._held_copy = self._held_copy, None, None
            with nullcontext() if copy and held else self._without_begin():
                if copy:
                    copy()
                if held:
                    self.execute_text(";".join(held))

    def execute_text(self, sql: str) -> int:
        if self._held is None or sum(map(len, [sql, *self._held])) > self.statement_bytes:
            return super().execute_text(sql)
        self._held.append(sql)
        return 0

    @contextmanager
    def using(self) -> Iterator[None]:
        """What is held back goes first."""
        if copy := self._held_copy:
            held, self._held, self._held_copy = self._held, None, None
            copy()
            self._held = held
        with super().using():
            if self.driver.status == _BEGUN and self.driver.info.transaction_status == _IDLE:
                self.driver.rollback()  # a script has ended the transaction, which the driver has not noticed
            if self._held:
                with self.driver.cursor() as cursor:
                    cursor.execute(";".join(self._held))
                self._held.clear()
            yield
            if self.driver.info.parameter_status("client_encoding") != "UTF8":
                raise SessionLost(f"The client_encoding of [{self.connection.name}] has to stay UTF8")

    def _cancel(self) -> None:
        """That takes a second connection. If the server does not answer there either, hanging up ends the wait."""
        for delay, action in ((0, self.cancel_statement), (_SECONDS_TO_ANSWER, lambda: hang_up(self.driver.fileno()))):
            threads.later(delay, self._quietly, action)

    def cancel_statement(self) -> None:
        """The driver holds the GIL, without a timeout, until the server answers. A login first shows that it does."""
        began, login = time.monotonic(), postgresql_login.arguments(self.connection)
        login["connect_timeout"] = _SECONDS_TO_ANSWER + 1
        with suppress(psycopg2.Error):  # a refusal is an answer too
            psycopg2.connect(**login).close()
        if time.monotonic() - began < _SECONDS_TO_ANSWER:
            self.driver.cancel()

    def _quietly(self, action: Callable[[], object]) -> None:
        with suppress(psycopg2.Error, OSError):  # the session may have been closed meanwhile
            action()

    def _message(self, error: Exception) -> str:
        said = getattr(error, "diag", None)
        if said is None or not said.message_primary:
            return " ".join(str(error).split())
        return ". ".join(
            part.rstrip(".") for part in (said.message_primary, said.message_detail, said.message_hint) if part
        )

    def _is_lost(self, error: Exception) -> bool:
        """Also when the server lacks resources, or an operator or another transaction ended the statement."""
        return (getattr(error, "pgcode", None) or "08").startswith(("08", "25", "40", "53", "55P03", "57", "58", "XX"))

    def _folded(self, name: str) -> str:
        return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), name)

    def _describe(self, schema: str, name: str) -> Table:
        if self.driver.server_version < 90400:
            return super()._describe(schema, name)
        likeliest = self.qualified(schema, name)
        names = [likeliest, likeliest.removesuffix(self.quote(name)) + self.delimited(self.spellings(name)[-1])]
        with self.using(), self._without_begin(), self.driver.cursor() as cursor:
            cursor.execute(for_version(_DESCRIBE, self.driver.server_version), names)
            rows = cursor.fetchall()
        if not rows:
            return super()._describe(schema, name)
        columns = [
            TableColumn(self.delimited(column), postgresql_reads.field(column, oid, modifier, self.connection), kind)
            for *_, column, oid, modifier, kind in rows
        ]
        sql, plain, *_ = rows[0]
        return Table(sql, tuple(columns), plain=plain, inert=plain and all(row[2] for row in rows))

    @contextmanager
    def _without_begin(self) -> Iterator[None]:
        """Saves the two round trips of a transaction that would hold only one request."""
        saves = not self.driver.autocommit and self.driver.status == psycopg2.extensions.STATUS_READY
        if saves:
            self.driver.autocommit = True
        try:
            yield
        finally:
            if saves and not self.driver.closed:
                self.driver.autocommit = False

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        return postgresql_reads.read(self, filled(self.syntax, sql, parameters) if parameters else sql, limit)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        return postgresql_reads.cells(self, filled(self.syntax, sql, parameters) if parameters else sql, limit)

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return postgresql_reads.column(field, pl.Series(cells, dtype=pl.String))

    def query_each(self, sql: str, rows: Sequence[Row], limit: int = 0) -> Generator[Batch, None, None]:
        with self.using():
            yield from postgresql_reads.read_each(self, sql, rows, limit)

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        name = self.string_literal(self.qualified(schema, sequence))
        return self.fetch(f"SELECT nextval({name}) FROM generate_series(1, {count})")[0].values

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        """As for the JDBC driver, it is a function, whose OUT arguments are its result's columns."""
        return self.cells(f"SELECT * FROM {procedure}({', '.join(given)}) AS result")

    def inserts_with_keys(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, key: TableColumn | None = None
    ) -> Callable[[range], Sequence[int | None]]:
        """Kettle converts whatever the column holds to an Integer."""
        tuples, head = self.tuples(batch), insert_into(table, columns)
        tail = f" RETURNING {(key or table.columns[0]).sql}"

        def send(rows: range) -> list[int | None]:
            keys = []
            for values in self.joined(tuples[rows.start : rows.stop]):
                keys += self._keys(self.cells(head + values + tail))
            return keys or [None] * len(rows)  # a trigger has taken the row

        return send

    def _keys(self, returned: Cells) -> list[int | None]:
        field = returned.fields[0]
        if field.type == Type.INTEGER:
            return [key and int(key) for (key,) in returned.rows]
        try:
            return self.batch(returned)[0].to(Type.INTEGER).to_list()
        except BadRows as bad:
            raise KettleError(f"The column [{field.name}] is returned as the generated key: {bad}") from None

    def rewritten_inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send | None:
        if not self.connection.switch("reWriteBatchedInserts"):
            return None
        head = insert_into(table, columns)
        tuples = RowTexts(self.tuples(batch), ",")

        def send(rows: range) -> None:
            while rows:
                count = min(_REWRITTEN_ROWS, 1 << (len(rows).bit_length() - 1))
                self.execute_text(head + tuples[rows[:count]].decode())
                rows = rows[count:]

        return send

    def _pipelined(self, statements: Sequence[str], going_on: bool) -> Turn | None:
        return None if self.autocommit else postgresql_turns.run(self, statements, going_on)

    def texts(self, column: Column, zoned: bool = True) -> pl.Series:
        """The values of a `storable` column as PostgreSQL reads them from text."""
        if column.field.type.is_temporal:
            return with_infinities(column, lambda finite: moment_texts(finite, digits=9, offset=zoned))
        if column.field.type == Type.BINARY:
            return "\\x" + column.values.bin.encode("hex")
        return column.values.cast(pl.String)

    def literals(self, column: Column) -> pl.Series:
        """Typed as the JDBC driver types its parameters: dates are left for the server to infer."""
        kind, texts = column.field.type, self.texts(column)
        untyped = kind == Type.STRING and self.connection.option("stringtype") == "unspecified"
        cast = f"::{_CASTS[kind]}" if kind in _CASTS and not untyped else ""
        if kind.is_numeric or kind.is_temporal:
            return enclosed(texts, "'", f"'{cast}", null=f"NULL{cast}")
        return enclosed(texts, "E'", f"'{cast}", _ESCAPES, f"NULL{cast}")

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        pairs = list(zip(map(self.storable, batch.columns), columns, strict=True))
        if not table.plain or not all(postgresql_copy.acts_as_insert(self, *pair) for pair in pairs):
            return super().inserts(table, columns, batch)
        texts = [postgresql_copy.texts(self, *pair) for pair in pairs]
        fits_arrays = postgresql_arrays.can_hold(columns)
        copies = functools.cache(lambda: postgresql_copy.copies(self, table, columns, texts))
        arrays = functools.cache(lambda: postgresql_arrays.Arrays(table, columns, texts))

        @functools.cache
        def inserts() -> Send:
            """The server reads literals without a type as COPY reads its texts, and sooner than typed ones."""
            literals = [enclosed(each.cast(pl.String), "E'", "'", _ESCAPES) for each in texts]
            return self.writes(insert_into(table, columns), side_by_side(literals, ",", "(", ")"))

        def send(rows: range) -> None:
            small = self._held is not None and len(rows) * len(columns) <= _FEW_VALUES
            if small and len(rows) < _FEW_ROWS:
                inserts()(rows)
            elif small and fits_arrays and len(sql := arrays().insert(rows)) <= self.statement_bytes:
                self.execute_text(sql)
            elif self._held == [] and not self._held_copy:
                self._held_copy = functools.partial(copies(), rows)
            else:
                copies()(rows)

        return send
