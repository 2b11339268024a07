"""PostgreSQL, through psycopg2."""

import functools
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Any

import polars as pl
import psycopg2
import psycopg2.extensions

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.db.errors import DatabaseError, SessionLost
from pykitchen.db.literal_session import Answer, LiteralSession, Turn
from pykitchen.db.postgresql import arrays, cancel, copy, login, reads, turns, values
from pykitchen.db.postgresql.catalogue import PostgreSQLReader, for_version
from pykitchen.db.postgresql.names import PostgreSQLNames
from pykitchen.db.row_texts import RowTexts, side_by_side, tabbed_lines
from pykitchen.db.session import Argument, Cells, Row, insert_into
from pykitchen.db.sql_values import enclosed
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_BEGUN = psycopg2.extensions.STATUS_BEGIN
_IDLE = psycopg2.extensions.TRANSACTION_STATUS_IDLE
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


class PostgreSQL(PostgreSQLNames, LiteralSession):
    """Also Greenplum and KingbaseES."""

    driver_error = psycopg2.Error
    errors_end_transaction = True
    can_reset = True
    numbering_lock = ("LOCK TABLE {} IN SHARE ROW EXCLUSIVE MODE", "")
    snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ READ ONLY"
    catalogue_reader = PostgreSQLReader
    pipelines = True
    returns_many_keys = True
    _held: list[str] | None = None
    _held_copy: Callable[[], object] | None = None
    """It comes before the statements that are held."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        login.check(connection)

    def _connect(self) -> Any:
        driver = psycopg2.connect(**login.arguments(self.connection), cursor_factory=_Cursor)
        driver.autocommit = True
        return driver

    def _configure(self) -> None:
        with self.driver.cursor() as cursor:
            login.configure(cursor, self.connection)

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
            held: list[str] = []
            self._held = held
            try:
                yield
            finally:
                send_copy = self._held_copy
                self._held = None
                self._held_copy = None
            with nullcontext() if send_copy and held else self._without_begin():
                if send_copy:
                    send_copy()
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
        if send_copy := self._held_copy:
            held = self._held
            self._held = None
            self._held_copy = None
            send_copy()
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
        cancel.interrupt(self.driver, self.connection)

    def _message(self, error: Exception) -> str:
        said = getattr(error, "diag", None)
        if said is None or not said.message_primary:
            return " ".join(str(error).split())
        return turns.sentences([said.message_primary, said.message_detail, said.message_hint])

    def _is_lost(self, error: Exception) -> bool:
        """Also when the server lacks resources, or an operator or another transaction ended the statement."""
        return (getattr(error, "pgcode", None) or "08").startswith(turns.LOST)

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
            TableColumn(self.delimited(column), values.field(column, oid, modifier, self.connection), kind)
            for *_, column, oid, modifier, kind in rows
        ]
        sql, plain, *_ = rows[0]
        is_bare = all(column_is_bare for _, _, column_is_bare, *_ in rows)
        return Table(sql, tuple(columns), plain=plain, inert=plain and is_bare)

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
        return reads.read(self, self.bound(sql, parameters), limit)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        return reads.cells(self, self.bound(sql, parameters), limit)

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return values.column(field, pl.Series(cells, dtype=pl.String))

    def query_each(self, sql: str, rows: Sequence[Row], limit: int = 0) -> Generator[Batch, None, None]:
        with self.using():
            yield from reads.read_each(self, sql, rows, limit)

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
        tuples = self.tuples(batch)
        head = insert_into(table, columns)
        tail = f" RETURNING {(key or table.columns[0]).sql}"

        def send(rows: range) -> list[int | None]:
            keys = []
            for part in self.joined(tuples[rows.start : rows.stop]):
                keys += self._keys(self.cells(head + part + tail))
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
        tuples = RowTexts.joined(self.tuples(batch), ",")

        def send(rows: range) -> None:
            while rows:
                count = min(_REWRITTEN_ROWS, 1 << (len(rows).bit_length() - 1))
                self.execute_text(head + tuples[rows[:count]].decode())
                rows = rows[count:]

        return send

    def _pipelined(self, statements: Sequence[str], going_on: bool) -> Turn | None:
        return None if self.autocommit else turns.run(self, statements, going_on)

    def key_clause(self, table: Table) -> str | None:
        first = table.columns[0]
        return f" RETURNING {first.sql}" if first.type in ("int2", "int4", "int8") else None

    def _answers(self, statements: Sequence[str], with_keys: bool) -> list[Answer] | None:
        if self.autocommit or self.driver.server_version < 90500:
            return None
        return turns.answers(self, statements, with_keys)

    def literals(self, column: Column) -> pl.Series:
        return values.literals(column, self.connection)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        pairs = list(zip(map(self.storable, batch.columns), columns, strict=True))
        if not table.plain or not all(copy.acts_as_insert(self, *pair) for pair in pairs):
            return super().inserts(table, columns, batch)
        texts = [copy.texts_for(*pair) for pair in pairs]
        fits_arrays = arrays.can_hold(columns)
        types = [column.field.type for column, _ in pairs]
        copies = functools.cache(lambda: copy.copies(self, table, columns, tabbed_lines(texts, types)))
        as_arrays = functools.cache(lambda: arrays.Arrays(table, columns, texts))
        if len(batch) * len(columns) > _FEW_VALUES:
            copies()  # now, while the server is still busy with the batch before

        @functools.cache
        def inserts() -> Send:
            """The server reads literals without a type as COPY reads its texts, and sooner than typed ones."""
            literals = [enclosed(each.cast(pl.String), "E'", "'", values.ESCAPES) for each in texts]
            return self.writes(insert_into(table, columns), side_by_side(literals, ",", "(", ")"))

        def send(rows: range) -> None:
            small = self._held is not None and len(rows) * len(columns) <= _FEW_VALUES
            if small and len(rows) < _FEW_ROWS:
                inserts()(rows)
            elif small and fits_arrays and len(sql := as_arrays().insert(rows)) <= self.statement_bytes:
                self.execute_text(sql)
            elif self._held == [] and not self._held_copy:
                self._held_copy = functools.partial(copies(), rows)
            else:
                copies()(rows)

        return send
