"""A field as Avro and Parquet files store it."""

from decimal import Decimal
from enum import Enum
from typing import ClassVar

import polars as pl

from pykitchen.core.errors import BadRows, Failure, KettleError, LoadError, Unsupported
from pykitchen.core.zones import DAY, zone
from pykitchen.formats.columnar import rounding
from pykitchen.model.tags import Tags, tag
from pykitchen.values.calendar import to_wall
from pykitchen.values.column import Column
from pykitchen.values.date_mask import format_instant
from pykitchen.values.exact import each
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import plain


class Kind(Enum):
    BOOLEAN = "boolean"
    INT = "int"
    LONG = "long"
    FLOAT = "float"
    DOUBLE = "double"
    BYTES = "bytes"
    STRING = "string"
    DECIMAL = "decimal"
    """Units of the last decimal."""
    DATE = "date"
    """Days since 1970."""
    TIMESTAMP = "timestamp-millis"


KETTLE_TYPES = {
    Kind.BOOLEAN: Type.BOOLEAN,
    Kind.INT: Type.INTEGER,
    Kind.LONG: Type.INTEGER,
    Kind.FLOAT: Type.NUMBER,
    Kind.DOUBLE: Type.NUMBER,
    Kind.BYTES: Type.BINARY,
    Kind.STRING: Type.STRING,
    Kind.DECIMAL: Type.BIGNUMBER,
    Kind.DATE: Type.DATE,
    Kind.TIMESTAMP: Type.DATE,
}
_BY_NAME = {
    **{kind.value: kind for kind in Kind},
    **{kettle.value.lower(): kind for kind, kettle in KETTLE_TYPES.items()},
    "date": Kind.DATE,
    "timestamp": Kind.TIMESTAMP,
    "internet address": Kind.STRING,
}


def physical(column: Column, kind: Kind, precision: int = 0, scale: int = 0) -> pl.Series:
    """The values in the form that a file has for this kind."""
    values = column.to(KETTLE_TYPES[kind])
    try:
        match kind:
            case Kind.INT:
                return each(values, _int32, pl.Int32, lambda values: values.cast(pl.Int32, strict=False))
            case Kind.FLOAT:
                values = values.cast(pl.Float32)
                return rounding.doubles(values.cast(pl.Float64), scale).cast(pl.Float32) if scale > 0 else values
            case Kind.DOUBLE if scale > 0:
                return rounding.doubles(values, scale)
            case Kind.DECIMAL:
                return rounding.unscaled(values, precision, scale)
            case Kind.DATE:
                return (to_wall(values, zone(column.field.zone)) // DAY).cast(pl.Int32)
    except BadRows as bad:
        raise BadRows([failure._replace(field=column.field.name) for failure in bad.failures]) from None
    return values


def refuse_nulls(values: pl.Series, field: str, remedy: str) -> None:
    if values.null_count():
        message = f"The value is null, which the file's field does not allow. {remedy}"
        raise BadRows([Failure(row, message, field) for row in values.is_null().arg_true()])


def _int32(value: int) -> int:
    if not -(2**31) <= value < 2**31:
        raise ValueError(f"{value} does not fit 32 bits. Give the field a 64-bit type.")
    return value


class StoredField(Tags):
    """A line in the field grid of Avro output or Parquet output."""

    path: str = tag("path", "The name in the file.", required=True, inject="FIELD_PATH")
    source: str = tag("name", "The incoming field.", required=True, inject="FIELD_NAME")
    type: str = tag(
        "type", "The file's type, or a Kettle type.", inject="FIELD_TYPE|FIELD_AVRO_TYPE|FIELD_PARQUET_TYPE"
    )
    digits: int = tag("precision", "The digits of a decimal.", inject="FIELD_DECIMAL_PRECISION")
    decimals: int = tag("scale", "The decimals that numbers are rounded to.", inject="FIELD_DECIMAL_SCALE")
    nullable: bool = tag("nullable", "Whether it may be null.", inject="FIELD_NULLABLE|FIELD_NULL_STRING")
    default: str = tag("default", "What stands for null if it may not.", inject="FIELD_IF_NULL")
    codes: ClassVar[dict[str, Kind]]
    usual_precision: ClassVar[int]

    def validate(self) -> None:
        if self.type.strip().lower() not in self.codes | _BY_NAME:
            raise Unsupported(f"The field [{self.path}] has the type [{self.type}], which is not supported")
        if self.kind == Kind.DECIMAL and self.precision > rounding.MAX_PRECISION:
            raise Unsupported(f"The field [{self.path}] has more than {rounding.MAX_PRECISION} digits")
        if self.kind == Kind.DECIMAL and self.scale > self.precision:
            raise LoadError(f"The field [{self.path}] has a scale of {self.scale}, but only {self.precision} digits")

    @property
    def kind(self) -> Kind:
        return (_BY_NAME | self.codes)[self.type.strip().lower()]

    @property
    def precision(self) -> int:
        return self.digits if self.digits > 0 else self.usual_precision

    @property
    def scale(self) -> int:
        return max(self.decimals, 0)

    def values(self, column: Column) -> pl.Series:
        values = physical(column, self.kind, self.precision, self.scale)
        if not self.nullable and values.null_count():
            if self.default:
                return values.fill_null(self.default_value(column.field))
            refuse_nulls(values, self.source, "Make it nullable, or give it a default.")
        return values

    def default_value(self, source: Field) -> pl.Series:
        """One value. A date is spelled under the incoming field's mask; a timestamp may be milliseconds."""
        kettle = KETTLE_TYPES[self.kind]
        text = self.default
        try:
            if self.kind == Kind.TIMESTAMP and text.isdecimal() and not source.mask:
                column = Column.of(Field("", kettle), [int(text)])
            elif kettle.is_numeric:
                column = Column.of(Field("", Type.BIGNUMBER), [plain(Decimal(text))])
            else:
                column = Column.parsed(Field("", kettle, mask=source.mask if source.type.is_temporal else ""), [text])
            return physical(column, self.kind, self.precision, self.scale)
        except (BadRows, ValueError, ArithmeticError):
            raise KettleError(f"The default [{text}] of the field [{self.path}] is no {self.kind.value}") from None


def stamp(mask: str, date: bool, time: bool) -> str:
    """What goes into a file's name."""
    if not mask:
        date_part = "_yyyyMMdd" if date else ""
        time_part = "_HHmmss" if time else ""
        mask = date_part + time_part
    return format_instant(mask)
