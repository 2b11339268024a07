"""MySQL and MariaDB, through PyMySQL."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace
from typing import Any

import polars as pl
import pymysql
from pymysql.constants import CLIENT, FIELD_TYPE, FLAG, SERVER_STATUS

from pykitchen.db import options
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import FETCH_ROWS, Row
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import decimal_field, from_text, integer_field, moment_texts, timestamp_field
from pykitchen.db.table import Table
from pykitchen.errors import KettleError
from pykitchen.model.connection import Connection
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_NO_DECODERS: Any = pymysql.converters.encoders
_BINARY_CHARSET = 63
_INTEGER_SIZES = {
    FIELD_TYPE.TINY: 1,
    FIELD_TYPE.SHORT: 2,
    FIELD_TYPE.INT24: 3,
    FIELD_TYPE.LONG: 4,
    FIELD_TYPE.LONGLONG: 8,
}
_LOST = {1021, 1053, 1114, 1205, 1213, 1317, 1927}
_TUNING = {
    *("defaultFetchSize", "useCursorFetch", "rewriteBatchedStatements", "useServerPrepStmts", "useCompression"),
    *("autoReconnect", "tcpKeepAlive", "characterEncoding", "useUnicode"),
}


class MySQL(LiteralSession):
    syntax = Syntax(backslash_escapes=True, hash_comments=True)
    quotes = ("`", "`")
    driver_error = pymysql.Error

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_others(connection, {"tinyInt1isBit", "zeroDateTimeBehavior", *_TUNING})

    def _connect(self) -> Any:
        connection = self.connection
        return pymysql.connect(
            host=connection.host or "localhost",
            port=options.port(connection, 3306),
            database=connection.database or None,
            user=connection.user,
            password=connection.password.encode(),
            charset="utf8mb4",
            conv=_NO_DECODERS,
            autocommit=True,
            client_flag=CLIENT.FOUND_ROWS,
            connect_timeout=30,
            init_command="SET net_write_timeout = 86400",  # a slow step may keep a read waiting
        )

    def _begin(self) -> None:
        self.driver.autocommit(False)

    def _cancel(self) -> None:
        with closing(self._connect()) as other, other.cursor() as cursor:
            cursor.execute(f"KILL QUERY {self.driver.thread_id()}")

    def _message(self, error: Exception) -> str:
        return str(error.args[-1] if error.args else error)

    def _is_lost(self, error: Exception) -> bool:
        return not self.driver.open or error.args[0] in _LOST

    def _describe(self, schema: str, name: str) -> Table:
        sql = (
            "SELECT count(*) FROM information_schema.tables t JOIN information_schema.engines e ON e.engine = t.engine"
            " WHERE t.table_schema = coalesce(?, database()) AND t.table_name = ? AND e.transactions <> 'YES'"
        )
        names = self.string_literal(schema) if schema else "NULL", self.string_literal(self.spellings(name)[0])
        return replace(super()._describe(schema, name), transactional=not self.fetch(sql, names)[0].values.item())

    def literals(self, column: Column) -> pl.Series:
        kind = column.field.type
        if kind == Type.BINARY:
            texts = "x'" + column.values.bin.encode("hex") + "'"
        elif kind.is_temporal:
            texts = "'" + moment_texts(column) + "'"
        elif kind.is_numeric or kind == Type.BOOLEAN:
            texts = column.values.cast(pl.String)
        else:
            plain = self.driver.server_status & SERVER_STATUS.SERVER_STATUS_NO_BACKSLASH_ESCAPES
            texts = "'" + column.values.str.replace_many({"'": "''", "\\": "\\" if plain else "\\\\"}) + "'"
        return texts.fill_null("NULL")

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        with self.driver.cursor(pymysql.cursors.SSCursor) as cursor:
            self._send(cursor, sql, parameters)
            if cursor.description is None:
                yield NO_ROWS
                return
            fields, count = [self._field(packet) for packet in cursor._result.fields], 0
            while True:
                rows = cursor.fetchmany(min(FETCH_ROWS, limit - count) if limit > 0 else FETCH_ROWS)
                yield Batch.of(self._column(field, [row[n] for row in rows]) for n, field in enumerate(fields))
                count += len(rows)
                if len(rows) < FETCH_ROWS or count == limit:
                    return

    def _field(self, packet: Any) -> Field:
        name, code, unsigned = packet.name, packet.type_code, packet.flags & FLAG.UNSIGNED
        is_flag = code == FIELD_TYPE.TINY and self.connection.options.get("tinyInt1isBit", "true").lower() != "false"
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

    def _column(self, field: Field, cells: list[Any]) -> Column:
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
        if field.type.is_temporal and (zero := texts.str.contains(r"^0000|^\d{4}-(00|\d\d-00)").fill_null(False)).any():
            if self.connection.options.get("zeroDateTimeBehavior", "").lower().replace("_", "") != "converttonull":
                raise KettleError(
                    f"The column [{field.name}] holds the date {texts.filter(zero)[0]}. To read it as null, "
                    "give the connection the option zeroDateTimeBehavior=convertToNull."
                )
            texts = texts.set(zero, None)
        return from_text(field, texts)
