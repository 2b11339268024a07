"""The Java types that expressions can have, each as a form of column, and the conversions between them."""

from collections.abc import Callable
from typing import NamedTuple

import polars as pl

from pykitchen.values.column import Column
from pykitchen.values.exact import each, fail_where
from pykitchen.values.fields import Field, Type
from pykitchen.values.numbers import double_text

DTYPES: dict[str, pl.DataType] = {
    "boolean": pl.Boolean(),
    "byte": pl.Int8(),
    "short": pl.Int16(),
    "char": pl.UInt16(),
    "int": pl.Int32(),
    "long": pl.Int64(),
    "float": pl.Float32(),
    "double": pl.Float64(),
    "Date": pl.Int64(),
    "Calendar": pl.Int64(),
    "Timestamp": pl.Int128(),
    "byte[]": pl.Binary(),
    "String[]": pl.List(pl.String),
}
"""Other types are text: a BigDecimal its digits, a StringBuilder its content, a format its mask."""
BOXES = {
    "boolean": "Boolean",
    "char": "Character",
    "int": "Integer",
    "byte": "Byte",
    "short": "Short",
    "long": "Long",
    "float": "Float",
    "double": "Double",
}
PRIMITIVES = {box: name for name, box in BOXES.items()}
NUMERIC = ("byte", "short", "char", "int", "long", "float", "double")
"""Each widens to those behind it."""
OF_FIELDS = {
    Type.STRING: "String",
    Type.INTEGER: "Long",
    Type.NUMBER: "Double",
    Type.BOOLEAN: "Boolean",
    Type.DATE: "Date",
    Type.TIMESTAMP: "Timestamp",
    Type.BIGNUMBER: "BigDecimal",
    Type.BINARY: "byte[]",
}
_FIELD_TYPES = {name: kind for kind, name in OF_FIELDS.items()}


class Typed(NamedTuple):
    """An expression, compiled."""

    type: str
    values: Callable[[pl.DataFrame], pl.Series]
    """Its value for each row of a batch's frame. Rows that would throw raise `BadRows`."""
    is_constant: bool = False
    actual: str | None = None
    """The class of the objects, if it is a subclass with a text of its own."""


def unboxed(name: str) -> str:
    return PRIMITIVES.get(name, name)


def dtype_of(name: str) -> pl.DataType:
    return DTYPES.get(unboxed(name), pl.String())


def promoted(*names: str) -> str | None:
    """The type that arithmetic on these is done in."""
    plain = [unboxed(name) for name in names]
    return max("int", *plain, key=NUMERIC.index) if set(plain) <= set(NUMERIC) else None


def wrapped(value: int, bits: int) -> int:
    """The signed number that has the same last bits."""
    half = 1 << (bits - 1)
    return (value + half) % (2 * half) - half


def present(values: pl.Series, what: str) -> pl.Series:
    fail_where(values.is_null(), f"{what} is null; test it with != null first")
    return values


def cast(values: pl.Series, source: str, target: str) -> pl.Series:
    """As Java does: a whole number wraps around, and a double stops at the ends of an int or long."""
    dtype = dtype_of(target)
    if (source, target) == ("Timestamp", "Date"):
        return Column(Field("", Type.TIMESTAMP), values).to(Type.DATE)
    if (source, target) == ("Date", "Timestamp"):
        return Column(Field("", Type.DATE), values).to(Type.TIMESTAMP)
    if values.dtype.is_float() and dtype.is_integer():
        limit = 2 ** (63 if dtype == pl.Int64 else 31)
        wide = values.cast(pl.Float64).fill_nan(0).clip(-1e19, 1e19).cast(pl.Int128)
        values = wide.clip(-limit, limit - 1).cast(pl.Int64)
    return values.cast(dtype, wrap_numerical=True) if values.dtype != dtype else values


def as_text(values: pl.Series, name: str) -> pl.Series | None:
    """As `+` writes them; None for a type whose text would be an address."""
    match BOXES.get(name, name):
        case "Character":
            texts = each(values, lambda code: chr(code).encode(errors="replace").decode(), pl.String)
        case "Float":
            texts = each(values.cast(pl.String), lambda digits: double_text(float(digits)), pl.String)
        case "Integer" | "Short" | "Byte" | "StringBuilder" | "UUID" | "null":
            texts = values.cast(pl.String)
        case box if box in _FIELD_TYPES and box != "byte[]":
            texts = Column(Field("", _FIELD_TYPES[box]), values).java_texts()
        case _:
            return None
    return texts.fill_null("null")
