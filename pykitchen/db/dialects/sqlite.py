"""SQLite, with values stored as its JDBC driver stores them."""

import re
import sqlite3
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from typing import Any

import polars as pl

from pykitchen import storage
from pykitchen.db import options
from pykitchen.db.session import FETCH_ROWS, Row, Session
from pykitchen.db.sql_text import Syntax, around_markers
from pykitchen.db.sql_values import UNLIMITED, decimal_field, from_text, integer_field
from pykitchen.db.table import Table
from pykitchen.model.connection import Connection
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

BUSY_SECONDS = 60

_DECLARED = re.compile(r"\s*([^(]*?)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+))?.*)?")
_STORAGE_CLASSES = {int: "INTEGER", float: "REAL", bytes: "BLOB", str: "TEXT"}


class SQLite(Session):
    syntax = Syntax(bracket_names=True)
    driver_error = sqlite3.Error
    reads_block_writers = True

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_others(connection, ())

    def _connect(self) -> Any:
        name = self.connection.database
        path = name if name in ("", ":memory:") else str(storage.locate(name))
        return sqlite3.connect(path, timeout=BUSY_SECONDS, isolation_level=None, check_same_thread=False)

    def _begin(self) -> None:
        """`using` opens each transaction."""

    @contextmanager
    def using(self) -> Iterator[None]:
        with super().using():
            if not self.autocommit and not self.driver.in_transaction:
                self.driver.execute("BEGIN")
            yield

    def _cancel(self) -> None:
        self.driver.interrupt()

    def _is_lost(self, error: Exception) -> bool:
        codes = (sqlite3.SQLITE_BUSY, sqlite3.SQLITE_FULL, sqlite3.SQLITE_IOERR, sqlite3.SQLITE_CORRUPT)
        return getattr(error, "sqlite_errorcode", 0) & 0xFF in codes

    def truncate(self, table: Table) -> None:
        self.execute(f"DELETE FROM {table.sql}")

    def _bindable(self, column: Column) -> list[Any]:
        return (column.to(Type.DATE) if column.field.type == Type.TIMESTAMP else column.values).to_list()

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        declared = self._declared_types(sql)
        with closing(self.driver.execute(sql, parameters)) as cursor:
            if cursor.description is None:
                yield NO_ROWS
                return
            fields, count = None, 0
            while True:
                rows = cursor.fetchmany(min(FETCH_ROWS, limit - count) if limit > 0 else FETCH_ROWS)
                columns = [[row[n] for row in rows] for n in range(len(cursor.description))]
                if fields is None:
                    names = [column[0] for column in cursor.description]
                    fields = list(map(_field, names, declared or [""] * len(names), columns))
                yield Batch.of(map(_column, fields, columns))
                count += len(rows)
                if len(rows) < FETCH_ROWS or count == limit:
                    return

    def _declared_types(self, sql: str) -> list[str]:
        """Python's driver does not give them, but a view of the query has them."""
        with suppress(sqlite3.OperationalError, sqlite3.ProgrammingError):
            self.driver.execute("CREATE TEMP VIEW pykitchen_query AS " + "NULL".join(around_markers(self.syntax, sql)))
            try:
                return [row[2] for row in self.driver.execute("PRAGMA temp.table_info(pykitchen_query)")]
            finally:
                self.driver.execute("DROP VIEW temp.pykitchen_query")
        return []


def _field(name: str, declared: str, cells: list[Any]) -> Field:
    """An expression has no declared type, so its first value decides."""
    first = next((cell for cell in cells if cell is not None), "")
    found = _DECLARED.fullmatch(declared.upper() or _STORAGE_CLASSES[type(first)])
    kind, digits, scale = (found[1], int(found[2] or 0), int(found[3] or 0)) if found else ("TEXT", 0, 0)
    if kind == "BOOLEAN":
        return Field(name, Type.BOOLEAN)
    if kind in ("DATE", "DATETIME", "TIMESTAMP"):
        return Field(name, Type.DATE)
    if kind in ("BIGINT", "INT8", "UNSIGNED BIG INT"):
        return Field(name, Type.BIGNUMBER, 16, 0)
    if "INT" in kind:
        return integer_field(name, {"TINYINT": 1, "SMALLINT": 2, "INT2": 2}.get(kind, 4))
    if kind in ("NUMERIC", "DECIMAL", "NUM"):
        return decimal_field(name, digits, scale) if digits else Field(name, Type.NUMBER, 0, 0)
    if kind.startswith(("REAL", "DOUB", "FLOA")):
        return Field(name, Type.NUMBER, 0)
    return Field(name, Type.BINARY, -1, 0) if kind in ("BLOB", "BINARY") else Field(name, Type.STRING, UNLIMITED)


def _column(field: Field, cells: list[Any]) -> Column:
    """Any column may hold any storage class."""
    classes = set(map(type, cells)) - {type(None)}
    natural: dict[Type, set[type]] = {
        Type.INTEGER: {int},
        Type.DATE: {int},
        Type.NUMBER: {int, float},
        Type.BINARY: {bytes},
        Type.STRING: {str},
    }
    if classes <= natural.get(field.type, set()):
        return Column(field, pl.Series(cells, dtype=field.dtype, strict=False))
    texts = pl.Series(
        [c.decode() if isinstance(c, bytes) else c if c is None else str(c) for c in cells], dtype=pl.String
    )
    if field.type == Type.BINARY:
        return Column(field, texts.cast(pl.Binary))
    if field.type == Type.BOOLEAN:
        return Column(field, ~texts.str.contains("^(?i:0|0.0|n|f|false|)$"))
    if field.type == Type.DATE:
        millis = texts.cast(pl.Int64, strict=False)
        spelled = texts.set(millis.is_not_null(), None).str.replace("T", " ", literal=True)
        return Column(field, from_text(field, spelled).values.fill_null(millis))
    return from_text(field, texts)
