"""Reads from PostgreSQL: a query's result comes by COPY, and Polars parses it."""

import io
import itertools
import queue
import tempfile
import threading
from collections.abc import Generator, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import TYPE_CHECKING, Any

import polars as pl
import psycopg2.extensions

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.threads import Task
from pykitchen.db.session import Cells, DatabaseError, Row, fetched, filled
from pykitchen.db.sql_values import UNLIMITED, date_field, decimal_field, from_text, integer_field, timestamp_field
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

if TYPE_CHECKING:
    from pykitchen.db.postgresql.session import PostgreSQL

CHUNK_BYTES = 2 << 20
SMALL_BYTES = 1 << 15
"""Python splits this much sooner than Polars has started."""
TURN_SECONDS = 0.04

_INTEGER_SIZES = {21: 2, 23: 4, 20: 8}
_SIMPLE_TYPES = {16: Type.BOOLEAN, 701: Type.NUMBER, 869: Type.INET}
_DATES = {1082: SqlType.DATE, 1083: SqlType.TIME, 1266: SqlType.TIME}
_BYTES, _REAL, _BIT, _NUMERIC, _FIRST_USER_TYPE = 17, 700, 1560, 1700, 16384
_TIMESTAMPS = (1114, 1184)
_SIZED_TEXTS = (1042, 1043)
_TEXTS = (19, 25, *_SIZED_TEXTS)
_MONEY = 790
_OID = 26
_ONE_CHARACTER = 18
AS_TEXT = psycopg2.extensions.new_type(tuple(psycopg2.extensions.string_types), "text", lambda text, _: text)
_COPY = "COPY (\n{}\n) TO STDOUT"
_ESCAPES = {r"\\": "\\", r"\b": "\b", r"\f": "\f", r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\v": "\v"}


@system.remembered
def field(name: str, oid: int, modifier: int, connection: Connection) -> Field:
    """The field for a type and its `atttypmod`."""
    if oid in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[oid])
    if oid == _NUMERIC:
        return decimal_field(name, *(divmod(modifier - 4, 1 << 16) if modifier > 0 else (None, 0)))
    if oid in _DATES:
        return date_field(name, _DATES[oid])
    if oid in _TIMESTAMPS:
        return timestamp_field(name, modifier if modifier >= 0 else 6, connection)
    if oid in _TEXTS or oid >= _FIRST_USER_TYPE:
        return Field(name, Type.STRING, modifier - 4 if modifier > 4 else _unknown_length(connection))
    if oid == _ONE_CHARACTER:
        return Field(name, Type.STRING, 1)
    if oid == _OID:
        return Field(name, Type.BIGNUMBER, 16, 0)
    if oid == _MONEY:
        return Field(name, Type.NUMBER, sql_type=SqlType.MONEY)
    if oid == _BYTES:
        return Field(name, Type.BINARY, -1, 0)
    if oid == _REAL:
        return Field(name, Type.NUMBER, 8, 8)
    return Field(name, Type.BOOLEAN if (oid, modifier) == (_BIT, 1) else _SIMPLE_TYPES.get(oid, Type.STRING))


def _unknown_length(connection: Connection) -> int:
    given = connection.option("unknownLength").strip()
    return int(given) if given.isdecimal() else UNLIMITED


def read(session: "PostgreSQL", sql: str, limit: int) -> Iterator[Batch]:
    if fields := _described(session, sql):
        return read_known(session, _limited(session, sql, limit), fields)
    return map(session.batch, cells(session, sql, limit))


def read_known(session: "PostgreSQL", query: str, fields: Sequence[Field]) -> Iterator[Batch]:
    """The result of a plain query that gives these fields."""
    for chunk in _copied(session, _COPY.format(query)):
        yield _parsed(chunk, fields)


def read_each(session: "PostgreSQL", sql: str, rows: Sequence[Row], limit: int) -> Iterator[Batch]:
    """Many results are gathered and parsed together; a large one waits in a file."""
    fields = _described(session, filled(session.syntax, sql, rows[0])) if rows else None
    if not fields:
        results = (cells(session, filled(session.syntax, sql, row), limit) for row in rows)
        yield from session.batches(itertools.chain.from_iterable(results))
        return
    template, folder = _COPY.format(_limited(session, sql, limit)), system.setting("java.io.tmpdir")
    with tempfile.TemporaryFile(dir=folder) as gathered, session.driver.cursor() as cursor:
        for number, row in enumerate(rows, 1):
            session.stop.check()
            cursor.copy_expert(filled(session.syntax, template, row), gathered)
            if number == len(rows) or gathered.tell() >= CHUNK_BYTES:
                gathered.truncate()
                gathered.seek(0)
                for chunk in _whole_lines(iter(lambda: gathered.read(CHUNK_BYTES), b"")):
                    yield _parsed(chunk, fields)
                gathered.seek(0)


def _described(session: "PostgreSQL", sql: str) -> list[Field] | None:
    """None if it is no plain query, or has an error that the user should see as the server reports it."""
    statements = session.syntax.statements(sql)
    if len(statements) == 1 and session.syntax.first_word(sql) in ("SELECT", "WITH", "VALUES", "TABLE"):
        with suppress(DatabaseError), session.attempt(), session.using(), session.driver.cursor() as cursor:
            cursor.execute(f"SELECT * FROM (\n{statements[0]}\n) AS q LIMIT 0")
            return _fields(cursor, session.connection)
    return None


