"""Writes to PostgreSQL by COPY, in its text format."""

import functools
import re
from collections.abc import Iterable, Iterator, Sequence

import polars as pl

from pykitchen.db.errors import DatabaseError
from pykitchen.db.postgresql.values import is_untyped, texts
from pykitchen.db.row_texts import RowTexts
from pykitchen.db.session import Session
from pykitchen.db.sql_moments import SMALL
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.values.column import Column
from pykitchen.values.exact import each, repeated, without
from pykitchen.values.fields import Type

_PIECE = 1 << 18
_LINE = re.compile(r"\bCOPY [^,\n]+, \w+ (\d+)")
_POWERS = [float(10**exponent) for exponent in range(23)]
_ACTS_AS_INSERT = {
    Type.STRING: {"text", "varchar", "bpchar"},
    Type.INTEGER: {"int2", "int4", "int8", "numeric", "float8", "text", "varchar"},
    Type.NUMBER: {"float8", "numeric"},
    Type.BIGNUMBER: {"numeric", "float8"},
    Type.BOOLEAN: {"bool"},
    Type.BINARY: {"bytea"},
    Type.DATE: {"date", "time", "timestamp", "timestamptz"},
    Type.TIMESTAMP: {"date", "time", "timestamp", "timestamptz"},
}


class _Stream:
    """What the driver reads a COPY's content from. It takes parts of any size."""

    def __init__(self, parts: Iterable[bytes]) -> None:
        self._parts = iter(parts)

    def read(self, _size: int) -> bytes:
        return next(self._parts, b"")


def copy(session: Session, table: Table, columns: Sequence[TableColumn], parts: Iterable[bytes]) -> None:
    """One COPY statement, for any number of runs of `tabbed_lines`."""
    sql = f"COPY {table.sql} ({', '.join(column.sql for column in columns)}) FROM STDIN"
    pieces = (piece for part in parts for piece in _pieces(part))
    try:
        with session.using(), session.driver.cursor() as cursor:
            cursor.copy_expert(sql, _Stream(pieces))
    except DatabaseError as error:
        line = _LINE.search(str(error.__context__))
        error.suspect = int(line[1]) - 1 if line else None
        raise


def _pieces(lines: bytes) -> Iterator[bytes]:
    """With the end of the last line."""
    *first, last = range(0, len(lines) + 1, _PIECE)
    for start in first:
        yield lines[start : start + _PIECE]
    yield lines[last:] + b"\n"


def copies(session: Session, table: Table, columns: Sequence[TableColumn], lines: RowTexts) -> Send:
    return lambda rows: copy(session, table, columns, [lines[rows]])


def acts_as_insert(session: Session, column: Column, target: TableColumn) -> bool:
    kind = column.field.type
    if kind == Type.NUMBER and target.type.startswith("int"):
        return bool(((column.values.floor() == column.values) & (column.values.abs() < 2**53)).all())
    if kind == Type.BIGNUMBER and target.type.startswith("int"):
        return not column.values.str.contains(".", literal=True).any()
    return is_untyped(kind, session.connection) or target.type in _ACTS_AS_INSERT.get(kind, ())


def texts_for(column: Column, target: TableColumn) -> pl.Series:
    kind = column.field.type
    values = column.values
    if kind == Type.INTEGER or (kind == Type.NUMBER and target.type.startswith("int")):
        return values.cast(pl.Int64)
    if kind == Type.NUMBER and target.type == "numeric":  # an INSERT keeps 15 digits of a double
        fast = functools.partial(_short_doubles, has_scale=target.field.length > 0)
        return each(values, "{:.15g}".format, pl.String, fast if len(values) > SMALL else None)
    return texts(column, zoned=target.type == "timestamptz")


def _short_doubles(values: pl.Series, has_scale: bool) -> pl.Series:
    """A column without a scale of its own would keep that of `12.0`."""
    texts = _in_15_digits(values).cast(pl.String)
    return texts if has_scale else texts.str.strip_suffix(".0")


def _in_15_digits(values: pl.Series) -> pl.Series:
    """Each is scaled to a whole number of 15 digits and back, by a power of ten that a double holds exactly.

    The product is rounded, but never across a half. One that lands on it is left out, as are the very small and large.
    """
    usual = (values * 10**4).round() / repeated(1e4, len(values))
    if ((usual == values) & (values.abs() < 1e11)).all():  # amounts, which have no more digits
        return values
    places = (14 - values.abs().log10().floor()).cast(pl.Int32, strict=False).fill_null(0).clip(0, len(_POWERS) - 1)
    powers = pl.Series(_POWERS).gather(places)
    scaled = values * powers
    whole = scaled.round()
    has_15_digits = scaled.abs().is_between(1e14, 1e15, closed="left") | (values == 0)
    is_certain = has_15_digits & ((scaled - whole).abs() != 0.5)
    return without(whole / powers, ~is_certain)
