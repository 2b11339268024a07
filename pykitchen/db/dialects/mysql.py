"""MySQL and MariaDB, through PyMySQL."""

import re
import threading
from collections.abc import Iterator, Sequence
from contextlib import closing, suppress
from dataclasses import replace
from typing import Any

import polars as pl
import pymysql
from pymysql.constants import FIELD_TYPE, FLAG, SERVER_STATUS

from pykitchen.db import options
from pykitchen.db.catalog import Catalog
from pykitchen.db.dialects import mysql_driver, mysql_login
from pykitchen.db.link import hang_up
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import Argument, Cells, Row
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import (
    decimal_field,
    enclosed,
    from_text,
    integer_field,
    moment_texts,
    number_literals,
    timestamp_field,
)
from pykitchen.db.table import Table
from pykitchen.errors import KettleError
from pykitchen.model.connection import Connection
from pykitchen.storage import locate
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_BINARY_CHARSET = 63
_INTEGER_SIZES = {
    FIELD_TYPE.TINY: 1,
    FIELD_TYPE.SHORT: 2,
    FIELD_TYPE.INT24: 3,
    FIELD_TYPE.LONG: 4,
    FIELD_TYPE.LONGLONG: 8,
}
_LOST = {1021, 1053, 1114, 1205, 1213, 1317, 1927, 4031}
_ZERO_DATES = {"exception": "", "converttonull": None, "round": "0001-01-01"}
_LOCAL_FILE = re.compile(r"""\bLOCAL\s+INFILE\s*(['"])((?:(?!\1)[^\\]|\1\1|\\.)*)\1""", re.IGNORECASE)
_PLAIN = Syntax(hash_comments=True)
_ESCAPING = Syntax(backslash_escapes=True, hash_comments=True)


