"""Columns from drivers that give Python objects, not the server's text."""

from collections.abc import Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.db.sql_fields import date_field, integer_field, timestamp_field
from pykitchen.db.sql_values import from_text
from pykitchen.model.connection import Connection
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

_TYPES: dict[type, Type] = {bool: Type.BOOLEAN, float: Type.NUMBER, Decimal: Type.BIGNUMBER}
_TYPES |= dict.fromkeys((bytes, bytearray, memoryview), Type.BINARY)
_NATURAL_CLASSES: dict[Type, type] = {Type.STRING: str, Type.INTEGER: int, Type.NUMBER: float}


def field_by_value(name: str, cells: Sequence[Any], connection: Connection, if_all_null: Type = Type.STRING) -> Field:
    """For a column whose type the driver does not tell."""
    first = next((cell for cell in cells if cell is not None), None)
    if type(first) is int:
        return integer_field(name, 8)
    if isinstance(first, datetime) or (first is None and if_all_null == Type.TIMESTAMP):
        return timestamp_field(name, 6, connection)
    if isinstance(first, date | time):
        return date_field(name, SqlType.DATE if isinstance(first, date) else SqlType.TIME)
    return Field(name, if_all_null if first is None else _TYPES.get(type(first), Type.STRING))


def from_objects(field: Field, cells: Sequence[Any]) -> Column:
    if field.type == Type.BINARY:
        return Column.of(field, [cell if cell is None else bytes(cell) for cell in cells])
    if field.type == Type.BOOLEAN:
        return Column.of(field, [cell if cell is None else bool(cell) for cell in cells])
    classes = set(map(type, cells)) - {type(None)}
    if classes == {_NATURAL_CLASSES.get(field.type)}:
        return Column.of(field, cells)
    return from_text(field, pl.Series([cell if cell is None else str(cell) for cell in cells], dtype=pl.String))
