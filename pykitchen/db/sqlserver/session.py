"""Microsoft SQL Server, through pymssql, for connections of jTDS and of Microsoft's own JDBC driver."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from decimal import ROUND_HALF_UP, Context, Decimal
from typing import Any

import polars as pl
import pymssql
from pymssql._mssql import MSSQLDriverException, MSSQLException

from pykitchen.core.stop import Stop
from pykitchen.db.catalog import Catalog
from pykitchen.db.jdbc_escapes import Escapes
from pykitchen.db.link import hang_up
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.objects import field_by_value, from_objects
from pykitchen.db.session import FETCH_ROWS, Argument, Cells, Row, Send, fetched, filled, insert_into
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import (
    UNLIMITED,
    date_field,
    decimal_field,
    enclosed,
    integer_field,
    moment_texts,
    number_literals,
    timestamp_field,
)
from pykitchen.db.sqlserver import login as sqlserver_login
from pykitchen.db.sqlserver.catalogue import SQLServerReader
from pykitchen.db.table import Table, TableColumn
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import each
from pykitchen.values.fields import Field, SqlType, Type

_DESCRIBE = (
    "SELECT system_type_name, precision, scale FROM sys.dm_exec_describe_first_result_set({}, NULL, 0)"
    " WHERE is_hidden = 0 ORDER BY column_ordinal"
)
_INTEGER_SIZES = {"tinyint": 1, "smallint": 2, "int": 4, "bigint": 8}
_TYPES = {"bit": Type.BOOLEAN, "float": Type.NUMBER, "real": Type.NUMBER}
_TYPES |= dict.fromkeys(("binary", "varbinary", "image", "timestamp", "geography", "geometry"), Type.BINARY)
_DECLARED = {Type.INTEGER: "bigint", Type.NUMBER: "float", Type.BIGNUMBER: "decimal(38, 10)", Type.BOOLEAN: "bit"}
_DECLARED |= {Type.DATE: "datetime2", Type.TIMESTAMP: "datetime2", Type.BINARY: "varbinary(max)"}
_ESCAPES = {"'": "''", "\\\n": "\\\\\n\n", "\\\r\n": "\\\\\r\n\r\n", "\0": "'+NCHAR(0)+N'"}
"""In a literal, a backslash at the end of a line removes itself and the line break."""
_MOST_DIGITS = 38
_LOST = {596, 1105, 1205, 1222, 9002, 20003, 20004, 20006, 20017, 20047}

_waiting = threading.local()
pymssql.set_wait_callback(lambda descriptor: setattr(_waiting, "descriptor", descriptor))


class SQLServer(LiteralSession):
    syntax = Syntax(bracket_names=True)
    escapes = Escapes(calls={"call": "EXEC {name} {arguments}"})
    """The server reads the others itself."""
    quotes = ("[", "]")
    driver_error = pymssql.Error
    savepoints = ("SAVE TRANSACTION pykitchen", "ROLLBACK TRANSACTION pykitchen", "")
    statement_rows = 200
    """The server compiles long batches slowly."""
    statement_a_row = True
    catalogue_reader = SQLServerReader
    catalog = Catalog(
        catalogs="SELECT '', name FROM sys.databases",
        schemas="SELECT '', name FROM sys.schemas",
        tables="SELECT schema_name(schema_id), name FROM sys.tables",
        views="SELECT schema_name(schema_id), name FROM sys.views",
        procedures="SELECT schema_name(schema_id), name FROM sys.procedures",
        synonyms="SELECT schema_name(schema_id), name FROM sys.synonyms",
        primary_keys=Catalog().primary_keys.upper(),
    )

    @classmethod
    def check(cls, connection: Connection) -> None:
        sqlserver_login.check(connection)

    def _connect(self) -> Any:
        return pymssql.connect(**sqlserver_login.arguments(self.connection))

    def _configure(self) -> None:
        """That also tells which socket is ours."""
        self.execute(sqlserver_login.settings(self.connection))
        self._descriptor = _waiting.descriptor

    def _serve(self, stop: Stop) -> None:
        super()._serve(stop)
        self._described: tuple[str, Sequence[Row]] = ("", ())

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
        kind, values = column.field.type, column.values
        if kind == Type.BINARY:
            return ("0x" + values.bin.encode("hex")).fill_null("CAST(NULL AS varbinary)")
        if kind.is_temporal:  # with a T, the spelling is read alike in every language; jTDS sends the older type
            jtds = self.connection.type == "MSSQL"
            texts = "'" + moment_texts(column, digits=3 if jtds else 7).str.replace(" ", "T") + "'"
            texts = texts.str.replace(r"^('[0-9-]+)'$", "${1}T00:00:00'")
            return "CAST(" + texts.fill_null("NULL") + f" AS {'datetime' if jtds else 'datetime2'})"
        if kind == Type.BOOLEAN:
            return values.cast(pl.Int8).cast(pl.String).fill_null("NULL")
        if kind == Type.BIGNUMBER and (values.str.len_bytes() > _MOST_DIGITS).any():
            column = Column(column.field, each(values, _fitted, pl.String))
        if kind.is_numeric:  # `a-?` must not become a comment
            return number_literals(column).str.replace("^-", " -")
        prefix = "N" * self.connection.switch("sendStringParametersAsUnicode", True)
        return enclosed(values, f"{prefix}'", "'", _ESCAPES)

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
        text = filled(self.syntax, sql, parameters) if parameters else sql
        if self._described[0] != sql:
            self._described = sql, self._types(text)
        with closing(self.driver.cursor()) as cursor:
            cursor.execute(text)
            if not (description := cursor.description):
                yield Cells((), ())
                return
            fields, types, count = None, self._described[1], 0
            for rows in fetched(cursor, limit):
                fields = fields or [
                    field(column[0], types[n], self.connection)
                    if len(types) == len(description)
                    else field_by_value(column[0], [row[n] for row in rows], self.connection)
                    for n, column in enumerate(description)
                ]
                count += len(rows)
                yield Cells(fields, rows)
                if len(rows) < FETCH_ROWS:  # a fetch after the end would give the rows of the next result
                    break
            while not 0 < limit == count and cursor.nextset():
                pass

    def _types(self, sql: str) -> Sequence[Row]:
        """The driver does not tell them. Since 2012 the server does, unless the query makes temporary tables."""
        with suppress(pymssql.DatabaseError), closing(self.driver.cursor()) as cursor:
            cursor.execute(_DESCRIBE.format("N'" + sql.replace("'", "''") + "'"))
            return [row for row in cursor.fetchall() if row[0]]
        return ()

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        one, rows = f"SELECT CAST(NEXT VALUE FOR {self.qualified(schema, sequence)} AS bigint)", list[Any]()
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
        kinds = [kind for kind in (result, *(argument.type for argument in arguments if argument.returned)) if kind]
        return Cells([Field("value", kind) for kind in kinds], last)


def _fitted(number: str) -> str:
    """The JDBC drivers round off the decimals for which the server has no room."""
    whole, _, decimals = number.partition(".")
    room = _MOST_DIGITS - len(whole.lstrip("-0"))
    if not 0 <= room < len(decimals):
        return number
    rounded = Decimal(number).quantize(Decimal(1).scaleb(-room), ROUND_HALF_UP, Context(_MOST_DIGITS + 1))
    return _fitted(f"{rounded:f}")  # rounding up may have added a digit


def call_script(procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> str:
    values, lines, passed, returned = iter(given), [], [], ["@result"] * bool(result)
    if result:
        lines.append(f"DECLARE @result {_DECLARED.get(result, 'nvarchar(max)')}")
    for number, argument in enumerate(arguments):
        value = next(values) if argument.given else "NULL"
        if argument.returned or value.startswith("CAST"):  # EXEC takes no expression
            kind = argument.type if argument.returned else Type.BINARY if "varbinary" in value else Type.DATE
            lines.append(f"DECLARE @p{number} {_DECLARED.get(kind, 'nvarchar(max)')} = {value}")
            value = f"@p{number}"
        passed.append(value + " OUTPUT" * argument.returned)
        returned += [value] * argument.returned
    lines.append(f"EXEC {'@result = ' * bool(result)}{procedure} {', '.join(passed)}".rstrip())
    return "; ".join([*lines, *[f"SELECT {', '.join(returned)}"] * bool(returned)])


def field(name: str, described: Row, connection: Connection) -> Field:
    """For a type as the server names it, such as `nvarchar(20)`, with its digits and scale."""
    declared, digits, scale = described
    kind, _, length = declared.lower().rstrip(")").partition("(")
    if kind in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[kind])
    if kind in ("decimal", "numeric", "money", "smallmoney"):
        return decimal_field(name, digits, scale)
    if "datetime" in kind:
        return timestamp_field(name, scale, connection)
    if kind in ("date", "time"):
        return date_field(name, SqlType.DATE if kind == "date" else SqlType.TIME)
    if kind in _TYPES:
        return Field(name, _TYPES[kind])
    return Field(name, Type.STRING, int(length) if length.isdecimal() else 36 if "unique" in kind else UNLIMITED)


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
