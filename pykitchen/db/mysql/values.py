"""Kettle's fields and values for MySQL's, as Connector/J gives them."""

import re
from typing import Any

import polars as pl
from pymysql.constants import FIELD_TYPE, FLAG

from pykitchen.core import system, zones
from pykitchen.core.errors import KettleError
from pykitchen.db import options
from pykitchen.db.mysql import login
from pykitchen.db.sql_fields import date_field, decimal_field, integer_field, timestamp_field
from pykitchen.db.sql_moments import SMALL
from pykitchen.db.sql_values import enclosed, from_text, number_literals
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
_LOCAL_DATES = {FIELD_TYPE.DATE: SqlType.DATE, FIELD_TYPE.YEAR: SqlType.DATE, FIELD_TYPE.TIME: SqlType.TIME}
_ZERO_DATES = {"exception": "", "converttonull": None, "round": "0001-01-01"}
_WHOLE_DAY = re.compile(r"(?!0000)[0-9]{4}-(?!00)[0-9]{2}-(?!00)")


def field(packet: Any, connection: Connection) -> Field:
    name = packet.name
    code = packet.type_code
    unsigned = packet.flags & FLAG.UNSIGNED
    if packet.length == 1 and code == FIELD_TYPE.BIT:
        return Field(name, Type.BOOLEAN)
    if packet.length == 1 and code == FIELD_TYPE.TINY and connection.switch("tinyInt1isBit", True):
        return Field(name, Type.BOOLEAN, sql_type=SqlType.TINYINT)
    if code == FIELD_TYPE.LONGLONG and unsigned:
        return Field(name, Type.BIGNUMBER, 16, 0)
    if code in _INTEGER_SIZES:
        return integer_field(name, _INTEGER_SIZES[code])
    if code == FIELD_TYPE.YEAR and not connection.switch("yearIsDateType", True):
        return integer_field(name, 2)
    if code in (FIELD_TYPE.DECIMAL, FIELD_TYPE.NEWDECIMAL):
        point = 1 if packet.scale else 0
        sign = 0 if unsigned else 1
        return decimal_field(name, packet.length - point - sign, packet.scale)
    if code in (FIELD_TYPE.FLOAT, FIELD_TYPE.DOUBLE):
        return _floating_field(name, packet.length, packet.scale)
    if code in (FIELD_TYPE.DATETIME, FIELD_TYPE.TIMESTAMP):
        return timestamp_field(name, 0, connection)
    if code in _LOCAL_DATES:
        return date_field(name, _LOCAL_DATES[code]).but(zone=day_zone(connection))
    return Field(name, Type.BINARY, -1, 0) if is_binary(packet) and not _is_text(packet, connection) else Field(name)


def _floating_field(name: str, width: int, decimals: int) -> Field:
    """A column without a fixed number of decimals claims to have more of them than digits."""
    if decimals >= width:
        return Field(name, Type.NUMBER)
    digits = width if decimals else width + 1
    kind = Type.BIGNUMBER if max(digits, decimals) > 15 else Type.NUMBER
    return Field(name, kind, digits if digits < 126 else -1, decimals or -1)


def is_binary(packet: Any) -> bool:
    return packet.charsetnr == _BINARY_CHARSET and packet.type_code not in (FIELD_TYPE.JSON, FIELD_TYPE.NULL)


def _is_text(packet: Any, connection: Connection) -> bool:
    """Whether an option has bytes read as text."""
    if not packet.org_table and connection.switch("functionsNeverReturnBlobs"):
        return True
    return packet.type_code in (FIELD_TYPE.BLOB, FIELD_TYPE.STRING) and connection.switch("blobsAreStrings")


def day_zone(connection: Connection) -> str:
    """The zone for a field of days or times of day. `serverTimezone` must not move them to another day."""
    return zones.zone().id if login.wall_clock_zone(connection) else ""


def is_day(field: Field) -> bool:
    """Whether a field's values are meant without a time, as far as the field tells."""
    if field.type != Type.DATE or field.sql_type == SqlType.TIMESTAMP:
        return False
    if field.sql_type in (SqlType.DATE, SqlType.TIME) or field.precision == 1:
        return True
    return bool(field.mask) and not re.search("[HhKkms]", field.mask)


@system.remembered
def sends_fractions(connection: Connection) -> bool:
    name = "useFractionalSeconds" if connection.type == "MARIADB" else "sendFractionalSeconds"
    return connection.switch(name, True)


def in_whole_seconds(column: Column) -> Column:
    second = 10**9 if column.field.type == Type.TIMESTAMP else 1000
    return Column(column.field, column.values // second * second)


def for_zero_dates(connection: Connection) -> str | None:
    """What stands in for `0000-00-00`; blank if it is an error."""
    gives_null = connection.type == "MARIADB" or login.is_like_3_0(connection)
    return options.choice(connection, "zeroDateTimeBehavior", _ZERO_DATES, None if gives_null else "")


def column(field: Field, cells: pl.Series, connection: Connection, zone: str) -> Column:
    """From the server's text or bytes. A `tinyint(1)` is left unchecked."""
    if field.type == Type.BINARY:
        return Column(field, cells.cast(pl.Binary))
    try:
        texts = cells.cast(pl.String)
    except pl.exceptions.ComputeError:
        raise KettleError(
            f"The column [{field.name}] holds bytes that are no text. Select it AS BINARY or with HEX()."
        ) from None
    if field.sql_type == SqlType.TINYINT:
        source = Field(field.name, sql_type=SqlType.TINYINT)
        return Column(field.but(source=source, lazy=True), texts.replace({"0": "N", "1": "Y"}))
    if field.type == Type.BOOLEAN:
        return Column(field, (texts == "1") | (texts == "\1"))
    return from_text(field, _dates(field, texts, connection) if field.type.is_temporal else texts, zone)


def _dates(field: Field, texts: pl.Series, connection: Connection) -> pl.Series:
    if len(texts) <= SMALL and all(text is None or _WHOLE_DAY.match(text) for text in texts.to_list()):
        return texts
    if field.sql_type == SqlType.DATE and (texts.str.len_bytes() <= 4).all():  # a YEAR
        texts = texts.str.zfill(4) + "-01-01"
    zero = texts.str.contains(r"^[0-9]{4}-(00|[0-9]{2}-00)|^0000")
    if not zero.any():
        return texts
    if (instead := for_zero_dates(connection)) == "":
        raise KettleError(
            f"The column [{field.name}] holds the date {texts.filter(zero)[0]}. To read it as null, "
            "give the connection the option zeroDateTimeBehavior=convertToNull."
        )
    return texts.set(zero.fill_null(False), instead)


def double_literals(numbers: Column) -> pl.Series:
    """Connector/J sends Java's text. Where that has no exponent it is a decimal, so 2.5 rounds to 3 and not to 2."""
    if len(numbers) <= SMALL and all(not value or 1e-3 <= abs(value) < 1e7 for value in numbers.values.to_list()):
        return enclosed(numbers.values.cast(pl.String), "", "", null="NULL")
    size = numbers.values.abs()
    is_plain = (size.is_between(1e-3, 1e7, closed="left") | (size == 0)).fill_null(False)
    if is_plain.all():
        return numbers.values.cast(pl.String)
    return numbers.values.cast(pl.String).zip_with(is_plain, number_literals(numbers))
