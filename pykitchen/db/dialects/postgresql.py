"""PostgreSQL, through psycopg2."""

import io
import re
from collections.abc import Iterator, Sequence
from typing import Any

import polars as pl
import psycopg2

from pykitchen.db import options
from pykitchen.db.dialects import postgresql_reads
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.session import Row, Send, filled
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import moment_texts
from pykitchen.db.table import Table, TableColumn
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type
from pykitchen.zones import zone

_CASTS = {
    Type.STRING: "varchar",
    Type.INTEGER: "int8",
    Type.NUMBER: "float8",
    Type.BIGNUMBER: "numeric",
    Type.BOOLEAN: "bool",
    Type.BINARY: "bytea",
    Type.INET: "inet",
}
_COPY_ACTS_AS_INSERT = {
    Type.STRING: {"text", "varchar", "bpchar"},
    Type.INTEGER: {"int2", "int4", "int8", "numeric", "float8"},
    Type.NUMBER: {"float8"},
    Type.BIGNUMBER: {"numeric"},
    Type.BOOLEAN: {"bool"},
    Type.BINARY: {"bytea"},
    Type.DATE: {"date", "timestamp", "timestamptz"},
    Type.TIMESTAMP: {"date", "timestamp", "timestamptz"},
}
_TUNING = {"defaultRowFetchSize", "reWriteBatchedInserts", "prepareThreshold", "tcpKeepAlive", "characterEncoding"}
_DESCRIBE = """
SELECT c.oid::regclass::text, c.relkind IN ('r', 'p') AND NOT c.relhasrules AND NOT c.relrowsecurity,
       a.attname, a.atttypid, a.atttypmod, t.typname
FROM pg_class c JOIN pg_attribute a ON a.attrelid = c.oid JOIN pg_type t ON t.oid = a.atttypid
WHERE c.oid = coalesce(to_regclass(%s), to_regclass(%s)) AND a.attnum > 0 AND NOT a.attisdropped ORDER BY a.attnum
"""


class PostgreSQL(LiteralSession):
    syntax = Syntax(dollar_quotes=True)
    driver_error = psycopg2.Error

    @classmethod
    def check(cls, connection: Connection) -> None:
        options.refuse_others(connection, {"stringtype", *_TUNING})

    def _connect(self) -> Any:
        connection = self.connection
        driver = psycopg2.connect(
            host=connection.host or "localhost",
            port=options.port(connection, 5432),
            dbname=connection.database,
            user=connection.user,
            password=str(connection.password),
            client_encoding="UTF8",
            application_name="pykitchen",
            connect_timeout=30,
            keepalives_idle=60,
        )
        driver.autocommit = True
        posix_zone = zone().id.translate(str.maketrans("+-", "-+")) if zone().id.startswith("GMT") else zone().id
        with driver.cursor() as cursor:
            settings = "DateStyle = ISO; SET extra_float_digits = 3; SET bytea_output = hex"
            cursor.execute(f"SET TimeZone = %s; SET standard_conforming_strings = on; SET {settings}", [posix_zone])
        return driver

    def _begin(self) -> None:
        self.driver.autocommit = False

    def _cancel(self) -> None:
        self.driver.cancel()

    def _message(self, error: Exception) -> str:
        said = getattr(error, "diag", None)
        if said is None or not said.message_primary:
            return " ".join(str(error).split())
        return ". ".join(
            part.rstrip(".") for part in (said.message_primary, said.message_detail, said.message_hint) if part
        )

    def _is_lost(self, error: Exception) -> bool:
        """Also when the server lacks resources, or an operator or another transaction ended the statement."""
        return (getattr(error, "pgcode", None) or "08")[:2] in ("08", "25", "40", "53", "57", "58")

    def _folded(self, name: str) -> str:
        return re.sub("[A-Z]+", lambda capitals: capitals[0].lower(), name)

    def _describe(self, schema: str, name: str) -> Table:
        likeliest = self.qualified(schema, name)
        as_typed = likeliest.removesuffix(self.quote(name)) + self.delimited(self.spellings(name)[-1])
        with self.using(), self.driver.cursor() as cursor:
            cursor.execute(_DESCRIBE, [likeliest, as_typed])
            rows = cursor.fetchall()
        if not rows:
            return super()._describe(schema, name)
        columns = [
            TableColumn(self.delimited(column), postgresql_reads.field(column, oid, modifier, self.connection), kind)
            for _, _, column, oid, modifier, kind in rows
        ]
        return Table(rows[0][0], tuple(columns), plain=rows[0][1])

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        return postgresql_reads.read(self, filled(self.syntax, sql, parameters) if parameters else sql, limit)

    def texts(self, column: Column) -> pl.Series:
        """The values of a `storable` column as PostgreSQL reads them from text."""
        if column.field.type.is_temporal:
            return moment_texts(column, digits=9, offset=True)
        if column.field.type == Type.BINARY:
            return "\\x" + column.values.bin.encode("hex")
        return column.values.cast(pl.String)

    def literals(self, column: Column) -> pl.Series:
        """Typed as the JDBC driver types its parameters: dates are left for the server to infer."""
        kind, texts = column.field.type, self.texts(column)
        untyped = kind == Type.STRING and self.connection.options.get("stringtype") == "unspecified"
        cast = f"::{_CASTS[kind]}" if kind in _CASTS and not untyped else ""
        if kind.is_numeric or kind.is_temporal:
            return ("'" + texts + f"'{cast}").fill_null(f"NULL{cast}")
        escaped = texts.str.replace_many({"'": "''", "\\": "\\\\", "\0": "\\000"})
        return ("E'" + escaped + f"'{cast}").fill_null(f"NULL{cast}")

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        stored = [self.storable(column) for column in batch.columns]
        if table.plain and all(map(self._copies_as_it_inserts, stored, columns)):
            return self.copies(table, columns, [self.texts(column) for column in stored])
        return super().inserts(table, columns, batch)

    def copies(self, table: Table, columns: Sequence[TableColumn], texts: Sequence[pl.Series]) -> Send:
        """Make columns of text ready for COPY."""
        frame = pl.DataFrame({f"c{n}": column for n, column in enumerate(texts)})
        sql = f"COPY {table.sql} ({', '.join(column.sql for column in columns)}) FROM STDIN (FORMAT csv)"

        def send(rows: range) -> None:
            content = io.BytesIO()
            frame.slice(rows.start, len(rows)).write_csv(content, include_header=False, quote_style="non_numeric")
            content.seek(0)
            with self.using(), self.driver.cursor() as cursor:
                cursor.copy_expert(sql, content, 1 << 18)

        return send

    def _copies_as_it_inserts(self, column: Column, target: TableColumn) -> bool:
        kind = column.field.type
        if kind == Type.NUMBER and target.type == "numeric":  # an INSERT keeps 15 digits of a double
            return not self.texts(column).str.contains(r"[1-9][0-9.]{15}|e").any() and target.field.precision >= 0
        untyped = kind == Type.STRING and self.connection.options.get("stringtype") == "unspecified"
        return untyped or target.type in _COPY_ACTS_AS_INSERT.get(kind, ())
