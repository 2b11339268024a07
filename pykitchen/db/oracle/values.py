"""Kettle's fields for Oracle's columns, and the driver's types for values."""

from collections.abc import Iterator, Sequence
from datetime import datetime
from decimal import Decimal
from typing import Any

import oracledb

from pykitchen.db.session import Argument, Row
from pykitchen.db.sql_fields import UNLIMITED, decimal_field, timestamp_field
from pykitchen.model.connection import Connection
from pykitchen.values.fields import Field, Type

_FETCHED_AS = {
    oracledb.DB_TYPE_CLOB: oracledb.DB_TYPE_LONG,
    oracledb.DB_TYPE_NCLOB: oracledb.DB_TYPE_LONG_NVARCHAR,
    oracledb.DB_TYPE_BLOB: oracledb.DB_TYPE_LONG_RAW,
    oracledb.DB_TYPE_NUMBER: Decimal,
}
_TYPES = {
    **dict.fromkeys((oracledb.DB_TYPE_BINARY_DOUBLE, oracledb.DB_TYPE_BINARY_FLOAT), Type.NUMBER),
    **dict.fromkeys((oracledb.DB_TYPE_DATE, oracledb.DB_TYPE_TIMESTAMP), Type.TIMESTAMP),
    **dict.fromkeys((oracledb.DB_TYPE_TIMESTAMP_TZ, oracledb.DB_TYPE_TIMESTAMP_LTZ), Type.TIMESTAMP),
    oracledb.DB_TYPE_BLOB: Type.BINARY,
    oracledb.DB_TYPE_BOOLEAN: Type.BOOLEAN,
}
_RETURNED_AS = {Type.INTEGER: Decimal, Type.NUMBER: float, Type.BIGNUMBER: Decimal, Type.BOOLEAN: bool}
_RETURNED_AS |= {Type.DATE: datetime, Type.TIMESTAMP: datetime, Type.BINARY: bytes}


def field(column: Any, connection: Connection) -> Field:
    """For one column of a cursor's description. Oracle's DATE has a time, so JDBC calls it a timestamp."""
    name, code, size, stored_size, digits, scale, _ = column
    kind = _TYPES.get(code, Type.STRING)
    if code is oracledb.DB_TYPE_NUMBER:
        if (digits, scale) == (38, 0) and not connection.flag("STRICT_NUMBER_38_INTERPRETATION"):
            return Field(name, Type.INTEGER, digits, 0)  # what a column declared as INTEGER is
        floating = not digits or scale == -127
        return decimal_field(name, None, 0) if floating else decimal_field(name, digits - min(scale, 0), max(scale, 0))
    if kind == Type.TIMESTAMP:
        return timestamp_field(name, scale or 0, connection)
    if code is oracledb.DB_TYPE_RAW and stored_size:
        return Field(name, kind, 2 * stored_size)
    return Field(name, kind, size or UNLIMITED) if kind == Type.STRING else Field(name, kind)


def as_texts(cells: Sequence[Any]) -> Sequence[Any]:
    """Kettle reads RAW and LONG RAW as text, which JDBC gives in hex. The server takes that form back."""
    first = next((cell for cell in cells if cell is not None), None)
    if isinstance(first, bytes):
        return [cell.hex().upper() if cell else None for cell in cells]
    return cells


def fetched_as(cursor: Any, column: Any) -> Any:
    """Large objects come with their rows, no number passes through a double, and JSON stays text."""
    is_whole = column.type_code is oracledb.DB_TYPE_NUMBER and column.precision and column.scale == 0
    if is_whole:
        return None
    kind = _FETCHED_AS.get(column.type_code, str if column.is_json else None)
    return cursor.var(kind, arraysize=cursor.arraysize) if kind else None


def sizes(rows: Sequence[Row]) -> list[Any]:
    """A datetime is bound as a DATE, which keeps indexes of use, unless that would drop a fraction of a second."""
    return [oracledb.DB_TYPE_TIMESTAMP if _has_fractions(values) else None for values in zip(*rows, strict=True)]


def _has_fractions(values: Row) -> bool:
    first = next((value for value in values if value is not None), None)
    return isinstance(first, datetime) and any(value.microsecond for value in values if value)


def call_values(cursor: Any, arguments: Sequence[Argument], given: Iterator[Any]) -> Iterator[Any]:
    for argument in arguments:
        value = next(given) if argument.given else None
        if argument.returned:
            kind = _RETURNED_AS.get(argument.type, str)
            size = 32767 if kind in (str, bytes) else 0
            holder = cursor.var(oracledb.DB_TYPE_TIMESTAMP if kind is datetime else kind, size)
            holder.setvalue(0, value)
            value = holder
        yield value
