"""Reads from PostgreSQL: a query's result comes by COPY, and Polars parses it."""

import io
import queue
import threading
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import polars as pl
import psycopg2.extensions

from pykitchen.db.session import FETCH_ROWS, DatabaseError
from pykitchen.db.sql_values import UNLIMITED, decimal_field, from_text, integer_field, timestamp_field
from pykitchen.model.connection import Connection
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

if TYPE_CHECKING:
    from pykitchen.db.dialects.postgresql import PostgreSQL

CHUNK_BYTES = 2 << 20

_INTEGER_SIZES = {21: 2, 23: 4, 20: 8, 26: 8}
_SIMPLE_TYPES = {16: Type.BOOLEAN, 17: Type.BINARY, 701: Type.NUMBER, 869: Type.INET}
_SIMPLE_TYPES |= dict.fromkeys((1082, 1083, 1266), Type.DATE)
_REAL, _BIT, _NUMERIC, _TIMESTAMPS, _TEXTS, _FIRST_USER_TYPE = (
    700,
    1560,
    1700,
    (1114, 1184),
    (19, 25, 1042, 1043),
    16384,
)
_ESCAPES = {r"\\": "\\", r"\b": "\b", r"\f": "\f", r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\v": "\v"}


def field(name: str, oid: int, modifier: int, connection: Connection) -> Field:
    """The field for a type and its `atttypmod`."""
    if oid in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[oid])
    if oid == _NUMERIC:
        return decimal_field(name, *(divmod(modifier - 4, 1 << 16) if modifier > 0 else (None, 0)))
    if oid in _TIMESTAMPS:
        return timestamp_field(name, modifier if modifier >= 0 else 6, connection)
    if oid in _TEXTS or oid >= _FIRST_USER_TYPE:
        return Field(name, Type.STRING, modifier - 4 if modifier > 4 else UNLIMITED)
    if oid == _REAL:
        return Field(name, Type.NUMBER, 8, 8)
    return Field(name, Type.BOOLEAN if (oid, modifier) == (_BIT, 1) else _SIMPLE_TYPES.get(oid, Type.STRING))


def read(session: "PostgreSQL", sql: str, limit: int) -> Iterator[Batch]:
    statements = session.syntax.statements(sql)
    fields = None
    if len(statements) == 1 and session.syntax.first_word(sql) in ("SELECT", "WITH", "VALUES", "TABLE"):
        wrapped = f"SELECT * FROM (\n{statements[0]}\n) AS q"
        with suppress(DatabaseError), session.attempt(), session.using(), session.driver.cursor() as cursor:
            cursor.execute(f"{wrapped} LIMIT 0")
            fields = _fields(cursor, session.connection)
    if not fields:  # it is no plain query, or has an error that the user should see as the server reports it
        yield from _fetched(session, sql, limit)
        return
    query = f"{wrapped} LIMIT {limit}" if limit > 0 else statements[0]
    for chunk in _copied(session.driver, f"COPY (\n{query}\n) TO STDOUT"):
        yield _parsed(chunk, fields)


def _fields(cursor: Any, connection: Connection) -> list[Field]:
    def modifier(column: Any) -> int:
        """psycopg2 gives the modifier only in parts."""
        if column.type_code == _NUMERIC:
            return -1 if column.precision in (None, 65535) else int((column.precision << 16) + column.scale + 4)
        if column.type_code == _BIT:
            return int(column.internal_size + 4)
        return int(column.internal_size + 4) if column.type_code in _TEXTS and column.internal_size > 0 else -1

    return [field(column.name, column.type_code, modifier(column), connection) for column in cursor.description]


def _fetched(session: "PostgreSQL", sql: str, limit: int) -> Iterator[Batch]:
    with session.driver.cursor() as cursor:
        as_text = psycopg2.extensions.new_type(tuple(psycopg2.extensions.string_types), "text", lambda text, _: text)
        psycopg2.extensions.register_type(as_text, cursor)
        cursor.execute(sql)
        if cursor.description is None:
            yield NO_ROWS
            return
        fields, total = _fields(cursor, session.connection), min(limit or cursor.rowcount, cursor.rowcount)
        for start in range(0, total or 1, FETCH_ROWS):
            rows = cursor.fetchmany(min(FETCH_ROWS, total - start))
            yield Batch.of(
                _column(f, pl.Series([row[n] for row in rows], dtype=pl.String)) for n, f in enumerate(fields)
            )


def _parsed(chunk: bytes, fields: Sequence[Field]) -> Batch:
    schema = {f"c{n}": pl.String for n in range(len(fields))}
    header = "\t".join(schema).encode() + b"\n"  # or the data could pass for a byte-order mark or compressed content
    frame = pl.read_csv(
        header + chunk, schema=schema, separator="\t", quote_char=None, null_values=r"\N", empty_string_is_null=False
    )
    texts = [t.str.replace_many(_ESCAPES) if t.str.contains("\\", literal=True).any() else t for t in frame]
    return Batch.of(map(_column, fields, texts))


def _column(field: Field, texts: pl.Series) -> Column:
    if field.type == Type.BOOLEAN:
        return Column(field, (texts == "t") | (texts == "1"))
    if field.type == Type.BINARY:
        return Column(field, texts.str.slice(2).str.decode("hex"))
    return from_text(field, texts)


class _Handover(io.RawIOBase):
    def __init__(self) -> None:
        self.chunks: queue.Queue[bytes | BaseException | None] = queue.Queue(1)

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.chunks.put(bytes(content))
        return len(content)


def _copied(driver: Any, sql: str) -> Iterator[bytes]:
    """The output of a COPY as at least one chunk of whole lines. psycopg2 pushes it, so that takes a thread."""
    handover = _Handover()

    def copy() -> None:
        ending: BaseException | None = None
        try:
            with driver.cursor() as cursor, io.BufferedWriter(handover, CHUNK_BYTES) as buffered:
                cursor.copy_expert(sql, buffered)
        except BaseException as error:
            ending = error
        handover.chunks.put(ending)

    threading.Thread(target=copy, daemon=True).start()
    item: bytes | BaseException | None = b""
    try:
        rest, any_rows = b"", False
        while isinstance(item := handover.chunks.get(), bytes):
            lines, end, rest = (rest + item).rpartition(b"\n")
            if end:
                any_rows = True
                yield lines + end
        if item:
            raise item
        if not any_rows:
            yield b""
    finally:
        if isinstance(item, bytes):
            driver.cancel()
            while isinstance(handover.chunks.get(), bytes):
                pass
