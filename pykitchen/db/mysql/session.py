"""MySQL and MariaDB, through PyMySQL."""

import re
import threading
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, suppress
from typing import Any

import polars as pl
import pymysql
from pymysql.constants import SERVER_STATUS

from pykitchen.core import threads
from pykitchen.core.stop import Stop
from pykitchen.db.cached import cached_property
from pykitchen.db.errors import DatabaseError
from pykitchen.db.link import hang_up
from pykitchen.db.listings import Listings
from pykitchen.db.literal_session import Answer, LiteralSession, Turn
from pykitchen.db.mysql import binary, blobs, driver, login, server, settings, turns, values
from pykitchen.db.mysql.catalogue import MySQLReader
from pykitchen.db.mysql.loads import Loader
from pykitchen.db.mysql.names import ESCAPING, PLAIN, MySQLNames
from pykitchen.db.session import FETCH_ROWS, Argument, Cells, Row, insert_one
from pykitchen.db.sql_moments import SMALL, moment_texts
from pykitchen.db.sql_values import enclosed, number_literals
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.storage import locate
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type
from pykitchen.values.python import flattened

_LOST = {
    *(3, 1021, 1026, 1030, 1037, 1041, 1114, 1180, 1197, 1206),  # the server is out of room or memory
    *(1047, 1053, 1792, 1836),  # it is not ready, shuts down or is read-only
    *(1205, 1213, 1317, 1927, 1969, 3024, 4031),  # a time limit, another transaction or an operator
}
_PREVENTED_BY_OPTION = 1290
_LOCAL_FILE = re.compile(r"""\bLOCAL\s+INFILE\s*(['"])((?:(?!\1)[^\\]|\1\1|\\.)*)\1""", re.IGNORECASE)