def _limited(session: "PostgreSQL", sql: str, limit: int) -> str:
    query = session.syntax.statements(sql)[0]
    return f"SELECT * FROM (\n{query}\n) AS q LIMIT {limit}" if limit > 0 else query


def _fields(cursor: Any, connection: Connection) -> list[Field]:
    def modifier(column: Any) -> int:
        """psycopg2 gives the modifier only in parts."""
        if column.type_code == _NUMERIC:
            return -1 if column.precision in (None, 65535) else int((column.precision << 16) + column.scale + 4)
        has_length = column.type_code == _BIT or (column.type_code in _SIZED_TEXTS and column.internal_size > 0)
        return int(column.internal_size + 4) if has_length else -1

    return [field(column.name, column.type_code, modifier(column), connection) for column in cursor.description]


def cells(session: "PostgreSQL", sql: str, limit: int, name: str | None = None) -> Generator[Cells, None, None]:
    """The result of any statement. Unless the cursor has a name, the driver holds it whole."""
    with session.driver.cursor(name) as cursor:
        psycopg2.extensions.register_type(AS_TEXT, cursor)
        cursor.execute(sql)
        if cursor.description is None and not name:
            yield Cells((), ())
            return
        fields = None
        for rows in fetched(cursor, limit):
            fields = fields or _fields(cursor, session.connection)
            yield Cells(fields, rows)


def _parsed(chunk: bytes, fields: Sequence[Field]) -> Batch:
    if len(chunk) < SMALL_BYTES and chunk.count(b"\\") == chunk.count(b"\\N") and b"\\\\" not in chunk:
        values = [None if cell == r"\N" else cell for cell in chunk.decode().replace("\n", "\t").split("\t")[:-1]]
        return Batch.of(column(f, pl.Series(values[n :: len(fields)], dtype=pl.String)) for n, f in enumerate(fields))
    schema = {f"c{n}": pl.String for n in range(len(fields))}
    header = "\t".join(schema).encode() + b"\n"  # or the data could pass for a byte-order mark or compressed content
    frame = pl.read_csv(
        header + chunk, schema=schema, separator="\t", quote_char=None, null_values=r"\N", empty_string_is_null=False
    )
    texts = frame.get_columns()
    if chunk.count(b"\\") > sum(each.null_count() for each in texts):
        texts = [t.str.replace_many(_ESCAPES) if t.str.contains("\\", literal=True).any() else t for t in texts]
    return Batch.of(map(column, fields, texts))


def column(field: Field, texts: pl.Series) -> Column:
    if field.type == Type.BOOLEAN:
        return Column(field, (texts == "t") | (texts == "1"))
    if field.type == Type.BINARY:
        if not texts.str.starts_with("\\x").all():
            raise DatabaseError(f"The column [{field.name}] can only be read while bytea_output is hex")
        return Column(field, texts.str.slice(2).str.decode("hex"))
    if field.sql_type == SqlType.MONEY:
        return from_text(field, _amounts(field, texts))
    return from_text(field, texts)


def _amounts(field: Field, texts: pl.Series) -> pl.Series:
    """Like the JDBC driver, it knows only dollars, which are what the C locale writes."""
    foreign = texts.filter(~texts.str.contains(r"^-?\$[0-9,]+\.[0-9]{2}$"))
    if len(foreign):
        raise KettleError(f"The money column [{field.name}] holds {foreign[0]}. Select it as {field.name}::numeric.")
    return texts.str.replace_all("[$,]", "")


def _whole_lines(chunks: Iterable[bytes]) -> Iterator[bytes]:
    """At least one chunk."""
    rest, any_rows = b"", False
    for chunk in chunks:
        lines, end, rest = (rest + chunk).rpartition(b"\n")
        if end:
            any_rows = True
            yield lines + end
    if not any_rows:
        yield b""


class _Handover(io.RawIOBase):
    """psycopg2 lets go of the GIL at every row. Two readers would hand it to and fro, so they take turns by chunk."""

    _turn = threading.Lock()

    def __init__(self) -> None:
        self.chunks: queue.Queue[bytes | BaseException | None] = queue.Queue(1)
        self._has_turn = False

    def writable(self) -> bool:
        return True

    def write(self, content: Any) -> int:
        self.end_turn()
        self.chunks.put(bytes(content))
        if len(content) > CHUNK_BYTES // 2:  # another may have its turn while it waits for a slow server
            self._has_turn = self._turn.acquire(timeout=TURN_SECONDS)
        return len(content)

    def end_turn(self) -> None:
        if self._has_turn:
            self._has_turn = False
            self._turn.release()


def _copied(session: "PostgreSQL", sql: str) -> Iterator[bytes]:
    """The output of a COPY as at least one chunk of whole lines. psycopg2 pushes it, so that takes a thread."""
    handover, running = _Handover(), True

    def copy() -> None:
        ending: BaseException | None = None
        try:
            with session.driver.cursor() as cursor, io.BufferedWriter(handover, CHUNK_BYTES) as buffered:
                cursor.copy_expert(sql, buffered)
        except BaseException as error:
            ending = error
        handover.end_turn()
        handover.chunks.put(ending)

    def chunks() -> Iterator[bytes]:
        nonlocal running
        while isinstance(item := handover.chunks.get(), bytes):
            yield item
        running = False
        if item:
            raise item

    Task(copy, "COPY")
    try:
        yield from _whole_lines(chunks())
    finally:
        if running:
            with suppress(psycopg2.Error):  # the server may be gone; the thread has to end all the same
                session.cancel_statement()
            while isinstance(handover.chunks.get(), bytes):
                pass
