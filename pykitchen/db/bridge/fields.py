"""Kettle's fields for the column types that JDBC drivers report."""

from enum import IntEnum
from typing import NamedTuple

from pykitchen.db.bridge.kinds import Kind
from pykitchen.db.sql_fields import date_field, integer_field, timestamp_field
from pykitchen.model.connection import Connection
from pykitchen.values.fields import Field, SqlType, Type

_CLOB_LENGTH = 9_999_999
_MOST_DIGITS = 125


class Jdbc(IntEnum):
    """The codes of `java.sql.Types` that Kettle tells apart."""

    BIT = -7
    TINYINT = -6
    BIGINT = -5
    LONGVARBINARY = -4
    VARBINARY = -3
    BINARY = -2
    LONGVARCHAR = -1
    NVARCHAR = -9
    CHAR = 1
    NUMERIC = 2
    DECIMAL = 3
    INTEGER = 4
    SMALLINT = 5
    FLOAT = 6
    REAL = 7
    DOUBLE = 8
    VARCHAR = 12
    BOOLEAN = 16
    DATE = 91
    TIME = 92
    TIMESTAMP = 93
    OTHER = 1111
    BLOB = 2004
    CLOB = 2005
    NCLOB = 2011


_INTEGER_BYTES: dict[int, int] = {Jdbc.TINYINT: 1, Jdbc.SMALLINT: 2, Jdbc.INTEGER: 4, Jdbc.BIGINT: 8}


class SqlColumn(NamedTuple):
    """Of a result."""

    name: str
    label: str
    type: int
    type_name: str
    display_size: int
    precision: int
    scale: int
    is_signed: bool


class FieldMapping(NamedTuple):
    connection: Connection
    kind: Kind
    with_lengths: bool = True
    """Of texts."""

    def field(self, column: SqlColumn, position: int) -> Field:
        """A column without a name is called by its position, as Kettle counts it."""
        name = column.label if self.kind.columns == "mysql" else column.name
        return self._typed(name if name and name.strip() else f"Field{position + 2}", column)

    def _typed(self, name: str, column: SqlColumn) -> Field:
        match column.type:
            case Jdbc.CHAR | Jdbc.VARCHAR | Jdbc.NVARCHAR | Jdbc.LONGVARCHAR:
                return Field(name, Type.STRING, column.display_size if self.with_lengths else -1)
            case Jdbc.CLOB | Jdbc.NCLOB:
                return Field(name, Type.STRING, _CLOB_LENGTH)
            case Jdbc.BIGINT if not column.is_signed:
                return Field(name, Type.BIGNUMBER, 16, 0)
            case Jdbc.BIGINT | Jdbc.INTEGER | Jdbc.SMALLINT | Jdbc.TINYINT:
                return integer_field(name, _INTEGER_BYTES[column.type])
            case Jdbc.DOUBLE | Jdbc.FLOAT | Jdbc.REAL:
                return self._approximate(name, column)
            case Jdbc.DECIMAL | Jdbc.NUMERIC:
                return self._decimal(name, column)
            case Jdbc.TIMESTAMP:
                return timestamp_field(name, column.scale, self.connection).but(length=column.scale)
            case Jdbc.DATE | Jdbc.TIME:
                return self._date(name, column)
            case Jdbc.BOOLEAN | Jdbc.BIT:
                return Field(name, Type.BOOLEAN)
            case Jdbc.BINARY | Jdbc.VARBINARY | Jdbc.LONGVARBINARY | Jdbc.BLOB:
                return self._binary(name, column)
            case Jdbc.OTHER if column.type_name.lower() == "inet":
                return Field(name, Type.INET)
        return Field(name, Type.STRING, -1, column.scale)

    def _approximate(self, name: str, column: SqlColumn) -> Field:
        length, scale = _digits(column)
        scale = scale or -1
        family = self.kind.columns
        is_whole_double = family == "postgresql" and column.type == Jdbc.DOUBLE and min(length, scale) >= 16
        if is_whole_double or (family == "mysql" and scale >= length):
            return Field(name, Type.NUMBER)
        if family == "oracle" and max(length, scale) <= 0:
            return Field(name, Type.BIGNUMBER)
        return Field(name, Type.BIGNUMBER if max(length, scale) > 15 else Type.NUMBER, length, scale)

    def _decimal(self, name: str, column: SqlColumn) -> Field:
        length, scale = _digits(column)
        family = self.kind.columns
        if family == "postgresql" and column.type == Jdbc.NUMERIC and length == scale == 0:
            return Field(name, Type.BIGNUMBER)
        if family == "oracle" and max(length, scale) <= 0:
            return Field(name, Type.BIGNUMBER)
        if family == "oracle" and (length, scale) == (38, 0):
            kind = Type.BIGNUMBER if self.connection.flag("STRICT_NUMBER_38_INTERPRETATION") else Type.INTEGER
        elif scale == 0 and length > 0:
            kind = Type.INTEGER if length <= 18 else Type.BIGNUMBER
        else:
            kind = Type.BIGNUMBER if max(length, scale) > 15 else Type.NUMBER
        return Field(name, kind, length, scale, sql_type=SqlType.DECIMAL)

    def _date(self, name: str, column: SqlColumn) -> Field:
        if column.type_name.upper() == "YEAR" and self.connection.option("yearIsDateType").lower() == "false":
            return integer_field(name, 2)
        if column.type == Jdbc.TIME:
            return date_field(name, SqlType.TIME)
        day = date_field(name, SqlType.DATE)
        return day.but(precision=1) if self.kind.columns == "teradata" else day

    def _binary(self, name: str, column: SqlColumn) -> Field:
        if self.kind.sizes_binaries and column.display_size == 2 * column.precision:
            return Field(name, Type.BINARY, column.precision, 0)
        if self.kind.columns == "oracle" and column.type in (Jdbc.VARBINARY, Jdbc.LONGVARBINARY):
            return Field(name, Type.STRING, column.display_size)
        return Field(name, Type.BINARY, -1, 0)


def _digits(column: SqlColumn) -> tuple[int, int]:
    """Kettle's length and precision."""
    length = column.precision if column.precision <= _MOST_DIGITS else -1
    scale = column.scale if column.scale <= _MOST_DIGITS else -1
    return length, scale
