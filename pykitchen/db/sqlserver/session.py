"""Microsoft SQL Server, through pymssql, for connections of jTDS and of Microsoft's own JDBC driver."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import polars as pl
import pymssql
from pymssql._mssql import MSSQLDriverException, MSSQLException

from pykitchen.core.stop import Stop
from pykitchen.db.first_rows import typed_by_first_rows
from pykitchen.db.link import Savepoint, hang_up
from pykitchen.db.listings import Listings
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.objects import field_by_value, from_objects
from pykitchen.db.session import FETCH_ROWS, Argument, Cells, Row, insert_into
from pykitchen.db.sqlserver import login, values
from pykitchen.db.sqlserver.catalogue import SQLServerReader
from pykitchen.db.sqlserver.names import SQLServerNames
from pykitchen.db.sqlserver.procedures import call_script
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_DESCRIBE = (
    "SELECT system_type_name, precision, scale FROM sys.dm_exec_describe_first_result_set({}, NULL, 0)"
    " WHERE is_hidden = 0 ORDER BY column_ordinal"
)
_LOST = {596, 1105, 1205, 1222, 9002, 20003, 20004, 20006, 20017, 20047}

_waiting = threading.local()
pymssql.set_wait_callback(lambda descriptor: setattr(_waiting, "descriptor", descriptor))


class SQLServer(SQLServerNames, LiteralSession):
    driver_error = pymssql.Error
    savepoints = Savepoint("SAVE TRANSACTION pykitchen", "ROLLBACK TRANSACTION pykitchen", release="")
    statement_rows = 200
    """The server compiles long batches slowly."""
    statement_a_row = True
    numbering_lock = ("SELECT TOP 1 1 FROM {} WITH (TABLOCKX, HOLDLOCK)", "")
    catalogue_reader = SQLServerReader
    listings = Listings(
        catalogs="SELECT '', name FROM sys.databases",
        schemas="SELECT '', name FROM sys.schemas",
        tables="SELECT schema_name(schema_id), name FROM sys.tables",
        views="SELECT schema_name(schema_id), name FROM sys.views",
        procedures="SELECT schema_name(schema_id), name FROM sys.procedures",
        synonyms="SELECT schema_name(schema_id), name FROM sys.synonyms",
        primary_keys=Listings().primary_keys.upper(),
    )
    _descriptor: int
    _described: tuple[str, Sequence[Row]]
    """The latest query, and the types of its columns."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        login.check(connection)

    def _connect(self) -> Any:
        return pymssql.connect(**login.arguments(self.connection))

    def _configure(self) -> None:
        """That also tells which socket is ours."""
        self.execute(login.settings(self.connection))
        self._descriptor = _waiting.descriptor

    def _serve(self, stop: Stop) -> None:
        super()._serve(stop)
        self._described = ("", ())

    def _keep(self) -> bool:
        with _translated():
            self.driver.autocommit(True)
        return True

    def _begin(self) -> None:
        with _translated():
            self.driver.autocommit(False)

    def _abort(self) -> None:
        with _translated():
            self.driver.rollback()

    def _cancel(self) -> None:
        """The driver's own way is not safe from another thread. The server stops when its client hangs up."""
        hang_up(self._descriptor)

    def _message(self, error: Exception) -> str:
        said = _number_and_text(error)[1]
        return " ".join(re.sub(r"DB-Lib error message \d+, severity \d+:|General SQL Server error.*", "", said).split())

    def _is_lost(self, error: Exception) -> bool:
        is_closed = isinstance(error, pymssql.InterfaceError) or isinstance(error.__context__, MSSQLDriverException)
        return is_closed or _number_and_text(error)[0] in _LOST

    def string_literal(self, text: str) -> str:
        return str(self.literals(Column.of(Field("text"), [text])).item())

    def literals(self, column: Column) -> pl.Series:
        return values.literals(column, self.connection)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        """A statement for each row: triggers fire once a statement, and the rows of one list take a common type."""
        return self.writes("", insert_into(table, columns) + self.tuples(batch), separator=";")

    def execute_text(self, sql: str) -> int:
        return self.execute(sql)

    def execute(self, sql: str, parameters: Row = ()) -> int:
        """A script's later statements only run, and fail, as their results are read."""
        with self.using(), closing(self.driver.cursor()) as cursor:
            self._send(cursor, sql, parameters)
            touched = max(int(cursor.rowcount), 0)
            while cursor.description and cursor.nextset():
                pass
            return touched

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        self._send(cursor, f"{sql}; SELECT scope_identity()", row)
        return cursor.fetchall()[0][0]

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        if any(type(cell).__name__ == "UUID" for cell in cells):  # JDBC gives them in capitals
            cells = [cell and str(cell).upper() for cell in cells]
        return from_objects(field, cells)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        text = self.bound(sql, parameters)
        if self._described[0] != sql:
            self._described = sql, self._types(text)
        with closing(self.driver.cursor()) as cursor:
            cursor.execute(text)
            if not (description := cursor.description):
                yield Cells((), ())
                return
            count = 0
            rows = iter(cursor.fetchone, None)  # a fetch after the end would give the rows of the next result
            parts = sizes.gathered_from(rows, FETCH_ROWS, limit)
            for cells in self._typed([column[0] for column in description], parts):
                count += len(cells.rows)
                yield cells
            while not 0 < limit == count and cursor.nextset():
                pass

    def _typed(self, names: Sequence[str], parts: Iterator[Sequence[Row]]) -> Iterator[Cells]:
        def by_values(rows: Sequence[Row]) -> list[Field]:
            return [field_by_value(name, [row[n] for row in rows], self.connection) for n, name in enumerate(names)]

        _, types = self._described
        if len(types) != len(names):
            return typed_by_first_rows(parts, by_values)
        fields = [values.field(name, kind, self.connection) for name, kind in zip(names, types, strict=True)]
        return (Cells(fields, rows) for rows in parts)

    def _types(self, sql: str) -> Sequence[Row]:
        """The driver does not tell them. Since 2012 the server does, unless the query makes temporary tables."""
        with suppress(pymssql.DatabaseError), closing(self.driver.cursor()) as cursor:
            cursor.execute(_DESCRIBE.format("N'" + sql.replace("'", "''") + "'"))
            return [row for row in cursor.fetchall() if row[0]]
        return ()

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        one = f"SELECT CAST(NEXT VALUE FOR {self.qualified(schema, sequence)} AS bigint)"
        rows: list[Any] = []
        for start in range(0, count, 1000):
            rows += self.cells(f"{one} FROM (VALUES {','.join(['(0)'] * min(1000, count - start))}) AS n(n)").rows
        return pl.Series([row[0] for row in rows], dtype=pl.Int64)

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        with self.using(), closing(self.driver.cursor()) as cursor:
            cursor.execute(call_script(procedure, arguments, result, given))
            last: Sequence[Row] = ()
            while cursor.description:  # the procedure's own results come first
                last = cursor.fetchall()
                if not cursor.nextset():
                    break
        kinds = [argument.type for argument in arguments if argument.returned]
        if result:
            kinds.insert(0, result)
        return Cells([Field("value", kind) for kind in kinds], last)


@contextmanager
def _translated() -> Iterator[None]:
    """Beginning and rolling back raise the errors of the driver's lower layer, which are not those of the DB-API."""
    try:
        yield
    except MSSQLException as error:
        raise pymssql.InterfaceError(*error.args) from None


def _number_and_text(error: Exception) -> tuple[int, str]:
    """A failed commit has them only in the error that it wraps."""
    said: Any = (error.__context__ if isinstance(error.__context__, MSSQLException) else error).args
    while isinstance(said, tuple) and said and isinstance(said[0], tuple):
        said = said[0]
    if len(said) == 2 and isinstance(said[0], int):
        return said[0], said[1]
    return 0, str(error)