class MySQL(MySQLNames, LiteralSession):
    driver_error = pymysql.Error
    can_reset = True
    errors_abort = False
    undoes_all = False
    pipelines = True
    numbers_nulls = True
    returns_many_keys = True
    snapshot = "SET TRANSACTION ISOLATION LEVEL REPEATABLE READ"
    numbering_lock = ("DO GET_LOCK('pykitchen numbers', 31536000)", "DO RELEASE_LOCK('pykitchen numbers')")
    """LOCK TABLES needs a privilege of its own, and a locking read can deadlock with another's insert."""
    statement_bytes = 1_000_000
    """With its head, a statement fits the 1 MiB to which old servers limit a packet."""
    statements_a_sweep = 100
    """Their answers fit in the sockets' buffers, or the server would wait for us to read while we wait for it."""
    listings = Listings(
        catalogs=Listings().schemas,
        schemas="",
        primary_keys=(
            "SELECT table_schema, table_name, column_name FROM information_schema.key_column_usage"
            " WHERE constraint_name = 'PRIMARY' ORDER BY ordinal_position"
        ),
        default_schema="SELECT database()",
    )
    _zone: str
    _day_zone: str
    _row_limit: int
    _binary_readers: set[int]
    """The threads of the steps that need the binary protocol."""
    _binary_columns: Sequence[Any]
    _loaders: dict[tuple[str, ...], Loader]

    @classmethod
    def check(cls, connection: Connection) -> None:
        login.check(connection)
        values.for_zero_dates(connection)

    def _connect(self) -> Any:
        self._zone = login.wall_clock_zone(self.connection)
        self._day_zone = values.day_zone(self.connection)
        insists = login.tls_mode(self.connection) != login.Tls.IF_OFFERED
        return driver.connect(login.arguments(self.connection), insists)

    def _configure(self) -> None:
        self._row_limit = 0
        settings.configure(self.driver, self.connection, self.syntax)
        if self.connection.database:  # a reset does not undo USE
            settings.use_database(self.driver, self.connection, self.delimited(self.connection.database))
        self._note_mode()
        for statement in self.syntax.statements(self.connection.option("initSql")):
            self.execute(statement)

    def _serve(self, stop: Stop) -> None:
        super()._serve(stop)
        self._binary_readers = set()
        self._binary_columns = ()
        self._loaders = {}

    def _keep(self) -> bool:
        self.driver.query("ROLLBACK")
        self.driver.autocommit(True)
        return True

    def _reset(self) -> bool:
        driver.reset(self.driver)
        return bool(self.connection.database)

    def _note_mode(self) -> None:
        plain = self.driver.server_status & SERVER_STATUS.SERVER_STATUS_NO_BACKSLASH_ESCAPES
        self.syntax = PLAIN if plain else ESCAPING

    def _begin(self) -> None:
        self.driver.autocommit(False)

    def begin_snapshot(self, table: str) -> bool:
        """MyISAM has none."""
        sql = "SELECT engine FROM information_schema.tables WHERE table_schema = DATABASE() AND table_name = ?"
        return self.fetch(sql, self.text_parameters(table)).text_rows() == [("InnoDB",)] and super().begin_snapshot(
            table
        )

    def _abort(self) -> None:
        """The server warns if a table has kept its rows."""
        with self.driver.cursor() as cursor:
            cursor.execute("ROLLBACK")
            if cursor.warning_count:
                self._note_commit()

    def _cancel(self) -> None:
        """That takes a second login, for which whoever asks for the stop must not have to wait."""
        threads.start(self._kill_query)

    def warnings(self) -> list[tuple[str, int, str]]:
        """The level, code and message of each that the latest statement gave."""
        with self.using():
            return list(self.driver.show_warnings())

    def _kill_query(self) -> None:
        with suppress(pymysql.Error, OSError), closing(self._connect()) as other:
            other.query(f"KILL QUERY {self.driver.thread_id()}")
        with suppress(OSError, AttributeError):  # it may have been closed meanwhile
            hang_up(driver.file_number(self.driver))

    def _message(self, error: Exception) -> str:
        return str(error.args[-1] if error.args else error) or "The connection is closed"

    def _is_lost(self, error: Exception) -> bool:
        is_read_only = error.args[:1] == (_PREVENTED_BY_OPTION,) and "read-only" in self._message(error)
        return not self.driver.open or is_read_only or error.args[0] in _LOST

    def reader(self) -> MySQLReader:
        return MySQLReader(self, lambda sql: self.cells(sql).rows)

    def execute(self, sql: str, parameters: Row = ()) -> int:
        if self.syntax.first_word(sql) == "LOAD" and (named := _LOCAL_FILE.search(sql)):
            name = re.sub(rf"{named[1]}({named[1]})|\\(.)", r"\1\2", named[2])
            with locate(name).read() as content, self.using():
                return driver.load(self.driver, sql, content).rows
        with self.lock:
            touched = super().execute(sql, parameters)
            self._note_mode()
            if settings.sets_charset(sql):
                with self.using():
                    settings.restore_charset(self.driver, self.connection)
            return touched

    def _execute_encoded(self, sql: bytes) -> None:
        with self.using(), self.driver.cursor() as cursor:
            cursor.execute(sql)

    def _pipelined(self, statements: Sequence[str], going_on: bool) -> Turn | None:
        return turns.run(self, statements)

    def key_clause(self, table: Table) -> str:
        return ""

    def _answers(self, statements: Sequence[str], with_keys: bool) -> list[Answer] | None:
        if not self._is_genuine:
            return None
        with self.using():
            return list(map(self._answer, driver.answers(self.driver, statements)))

    def _answer(self, given: int | Exception) -> Answer:
        if isinstance(given, int):
            return given or None
        if self._is_lost(given):
            driver.drop(self.driver)  # each of the other statements might wait for the same lock
            self._note_commit()  # no rollback will tell whether a table keeps its rows
            raise given
        return self.reported(self._message(given))

    @cached_property
    def _is_genuine(self) -> bool:
        """Proxies and Aurora may lose a query that comes before the answer to the last, and others prepare nothing."""
        with self.using():
            return server.is_genuine(self.driver)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        if (long := blobs.long_blobs(columns, batch)) and self._is_genuine:
            return blobs.BlobInserts(self, table, columns, batch, long)
        target = (table.sql, *(column.sql for column in columns))
        if target not in self._loaders:
            self._loaders[target] = Loader(self, table, columns)
        return self._loaders[target].inserts(batch)

    def inserts_with_keys(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, key: TableColumn | None = None
    ) -> Callable[[range], Sequence[int | None]]:
        """A statement for each row, since the keys of one need not follow each other."""
        sql = insert_one(table, columns)
        rows = self.parameters(batch)
        keys: list[int | None] = [None] * len(batch)
        in_turn = self.in_turn(lambda row: (sql, rows[row]), keys)

        def send(some: range) -> list[int | None]:
            if failure := in_turn(some, False):
                error = DatabaseError(failure.message)
                error.suspect = failure.row - some.start
                raise error
            return keys[some.start : some.stop]

        return send

    def rewritten_inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send | None:
        return self.inserts(table, columns, batch) if self.connection.switch("rewriteBatchedStatements") else None

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        """MariaDB has sequences; MySQL will refuse."""
        one = f"SELECT NEXTVAL({self.qualified(schema, sequence)})"
        rows: list[Any] = []
        for start in range(0, count, 500):
            rows += self.cells(" UNION ALL ".join([one] * min(500, count - start))).rows
        return pl.Series([int(row[0]) for row in rows], dtype=pl.Int64)

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        remaining = iter(given)
        literals = [next(remaining) if argument.given else "NULL" for argument in arguments]
        if result:
            return self.cells(f"SELECT {procedure}({', '.join(literals)})")
        returned = {n: f"@pykitchen_{n}" for n, argument in enumerate(arguments) if argument.returned}
        if returned:
            self.execute_text("SET " + ", ".join(f"{name} = {literals[n]}" for n, name in returned.items()))
        passed = [returned.get(place, literal) for place, literal in enumerate(literals)]
        self.execute_text(f"CALL {procedure}({', '.join(passed)})")
        return self.cells("SELECT " + ", ".join(returned.values())) if returned else Cells((), [()])

    def _tells_zone(self, field: Field) -> bool:
        """Connector/J 5 does so only for a date without a time. With 8's way, look-ups would miss their days."""
        is_told = self.connection.type == "MARIADB" or field.precision == 1
        return field.zone == self._day_zone or (super()._tells_zone(field) and is_told)

    def storable(self, column: Column) -> Column:
        column = super().storable(column)
        if not column.field.type.is_temporal:
            return column
        if self._day_zone and not column.field.zone and values.is_day(column.field):
            column = column.but(zone=self._day_zone)
        return column if values.sends_fractions(self.connection) else values.in_whole_seconds(column)

    def literals(self, column: Column) -> pl.Series:
        kind = column.field.type
        if kind == Type.BINARY:
            return enclosed(column.values.bin.encode("hex"), "x'", "'")
        if kind.is_temporal:
            return enclosed(moment_texts(column, zone=self._zone), "'", "'")
        if kind == Type.NUMBER and not binary.is_used(self.connection, with_parameters=True):
            return values.double_literals(column)
        if kind.is_numeric or kind == Type.BOOLEAN:
            return number_literals(column)
        escapes = {"\\": "\\\\", "'": "''"} if self.syntax.backslash_escapes else {"'": "''"}
        return enclosed(column.values, "'", "'", escapes)

    def _send(self, cursor: Any, sql: str, parameters: Row, limit: int = 0) -> None:
        self._limit_rows(limit)
        super()._send(cursor, sql, parameters)

    def _limit_rows(self, limit: int) -> None:
        """The server has to know a limit, since a result that it has begun can only be read to its end."""
        if limit != self._row_limit:
            self.driver.query(f"SET sql_select_limit = {limit or 'DEFAULT'}")
            self._row_limit = limit

    def expect(self, sql: str, with_parameters: bool) -> None:
        if binary.is_used(self.connection, with_parameters):
            with suppress(DatabaseError), self.using():  # running it will tell what is wrong
                if binary.gives_floats(self.driver, sql):
                    self._binary_readers.add(threading.get_ident())

    @property
    def reads_binary(self) -> bool:
        return threading.get_ident() in self._binary_readers

    @property
    def last_columns(self) -> Sequence[Any]:
        """The server's description of the result that was read last. A procedure ends with a status, which has none."""
        if self.reads_binary:
            return self._binary_columns
        return driver.last_columns(self.driver)

    def _binary_cells(self, sql: str, limit: int) -> Iterator[Cells]:
        self._limit_rows(limit)
        with binary.result(self.driver, sql) as (columns, rows):
            self._binary_columns = columns
            fields = [values.field(packet, self.connection) for packet in columns]
            for some in sizes.gathered_from(rows, FETCH_ROWS, limit):
                yield Cells(fields, some)

    def _cells(self, sql: str, parameters: Row, limit: int, decode: bool = True) -> Iterator[Cells]:
        if self.reads_binary:
            return self._binary_cells(self.bound(sql, parameters), max(limit, 0))
        return self._text_cells(sql, parameters, limit, decode)

    def _text_cells(self, sql: str, parameters: Row, limit: int, decode: bool) -> Iterator[Cells]:
        cursor = self.driver.cursor(pymysql.cursors.SSCursor)
        self._send(cursor, sql, parameters, max(limit, 0))
        try:
            if cursor.description is None:
                yield Cells((), ())
                return
            fields = [values.field(packet, self.connection) for packet in driver.last_columns(self.driver)]
            count = 0
            for rows in driver.rows(self.driver, cursor, decode):
                if limit <= 0 or count < limit:  # a query's own LIMIT wins over the session's
                    yield Cells(fields, rows[: limit - count] if limit > 0 else rows)
                count += len(rows)
        finally:
            unwanted_rest = driver.has_unread_rows(cursor) and self.autocommit
            if self.driver.open and not unwanted_rest:
                cursor.close()
            else:
                driver.abandon(self.driver, cursor)

    def fetch(self, sql: str, parameters: Row = (), limit: int = 0) -> Batch:
        return super().fetch(sql, parameters, limit).settled()

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return self._unchecked(field, cells).settled()

    def _unchecked(self, field: Field, cells: Sequence[Any]) -> Column:
        if not cells and field.sql_type != SqlType.TINYINT:  # as when a table is described
            return Column.of(field, [])
        dtype = pl.String if any(isinstance(cell, str) for cell in cells) else pl.Binary
        return values.column(field, pl.Series(cells, dtype=dtype), self.connection, self._zone)

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        """All the cells as one column of bytes, dealt out afterwards, take half the time of a column at a time."""
        for fields, rows in self._cells(sql, parameters, limit, decode=False):
            if len(rows) <= SMALL or self.reads_binary:
                yield Batch.of(self._unchecked(field, [row[n] for row in rows]) for n, field in enumerate(fields))
                continue
            cells = pl.Series(flattened(rows), dtype=pl.Binary)
            yield Batch.of(
                values.column(field, cells.gather_every(len(fields), n), self.connection, self._zone)
                for n, field in enumerate(fields)
            )
