"""Kettle's fields for SQL Server's columns, and literals for its values."""

from decimal import ROUND_HALF_UP, Context, Decimal

import polars as pl

from pykitchen.db.session import Row
from pykitchen.db.sql_fields import UNLIMITED, date_field, decimal_field, integer_field, timestamp_field
from pykitchen.db.sql_moments import moment_texts
from pykitchen.db.sql_values import enclosed, number_literals
from pykitchen.db.sqlserver.login import is_jtds
from pykitchen.model.connection import Connection
from pykitchen.values.column import Column
from pykitchen.values.exact import each
from pykitchen.values.fields import Field, SqlType, Type

_INTEGER_SIZES = {"tinyint": 1, "smallint": 2, "int": 4, "bigint": 8}
_TYPES = {"bit": Type.BOOLEAN, "float": Type.NUMBER, "real": Type.NUMBER}
_TYPES |= dict.fromkeys(("binary", "varbinary", "image", "timestamp", "geography", "geometry"), Type.BINARY)
_ESCAPES = {"'": "''", "\\\n": "\\\\\n\n", "\\\r\n": "\\\\\r\n\r\n", "\0": "'+NCHAR(0)+N'"}
"""In a literal, a backslash at the end of a line removes itself and the line break."""
_MOST_DIGITS = 38
_TEXT_LENGTHS = {"date": 10, "time": 8, "datetime2": 19, "datetimeoffset": 26}
"""The server sends these types to jTDS as text, which is so long without a second's fraction."""


def field(name: str, described: Row, connection: Connection) -> Field:
    """For a type as the server names it, such as `nvarchar(20)`, with its digits and scale."""
    declared, digits, scale = described
    kind, _, length = declared.lower().rstrip(")").partition("(")
    if kind in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[kind])
    if kind in ("decimal", "numeric", "money", "smallmoney"):
        return decimal_field(name, digits, scale)
    if kind in _TEXT_LENGTHS and is_jtds(connection):
        fraction = scale + 1 if scale else 0
        return Field(name, Type.STRING, _TEXT_LENGTHS[kind] + fraction)
    if "datetime" in kind:
        return timestamp_field(name, scale, connection)
    if kind in ("date", "time"):
        return date_field(name, SqlType.DATE if kind == "date" else SqlType.TIME)
    if kind in _TYPES:
        return Field(name, _TYPES[kind])
    if length.isdecimal():
        return Field(name, Type.STRING, int(length))
    return Field(name, Type.STRING, 36 if "unique" in kind else UNLIMITED)


def literals(column: Column, connection: Connection) -> pl.Series:
    kind = column.field.type
    values = column.values
    if kind == Type.BINARY:
        return ("0x" + values.bin.encode("hex")).fill_null("CAST(NULL AS varbinary)")
    if kind.is_temporal:
        return _moments(column, connection)
    if kind == Type.BOOLEAN:
        return values.cast(pl.Int8).cast(pl.String).fill_null("NULL")
    if kind == Type.BIGNUMBER and (values.str.len_bytes() > _MOST_DIGITS).any():
        column = Column(column.field, each(values, _fitted, pl.String))
    if kind.is_numeric:  # `a-?` must not become a comment
        return number_literals(column).str.replace("^-", " -")
    opening = "N'" if connection.switch("sendStringParametersAsUnicode", True) else "'"
    return enclosed(values, opening, "'", _ESCAPES)


def _moments(column: Column, connection: Connection) -> pl.Series:
    """With a T, the spelling is read alike in every language. jTDS sends the older type."""
    kind, digits = ("datetime", 3) if is_jtds(connection) else ("datetime2", 7)
    texts = "'" + moment_texts(column, digits=digits).str.replace(" ", "T") + "'"
    texts = texts.str.replace(r"^('[0-9-]+)'$", "${1}T00:00:00'")
    return "CAST(" + texts.fill_null("NULL") + f" AS {kind})"


def _fitted(number: str) -> str:
    """The JDBC drivers round off the decimals for which the server has no room."""
    whole, _, decimals = number.partition(".")
    room = _MOST_DIGITS - len(whole.lstrip("-0"))
    if not 0 <= room < len(decimals):
        return number
    rounded = Decimal(number).quantize(Decimal(1).scaleb(-room), ROUND_HALF_UP, Context(_MOST_DIGITS + 1))
    return _fitted(f"{rounded:f}")  # rounding up may have added a digit
