"""The bytes that Kettle stores for keys and values of each type."""

import re
import struct
from collections.abc import Callable, Sequence
from decimal import Decimal
from enum import Enum
from typing import Any

import polars as pl

from pykitchen.api import Column, Field, KettleError, Type
from pykitchen.values.exact import each
from pykitchen.values.python import from_python

_WORDS = {b"y": True, b"yes": True, b"true": True, b"t": True, b"1": True}
_WORDS |= {b"n": False, b"no": False, b"false": False, b"f": False, b"0": False}
_FLOATS = {4: struct.Struct(">f"), 8: struct.Struct(">d")}


class Stored(Enum):
    """The types of a mapping."""

    STRING = "String"
    INTEGER = "Integer"
    LONG = "Long"
    UNSIGNED_INTEGER = "UnsignedInteger"
    UNSIGNED_LONG = "UnsignedLong"
    FLOAT = "Float"
    DOUBLE = "Double"
    BIGNUMBER = "BigNumber"
    DATE = "Date"
    UNSIGNED_DATE = "UnsignedDate"
    BOOLEAN = "Boolean"
    BINARY = "Binary"

    @classmethod
    def _missing_(cls, value: object) -> "Stored | None":
        """A text with its allowed values is saved as `{a,b}`."""
        text = str(value)
        if text.startswith("{"):
            return cls.STRING
        if text == "Number":
            return cls.DOUBLE
        return next((kind for kind in cls if kind.value.lower() == text.lower()), None)

    @property
    def type(self) -> Type:
        if self in (Stored.INTEGER, Stored.LONG, Stored.UNSIGNED_INTEGER, Stored.UNSIGNED_LONG):
            return Type.INTEGER
        if self in (Stored.FLOAT, Stored.DOUBLE):
            return Type.NUMBER
        return Type(self.value.removeprefix("Unsigned"))

    @property
    def width(self) -> int:
        """Of a number or a date, in bytes."""
        return 4 if self in (Stored.INTEGER, Stored.UNSIGNED_INTEGER, Stored.FLOAT) else 8

    @property
    def key_offset(self) -> int:
        """What is added to a signed key, so that its bytes sort as its values do."""
        return 1 << (8 * self.width - 1) if self in (Stored.INTEGER, Stored.LONG, Stored.DATE) else 0


def encoded(column: Column, stored: Stored, is_key: bool = False) -> list[bytes | None]:
    """Raises `BadRows` for a number that does not fit."""
    values = Column(column.field.but(lazy=False), column.nulled()).to(stored.type)
    if stored.type in (Type.STRING, Type.BINARY):
        return values.cast(pl.Binary).to_list()
    if stored.type == Type.BIGNUMBER:
        return Column(Field("", Type.BIGNUMBER), values).java_texts().cast(pl.Binary).to_list()
    return each(values, lambda value: _bytes_of(value, stored, is_key), pl.Binary).to_list()


def _bytes_of(value: Any, stored: Stored, is_key: bool) -> bytes:
    if stored.type == Type.BOOLEAN:
        return b"Y" if value else b"N"
    try:
        if stored.type == Type.NUMBER:
            return _FLOATS[stored.width].pack(value)
        if is_key:
            return int(value + stored.key_offset).to_bytes(stored.width)
        return int(value).to_bytes(stored.width, signed=True)
    except OverflowError:
        raise ValueError(f"{value} does not fit the mapping's type {stored.value}") from None


def decoded(field: Field, contents: Sequence[bytes | None], key_offset: int = 0) -> Column:
    if field.type in (Type.STRING, Type.BINARY):
        return Column(field, Column.of(Field(field.name, Type.BINARY, encoding="UTF-8"), contents).to(field.type))
    values: list[Any] = []
    for content in contents:
        if content is None:
            values.append(None)
        elif key_offset:
            values.append(int.from_bytes(content) - key_offset)
        else:
            values.append(value_of(content, field))
    return from_python(field, values) if field.type == Type.BIGNUMBER else Column.of(field, values)


def value_of(content: bytes, field: Field) -> Any:
    """Of a number, a date or a Boolean."""
    try:
        return _READERS[field.type](content)
    except (KeyError, ValueError, ArithmeticError):
        raise KettleError(f"HBase holds {content!r} for [{field.name}], which is no {field.type.value}") from None


def unescaped(text: str) -> bytes:
    r"""Bytes that are written as HBase's shell does, such as `a\x00`."""
    return re.sub(rb"\\x([0-9A-Fa-f]{2})", lambda found: bytes([int(found[1], 16)]), text.encode())


def _whole_number(content: bytes) -> int:
    if len(content) not in (2, 4, 8):
        raise ValueError
    return int.from_bytes(content, signed=True)


def _number(content: bytes) -> float:
    return float(_FLOATS[len(content)].unpack(content)[0])


def _boolean(content: bytes) -> bool:
    """A word, or 0 or 1 as a number of any type."""
    if content.lower() in _WORDS:
        return _WORDS[content.lower()]
    number = int.from_bytes(content)
    if number > 1 and _number(content) != 1:
        raise ValueError
    return number > 0


_READERS: dict[Type, Callable[[bytes], Any]] = {
    Type.INTEGER: _whole_number,
    Type.DATE: _whole_number,
    Type.NUMBER: _number,
    Type.BOOLEAN: _boolean,
    Type.BIGNUMBER: lambda content: Decimal(content.decode()),
}
