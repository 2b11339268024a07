"""Kettle's fields and values for PostgreSQL's, as its JDBC driver gives and takes them."""

from collections.abc import Callable
from typing import Any

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.db.errors import DatabaseError
from pykitchen.db.sql_fields import UNLIMITED, date_field, decimal_field, integer_field, timestamp_field
from pykitchen.db.sql_moments import INFINITIES, moment_texts
from pykitchen.db.sql_values import enclosed, from_text
from pykitchen.model.connection import Connection
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

_INTEGER_SIZES = {21: 2, 23: 4, 20: 8}
_SIMPLE_TYPES = {16: Type.BOOLEAN, 701: Type.NUMBER, 869: Type.INET}
_DATES = {1082: SqlType.DATE, 1083: SqlType.TIME, 1266: SqlType.TIME}
_BYTES = 17
_REAL = 700
_BIT = 1560
_NUMERIC = 1700
_FIRST_USER_TYPE = 16384
_TIMESTAMPS = (1114, 1184)
_SIZED_TEXTS = (1042, 1043)
_TEXTS = (19, 25, *_SIZED_TEXTS)
_MONEY = 790
_OID = 26
_ONE_CHARACTER = 18
_CASTS = {
    Type.STRING: "varchar",
    Type.INTEGER: "int8",
    Type.NUMBER: "float8",
    Type.BIGNUMBER: "numeric",
    Type.BOOLEAN: "bool",
    Type.BINARY: "bytea",
    Type.INET: "inet",
}
ESCAPES = {"\\": "\\\\", "'": "''", "\0": "\\000"}


@system.remembered
def field(name: str, oid: int, modifier: int, connection: Connection) -> Field:
    """The field for a type and its `atttypmod`."""
    if oid in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[oid])
    if oid == _NUMERIC:
        digits, scale = divmod(modifier - 4, 1 << 16)
        return decimal_field(name, digits if modifier > 0 else None, scale)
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


def fields(cursor: Any, connection: Connection) -> list[Field]:
    return [field(column.name, column.type_code, _modifier(column), connection) for column in cursor.description]


def _modifier(column: Any) -> int:
    """psycopg2 gives it only in parts."""
    if column.type_code == _NUMERIC:
        return -1 if column.precision in (None, 65535) else int((column.precision << 16) + column.scale + 4)
    has_length = column.type_code == _BIT or (column.type_code in _SIZED_TEXTS and column.internal_size > 0)
    return int(column.internal_size + 4) if has_length else -1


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


def texts(column: Column, zoned: bool = True) -> pl.Series:
    """The values of a `storable` column as PostgreSQL reads them from text."""
    if column.field.type.is_temporal:
        return _with_infinities(column, lambda finite: moment_texts(finite, digits=9, offset=zoned))
    if column.field.type == Type.BINARY:
        return "\\x" + column.values.bin.encode("hex")
    return column.values.cast(pl.String)


def is_untyped(kind: Type, connection: Connection) -> bool:
    return kind == Type.STRING and connection.option("stringtype") == "unspecified"


def cast_for(kind: Type, connection: Connection) -> str:
    """As the JDBC driver types its parameters. Blank if the server has to infer the type, as for dates."""
    return f"::{_CASTS[kind]}" if kind in _CASTS and not is_untyped(kind, connection) else ""


def literals(column: Column, connection: Connection) -> pl.Series:
    kind = column.field.type
    cast = cast_for(kind, connection)
    if kind.is_numeric or kind.is_temporal:
        return enclosed(texts(column), "'", f"'{cast}", null=f"NULL{cast}")
    return enclosed(texts(column), "E'", f"'{cast}", ESCAPES, f"NULL{cast}")


def _with_infinities(column: Column, finite_texts: Callable[[Column], pl.Series]) -> pl.Series:
    unit = NANOS_PER_MILLI if column.field.type == Type.TIMESTAMP else 1
    least = INFINITIES["-infinity"] * unit
    most = INFINITIES["infinity"] * unit
    values = column.values
    if values.min() != least and values.max() != most:
        return finite_texts(column)
    below = (values == pl.Series([least], dtype=values.dtype)).fill_null(False)
    above = (values == pl.Series([most], dtype=values.dtype)).fill_null(False)
    finite = values.zip_with(~(below | above), values.clear(1))
    return finite_texts(Column(column.field, finite)).set(below, "-infinity").set(above, "infinity")
