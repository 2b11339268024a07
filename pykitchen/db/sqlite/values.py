"""Kettle's fields and values for SQLite's, where any column may hold any storage class."""

import re
from collections.abc import Sequence
from typing import Any

import polars as pl

from pykitchen.db.sql_fields import UNLIMITED, date_field, decimal_field, integer_field
from pykitchen.db.sql_values import from_text
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type
from pykitchen.values.text import bad_character_rule, empty_as_null

_DECLARED = re.compile(r"\s*([^(]*?)\s*(?:\(\s*(\d+)\s*(?:,\s*(\d+))?.*)?")
_STORAGE_CLASSES = {int: "INTEGER", float: "REAL", bytes: "BLOB", str: "TEXT"}
_NATURAL_CLASSES: dict[Type, set[type]] = {
    Type.INTEGER: {int},
    Type.DATE: {int},
    Type.NUMBER: {int, float},
    Type.BINARY: {bytes},
    Type.STRING: {str},
}


def field(name: str, declared: str, cells: list[Any]) -> Field:
    """An expression has no declared type, so its first value decides, unless that would lose others' fractions."""
    first = next((cell for cell in cells if cell is not None), "")
    if not declared and isinstance(first, int) and float in map(type, cells):
        first = 0.0
    found = _DECLARED.fullmatch(declared.upper() or _STORAGE_CLASSES[type(first)])
    if not found:
        return Field(name, Type.STRING, UNLIMITED)
    kind = found[1]
    if kind == "BOOLEAN":
        return Field(name, Type.BOOLEAN)
    if kind in ("DATE", "DATETIME", "TIMESTAMP"):
        return date_field(name, SqlType.TIMESTAMP)
    if kind in ("BIGINT", "INT8", "UNSIGNED BIG INT"):
        return Field(name, Type.BIGNUMBER, 16, 0)
    if "INT" in kind:
        return integer_field(name, {"TINYINT": 1, "SMALLINT": 2, "INT2": 2}.get(kind, 4))
    if kind in ("NUMERIC", "DECIMAL", "NUM"):
        digits = int(found[2] or 0)
        return decimal_field(name, digits, int(found[3] or 0)) if digits else Field(name, Type.NUMBER, 0, 0)
    if kind.startswith(("REAL", "DOUB", "FLOA")):
        return Field(name, Type.NUMBER, 0)
    return Field(name, Type.BINARY, -1, 0) if kind in ("BLOB", "BINARY") else Field(name, Type.STRING, UNLIMITED)


def column(field: Field, cells: Sequence[Any]) -> Column:
    classes = set(map(type, cells)) - {type(None)}
    if classes <= _NATURAL_CLASSES.get(field.type, set()):
        return Column(field, pl.Series(cells, dtype=field.dtype, strict=False))
    rule = bad_character_rule()
    texts = pl.Series([_text(cell, rule) for cell in cells], dtype=pl.String)
    if field.type == Type.BINARY:
        return Column(field, texts.cast(pl.Binary))
    if field.type == Type.BOOLEAN:
        return Column(field, ~texts.str.contains("^(?i:0|0.0|n|f|false|)$"))
    if field.type != Type.STRING:  # sqlite3's .import leaves an empty text for a missing value
        texts = empty_as_null(texts)
    if field.type == Type.DATE:
        millis = texts.cast(pl.Int64, strict=False)
        spelled = texts.set(millis.is_not_null(), None).str.replace("T", " ", literal=True)
        return Column(field, from_text(field, spelled).values.fill_null(millis))
    return from_text(field, texts)


def _text(cell: Any, rule: str) -> str | None:
    if isinstance(cell, bytes):
        return cell.decode(errors=rule)
    return None if cell is None else str(cell)
