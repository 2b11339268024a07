"""Kettle's types and field metadata, and the form that each type has as a Polars column."""

import dataclasses
from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from operator import attrgetter
from typing import Any, TypeVar

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import UnknownField

_Member = TypeVar("_Member", bound=Enum)


def _spelled(members: Iterable[_Member], value: object) -> _Member | None:
    """The member that has this text, in any case, or this numeric code."""
    wanted = str(value).lower()
    for code, member in enumerate(members):
        if wanted in (member.value.lower(), str(code)):
            return member
    return None


class Type(Enum):
    """The types, in the order of Kettle's numeric codes."""

    NONE = "None"
    NUMBER = "Number"
    """Float64."""
    STRING = "String"
    DATE = "Date"
    """Int64: milliseconds since 1970 UTC."""
    BOOLEAN = "Boolean"
    INTEGER = "Integer"
    """Int64."""
    BIGNUMBER = "BigNumber"
    """String: plain decimal text such as `-12.50`, which keeps every digit and the scale."""
    SERIALIZABLE = "Serializable"
    BINARY = "Binary"
    TIMESTAMP = "Timestamp"
    """Int128: nanoseconds since 1970 UTC."""
    INET = "Internet Address"
    """String."""

    __hash__ = object.__hash__  # that of `Enum` is written in Python, and each field is hashed in each batch

    @classmethod
    def _missing_(cls, value: object) -> "Type":
        """Files also hold other cases, numeric codes and `-`."""
        return _spelled(cls, value) or cls.NONE

    @property
    def dtype(self) -> pl.DataType:
        return _DTYPES.get(self, _TEXT)

    @cached_property
    def is_numeric(self) -> bool:
        return self in (Type.INTEGER, Type.NUMBER, Type.BIGNUMBER)

    @cached_property
    def is_temporal(self) -> bool:
        return self in (Type.DATE, Type.TIMESTAMP)


_TEXT = pl.String()
_DTYPES: dict[Type, pl.DataType] = {
    Type.NUMBER: pl.Float64(),
    Type.DATE: pl.Int64(),
    Type.BOOLEAN: pl.Boolean(),
    Type.INTEGER: pl.Int64(),
    Type.BINARY: pl.Binary(),
    Type.TIMESTAMP: pl.Int128(),
}


KETTLE_MASKS = {
    Type.INTEGER: "####0;-####0",
    Type.NUMBER: "####0.0#########;-####0.0#########",
    Type.BIGNUMBER: "######0.0###################;-######0.0###################",
    Type.DATE: "yyyy/MM/dd HH:mm:ss.SSS",
    Type.TIMESTAMP: "yyyy/MM/dd HH:mm:ss.SSSSSSSSS",
}
_OF_ITS_TYPE = "\0"


@system.remembered
def default_mask(kind: Type) -> str:
    return system.setting(f"KETTLE_DEFAULT_{kind.name}_FORMAT", KETTLE_MASKS.get(kind, ""))


class Trim(Enum):
    NONE = "none"
    LEFT = "left"
    RIGHT = "right"
    BOTH = "both"

    __hash__ = object.__hash__

    @classmethod
    def _missing_(cls, value: object) -> "Trim":
        return _spelled(cls, value) or cls.NONE


class SqlType(Enum):
    """The database types that are read, or whose Java objects print, in a way of their own."""

    DATE = "Date"
    TIME = "Time"
    TIMESTAMP = "Timestamp"
    DECIMAL = "Decimal"
    MONEY = "Money"
    TINYINT = "Tinyint"
    """MySQL's `tinyint(1)`: a Boolean that may hold other numbers."""


@dataclass(frozen=True, slots=True)
class Field:
    """What travels beside a column and decides how its values print and compare. Empty text means the default."""

    name: str
    type: Type = Type.STRING
    length: int = -1
    precision: int = -1
    mask: str = _OF_ITS_TYPE
    """A new numeric field has its type's default mask. Only a blank one lets the length shape the text."""
    decimal: str = ""
    """A new BigNumber field with the default mask has a point in every locale."""
    grouping: str = ""
    currency: str = ""
    trim: Trim = Trim.NONE
    encoding: str = ""
    locale: str = ""
    zone: str = ""
    lenient_date: bool = False
    lenient_number: bool = False
    ignore_case: bool = False
    descending: bool = False
    collation: int | None = None
    """The strength of the collator that orders the text, if one does."""
    source: "Field | None" = None
    """The format of the text that CSV input read the value from."""
    lazy: bool = False
    """The column still holds that text."""
    sql_type: SqlType | None = dataclasses.field(default=None, compare=False)
    """Of the column that the values were read from. In Kettle such a date is a JDBC timestamp until it is copied."""

    def __post_init__(self) -> None:
        if self.mask is _OF_ITS_TYPE:
            object.__setattr__(self, "mask", default_mask(self.type) if self.type.is_numeric else "")
            if self.type == Type.BIGNUMBER and not self.decimal:
                object.__setattr__(self, "decimal", ".")

    def but(self, **changes: Any) -> "Field":
        kind = changes.get("type", self.type)
        if kind != self.type:
            stays_timestamp = (self.type, kind) == (Type.TIMESTAMP, Type.DATE)
            changes.setdefault("sql_type", SqlType.TIMESTAMP if stays_timestamp else None)
        return dataclasses.replace(self, **changes)

    @property
    def form(self) -> Hashable:
        """Equal for fields that differ only in their names."""
        return _FORM(self), self.source and self.source.form

    @property
    def dtype(self) -> pl.DataType:
        return _TEXT if self.lazy else self.type.dtype

    @property
    def is_unchecked(self) -> bool:
        """Lazy here, though not in Kettle: a `tinyint(1)` that is no Boolean is an error only once it is used."""
        return self.lazy and self.source is not None and self.source.sql_type == SqlType.TINYINT


_FORM = attrgetter(*(each.name for each in dataclasses.fields(Field) if each.name not in ("name", "source")))


class Fields(tuple[Field, ...]):
    """The layout of a row. Names ignore case."""

    @classmethod
    def of(cls, fields: Iterable[Field]) -> "Fields":
        """These fields, with `_1`, `_2` and so on added to repeated names."""
        named: dict[str, Field] = {}
        for field in fields:
            name = field.name
            number = 0
            while name.lower() in named:
                number += 1
                name = f"{field.name}_{number}"
            named[name.lower()] = field.but(name=name) if number else field
        return cls(named.values())

    @property
    def names(self) -> list[str]:
        return [field.name for field in self]

    def find(self, name: str) -> int | None:
        return self._positions.get(name.lower())

    @cached_property
    def _positions(self) -> dict[str, int]:
        positions: dict[str, int] = {}
        for position, field in enumerate(self):
            positions.setdefault(field.name.lower(), position)
        return positions

    def position(self, name: str) -> int:
        position = self.find(name)
        if position is None:
            raise UnknownField(f"The field [{name}] is not in the incoming rows, which have: {', '.join(self.names)}")
        return position

    def named(self, name: str) -> Field:
        return self[self.position(name)]
