"""Kettle's fields for SQL's column types."""

from pykitchen.model.connection import Connection
from pykitchen.values.fields import Field, SqlType, Type

UNLIMITED = 2_147_483_647
"""The length that JDBC reports for text without a limit."""


def integer_field(name: str, size: int) -> Field:
    """For a signed integer column of `size` bytes."""
    return Field(name, Type.INTEGER, {1: 2, 2: 4, 8: 15}.get(size, 9), 0)


def decimal_field(name: str, digits: int | None, scale: int) -> Field:
    if digits is None:
        return Field(name, Type.BIGNUMBER)
    if scale == 0:
        kind = Type.INTEGER if digits <= 18 else Type.BIGNUMBER
    else:
        kind = Type.NUMBER if max(digits, scale) <= 15 else Type.BIGNUMBER
    length = digits if digits < 126 else -1
    precision = scale if scale < 126 else -1
    return Field(name, kind, length, precision, sql_type=SqlType.DECIMAL)


def date_field(name: str, sql_type: SqlType) -> Field:
    return Field(name, Type.DATE, sql_type=sql_type)


def timestamp_field(name: str, scale: int, connection: Connection) -> Field:
    if connection.flag("SUPPORTS_TIMESTAMP_DATA_TYPE"):
        return Field(name, Type.TIMESTAMP, scale)
    return date_field(name, SqlType.TIMESTAMP)
