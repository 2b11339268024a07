"""Kettle's fields and values for MySQL's, as Connector/J gives them."""

from typing import Any

import polars as pl
from pymysql.constants import FIELD_TYPE, FLAG

from pykitchen.db import options
from pykitchen.db.sql_values import date_field, decimal_field, from_text, integer_field, timestamp_field
from pykitchen.errors import KettleError
from pykitchen.model.connection import Connection
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

_BINARY_CHARSET = 63
_INTEGER_SIZES = {
    FIELD_TYPE.TINY: 1,
    FIELD_TYPE.SHORT: 2,
    FIELD_TYPE.INT24: 3,
    FIELD_TYPE.LONG: 4,
    FIELD_TYPE.LONGLONG: 8,
}
_ZERO_DATES = {"exception": "", "converttonull": None, "round": "0001-01-01"}


def field(packet: Any, connection: Connection) -> Field:
    name, code, unsigned = packet.name, packet.type_code, packet.flags & FLAG.UNSIGNED
    is_flag = code == FIELD_TYPE.TINY and connection.switch("tinyInt1isBit", True)
    if packet.length == 1 and (is_flag or code == FIELD_TYPE.BIT):
        return Field(name, Type.BOOLEAN)
    if code == FIELD_TYPE.LONGLONG and unsigned:
        return Field(name, Type.BIGNUMBER, 16, 0)
    if code in _INTEGER_SIZES or code == FIELD_TYPE.YEAR:
        return integer_field(name, _INTEGER_SIZES.get(code, 2))
    if code in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
        return decimal_field(name, packet.length - bool(packet.scale) - (not unsigned), packet.scale)
    if code in (FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE):
        return Field(name, Type.NUMBER)
    if code in (FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP):
        return timestamp_field(name, packet.scale, connection)
    if code in (FIELD_TYPE.DATE, FIELD_TYPE.TIME):
        return date_field(name, SqlType.DATE if code == FIELD_TYPE.DATE else SqlType.TIME)
    is_binary = packet.charsetnr == _BINARY_CHARSET and code not in (FIELD_TYPE.JSON, FIELD_TYPE.NULL)
    return Field(name, Type.BINARY, -1, 0) if is_binary else Field(name)


def for_zero_dates(connection: Connection) -> str | None:
    """What stands in for `0000-00-00`; blank if it is an error."""
    return options.choice(connection, "zeroDateTimeBehavior", _ZERO_DATES, "")


def column(field: Field, cells: pl.Series, connection: Connection, zone: str) -> Column:
    """From the server's text or bytes."""
    if field.type == Type.BINARY:
        return Column(field, cells.cast(pl.Binary))
    texts = cells.cast(pl.String, strict=False)
    if texts.null_count() > cells.null_count():
        raise KettleError(f"The column [{field.name}] holds bytes that are no text. Select it AS BINARY or with HEX().")
    if field.type == Type.BOOLEAN:
        true, false = (texts == "1") | (texts == "\1"), (texts == "0") | (texts == "\0")
        if not (true | false).all():
            raise KettleError(
                f"The tinyint(1) column [{field.name}] holds {texts.filter(~(true | false))[0]}, which is no Boolean. "
                "To read it as a number, give the connection the option tinyInt1isBit=false."
            )
        return Column(field, true)
    if field.type.is_temporal and (zero := texts.str.contains(r"^[0-9]{4}-(00|[0-9]{2}-00)|^0000")).any():
        if (instead := for_zero_dates(connection)) == "":
            raise KettleError(
                f"The column [{field.name}] holds the date {texts.filter(zero)[0]}. To read it as null, "
                "give the connection the option zeroDateTimeBehavior=convertToNull."
            )
        texts = texts.set(zero.fill_null(False), instead)
    return from_text(field, texts, zone)