class MySQL(LiteralSession):
    syntax = _ESCAPING
    quotes = ("`", "`")
    driver_error = pymysql.Error
    groups_statements = True
    catalog = Catalog(
        catalogs=Catalog().schemas,
        schemas="",
        primary_keys=(
            "SELECT table_schema, table_name, column_name FROM information_schema.key_column_usage"
            " WHERE constraint_name = 'PRIMARY' ORDER BY ordinal_position"
        ),
        default_schema="SELECT database()",
    )

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_others(connection, mysql_login.HONOURED + mysql_login.TUNING)
        options.choice(connection, "zeroDateTimeBehavior", _ZERO_DATES, "")
        mysql_login.tls_mode(connection)
        mysql_login.wall_clock_zone(connection)

    def _connect(self) -> Any:
        self._zone = mysql_login.wall_clock_zone(self.connection)
        insists = mysql_login.tls_mode(self.connection) != mysql_login.Tls.IF_OFFERED
        return mysql_driver.connect(mysql_login.arguments(self.connection), insists)

    def _configure(self) -> None:
        self._row_limit = 0
        self.driver.query(mysql_login.settings(self.connection))
        if self.connection.database:  # a reset does not undo USE
            self.driver.select_db(self.connection.database)
        self._note_mode()

    def _reset(self) -> bool:
        mysql_driver.reset(self.driver)
        return bool(self.connection.database)

    def _note_mode(self) -> None:
        plain = self.driver.server_status & SERVER_STATUS.SERVER_STATUS_NO_BACKSLASH_ESCAPES
        self.syntax = _PLAIN if plain else _ESCAPING

    def _begin(self) -> None:
        self.driver.autocommit(False)

    def _cancel(self) -> None:
        """That takes a second login, for which whoever asks for the stop must not have to wait."""
        threading.Thread(target=self._kill_query, daemon=True).start()

    def _kill_query(self) -> None:
        with suppress(pymysql.Error, OSError), closing(self._connect()) as other:
            other.query(f"KILL QUERY {self.driver.thread_id()}")
        with suppress(OSError, AttributeError):  # it may have been closed meanwhile
            hang_up(self.driver._sock.fileno())

    def _message(self, error: Exception) -> str:
        return str(error.args[-1] if error.args else error) or "The connection is closed"

    def _is_lost(self, error: Exception) -> bool:
        return not self.driver.open or error.args[0] in _LOST

    def _describe(self, schema: str, name: str) -> Table:
        sql = (
            "SELECT 1 FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine"
            " WHERE t.table_schema = ? AND t.table_name = ? AND e.transactions <> 'YES'"
        )
        schema = schema or self.connection.attribute("PREFERRED_SCHEMA_NAME")
        place = self.string_literal(self.spellings(schema)[0]) if schema else "database()"
        without_undo = self.count(sql, (place, self.string_literal(self.spellings(name)[0])))
        return replace(super()._describe(schema, name), transactional=not without_undo)

    def execute(self, sql: str, parameters: Row = ()) -> int:
        if self.syntax.first_word(sql) == "LOAD" and (named := _LOCAL_FILE.search(sql)):
            name = re.sub(rf"{named[1]}({named[1]})|\\(.)", r"\1\2", named[2])
            with locate(name).read() as content, self.using():
                return mysql_driver.load(self.driver, sql, content)
        with self.using():
            self._limit_rows(0)
            touched = super().execute(sql, parameters)
            self._note_mode()
            return touched

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        """MariaDB has sequences; MySQL will refuse."""
        one, rows = f"SELECT NEXTVAL({self.qualified(schema, sequence)})", list[Any]()
        for start in range(0, count, 500):
            rows += self.cells(" UNION ALL ".join([one] * min(500, count - start))).rows
        return pl.Series([int(row[0]) for row in rows], dtype=pl.Int64)

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        values = iter(given)
        literals = [next(values) if argument.given else "NULL" for argument in arguments]
        if result:
            return self.cells(f"SELECT {procedure}({', '.join(literals)})")
        returned = {n: f"@pykitchen_{n}" for n, argument in enumerate(arguments) if argument.returned}
        if returned:
            self.execute_text("SET " + ", ".join(f"{name} = {literals[n]}" for n, name in returned.items()))
        self.execute_text(f"CALL {procedure}({', '.join(returned.get(n, text) for n, text in enumerate(literals))})")
        return self.cells("SELECT " + ", ".join(returned.values())) if returned else Cells((), [()])

    def literals(self, column: Column) -> pl.Series:
        kind = column.field.type
        if kind == Type.BINARY:
            return enclosed(column.values.bin.encode("hex"), "x'", "'")
        if kind.is_temporal:
            return enclosed(moment_texts(column, zone=self._zone), "'", "'")
        if kind.is_numeric or kind == Type.BOOLEAN:
            return number_literals(column)
        escapes = {"\\": "\\\\", "'": "''"} if self.syntax.backslash_escapes else {"'": "''"}
        return enclosed(column.values, "'", "'", escapes)

    def _limit_rows(self, limit: int) -> None:
        if limit != self._row_limit:
            self.driver.query(f"SET sql_select_limit = {limit or 'DEFAULT'}")
            self._row_limit = limit

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        self._limit_rows(max(limit, 0))
        cursor = self.driver.cursor(pymysql.cursors.SSCursor)
        self._send(cursor, sql, parameters)
        try:
            if cursor.description is None:
                yield Cells((), ())
                return
            fields, count = [self._field(packet) for packet in cursor._result.fields], 0
            for rows in mysql_driver.rows(self.driver, cursor):
                if limit <= 0 or count < limit:  # a query's own LIMIT wins over the session's
                    yield Cells(fields, rows[: limit - count] if limit > 0 else rows)
                count += len(rows)
        finally:
            unwanted_rest = cursor._result.unbuffered_active and self.autocommit
            if self.driver.open and not unwanted_rest:
                cursor.close()
            else:
                mysql_driver.abandon(self.driver, cursor)

    def _field(self, packet: Any) -> Field:
        name, code, unsigned = packet.name, packet.type_code, packet.flags & FLAG.UNSIGNED
        is_flag = code == FIELD_TYPE.TINY and self.connection.switch("tinyInt1isBit", True)
        if packet.length == 1 and (is_flag or code == FIELD_TYPE.BIT):
            return Field(name, Type.BOOLEAN)
        if code == FIELD_TYPE.LONGLONG and unsigned:
            return Field(name, Type.BIGNUMBER, 16, 0)
        if code in _INTEGER_SIZES or code == FIELD_TYPE.YEAR:
            return integer_field(name, _INTEGER_SIZES.get(code, 2))
        if code in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
            return decimal_field(name, packet.length - bool(packet.scale) - (not unsigned), packet.scale)
        if code in (FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE):
            return Field(name, Type.NUMBER)
        if code in (FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP):
            return timestamp_field(name, packet.scale, self.connection)
        if code in (FIELD_TYPE.DATE, FIELD_TYPE.TIME):
            return Field(name, Type.DATE)
        is_binary = packet.charsetnr == _BINARY_CHARSET and code not in (FIELD_TYPE.JSON, FIELD_TYPE.NULL)
        return Field(name, Type.BINARY, -1, 0) if is_binary else Field(name)

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        if field.type == Type.BINARY:
            return Column.of(field, cells)
        if field.type == Type.BOOLEAN:
            flags = {None: None, "0": False, "1": True, b"\0": False, b"\1": True}
            for cell in set(cells) - flags.keys():
                raise KettleError(
                    f"The tinyint(1) column [{field.name}] holds {cell}, which is no Boolean. "
                    "To read it as a number, give the connection the option tinyInt1isBit=false."
                )
            return Column.of(field, map(flags.get, cells))
        texts = pl.Series(cells, dtype=pl.String)
        if field.type.is_temporal and (zero := texts.str.contains(r"^\d{4}-(00|\d\d-00)|^0000")).any():
            instead = options.choice(self.connection, "zeroDateTimeBehavior", _ZERO_DATES, "")
            if instead == "":
                raise KettleError(
                    f"The column [{field.name}] holds the date {texts.filter(zero)[0]}. To read it as null, "
                    "give the connection the option zeroDateTimeBehavior=convertToNull."
                )
            texts = texts.set(zero.fill_null(False), instead)
        return from_text(field, texts, self._zone)
