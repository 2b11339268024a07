"""Reads from PostgreSQL: a query's result comes by COPY, and Polars parses it."""

import itertools
import tempfile
from collections.abc import Generator, Iterator, Sequence
from contextlib import suppress

import polars as pl
import psycopg2.extensions

from pykitchen.core import system
from pykitchen.db.errors import DatabaseError
from pykitchen.db.postgresql import values
from pykitchen.db.postgresql.copy_out import CHUNK_BYTES, copied, whole_lines
from pykitchen.db.session import FETCH_ROWS, Cells, Row, Session
from pykitchen.db.sql_text import filled
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field
from pykitchen.values.stacking import stacked_by

SMALL_BYTES = 1 << 15
"""Python splits this much sooner than Polars has started."""


AS_TEXT = psycopg2.extensions.new_type(tuple(psycopg2.extensions.string_types), "text", lambda text, _: text)
_COPY = "COPY (\n{}\n) TO STDOUT"
_ESCAPES = {r"\\": "\\", r"\b": "\b", r"\f": "\f", r"\n": "\n", r"\r": "\r", r"\t": "\t", r"\v": "\v"}


def read(session: Session, sql: str, limit: int) -> Iterator[Batch]:
    if fields := _described(session, sql):
        return read_known(session, _limited(session, sql, limit), fields)
    return map(session.batch, cells(session, sql, limit))


def read_known(session: Session, query: str, fields: Sequence[Field]) -> Iterator[Batch]:
    """The result of a plain query that gives these fields."""
    for chunk in copied(session, _COPY.format(query)):
        yield _parsed(chunk, fields)


def read_each(session: Session, sql: str, rows: Sequence[Row], limit: int) -> Iterator[Batch]:
    """Many results are gathered and parsed together; a large one waits in a file."""
    fields = _described(session, filled(session.syntax, sql, rows[0])) if rows else None
    if not fields:
        results = (cells(session, filled(session.syntax, sql, row), limit) for row in rows)
        yield from session.batches(itertools.chain.from_iterable(results))
        return
    template = _COPY.format(_limited(session, sql, limit))
    folder = system.setting("java.io.tmpdir")
    with tempfile.TemporaryFile(dir=folder) as gathered, session.driver.cursor() as cursor:
        for number, row in enumerate(rows, 1):
            session.stop.check()
            cursor.copy_expert(filled(session.syntax, template, row), gathered)
            if number == len(rows) or gathered.tell() >= CHUNK_BYTES:
                gathered.truncate()
                gathered.seek(0)
                for chunk in whole_lines(iter(lambda: gathered.read(CHUNK_BYTES), b"")):
                    yield _parsed(chunk, fields)
                gathered.seek(0)


def _described(session: Session, sql: str) -> list[Field] | None:
    """None if it is no plain query, or has an error that the user should see as the server reports it."""
    statements = session.syntax.statements(sql)
    if len(statements) == 1 and session.syntax.first_word(sql) in ("SELECT", "WITH", "VALUES", "TABLE"):
        with suppress(DatabaseError), session.attempt(), session.using(), session.driver.cursor() as cursor:
            cursor.execute(f"SELECT * FROM (\n{statements[0]}\n) AS q LIMIT 0")
            return values.fields(cursor, session.connection)
    return None


def _limited(session: Session, sql: str, limit: int) -> str:
    query = session.syntax.statements(sql)[0]
    return f"SELECT * FROM (\n{query}\n) AS q LIMIT {limit}" if limit > 0 else query


def cells(session: Session, sql: str, limit: int, name: str | None = None) -> Generator[Cells, None, None]:
    """The result of any statement. Unless the cursor has a name, the driver holds it whole."""
    with session.driver.cursor(name) as cursor:
        psycopg2.extensions.register_type(AS_TEXT, cursor)
        cursor.execute(sql)
        if cursor.description is None and not name:
            yield Cells((), ())
            return
        fields = None
        at_once = FETCH_ROWS if name else sizes.ROWS_AT_ONCE  # with a name, each fetch is a round trip
        for rows in sizes.gathered(cursor.fetchmany, FETCH_ROWS, limit, at_once):
            fields = fields or values.fields(cursor, session.connection)
            yield Cells(fields, rows)


def _parsed(chunk: bytes, fields: Sequence[Field]) -> Batch:
    if len(chunk) < SMALL_BYTES and chunk.count(b"\\") == chunk.count(b"\\N") and b"\\\\" not in chunk:
        return _split(chunk, fields)
    schema = {f"c{n}": pl.String for n in range(len(fields))}
    header = "\t".join(schema).encode() + b"\n"  # or the data could pass for a byte-order mark or compressed content
    frame = pl.read_csv(
        header + chunk, schema=schema, separator="\t", quote_char=None, null_values=r"\N", empty_string_is_null=False
    )
    texts = frame.get_columns()
    if chunk.count(b"\\") > sum(each.null_count() for each in texts):
        texts = list(map(_unescaped, texts))
    return _batch(fields, texts)


def _split(chunk: bytes, fields: Sequence[Field]) -> Batch:
    """For a small chunk without escapes."""
    cells = [None if cell == r"\N" else cell for cell in chunk.decode().replace("\n", "\t").split("\t")[:-1]]
    width = len(fields)
    height = len(cells) // width
    by_column = itertools.chain.from_iterable(cells[position::width] for position in range(width))
    texts = pl.Series(list(by_column), dtype=pl.String)  # a slice costs far less than a series of its own
    return _batch(fields, [texts.slice(position * height, height) for position in range(width)])


def _batch(fields: Sequence[Field], texts: Sequence[pl.Series]) -> Batch:
    def read(position: int, written: pl.Series) -> pl.Series:
        return values.column(fields[position], written).stored

    columns = stacked_by((field.form for field in fields), read, texts)
    return Batch.of(map(Column, fields, columns))


def _unescaped(texts: pl.Series) -> pl.Series:
    return texts.str.replace_many(_ESCAPES) if texts.str.contains("\\", literal=True).any() else texts
