"""Writes to PostgreSQL by an INSERT from one array for each column.

The server reads that nearly as quickly as a COPY, and it needs no round trip of its own.
"""

from collections.abc import Sequence

import polars as pl

from pykitchen.db.row_texts import RowTexts
from pykitchen.db.sql_values import enclosed
from pykitchen.db.table import Table, TableColumn

_TYPES = {
    *("text", "varchar", "bpchar", "bytea", "bool", "uuid", "json", "jsonb"),
    *("int2", "int4", "int8", "numeric", "float4", "float8"),
    *("date", "time", "timestamp", "timestamptz"),
}
_ESCAPES = {"\\": r"\\\\", '"': r'\\"', "'": "''", "\0": r"\000"}
"""For an element in quotes, inside an E'' literal."""


def can_hold(columns: Sequence[TableColumn]) -> bool:
    return all(column.type in _TYPES for column in columns)


class Arrays:
    """For columns of text or Integers, as COPY would get them."""

    def __init__(self, table: Table, columns: Sequence[TableColumn], values: Sequence[pl.Series]) -> None:
        names = ", ".join(column.sql for column in columns)
        self._head = f"SET LOCAL array_nulls = on; INSERT INTO {table.sql} ({names}) SELECT "
        self._types = [column.type for column in columns]
        self._elements = [RowTexts.joined(_elements(each), ",") for each in values]

    def insert(self, rows: range) -> str:
        arrays = (
            f"unnest(E'{{{elements[rows].decode()}}}'::{kind}[])"
            for elements, kind in zip(self._elements, self._types, strict=True)
        )
        return self._head + ", ".join(arrays)


def _elements(values: pl.Series) -> pl.Series:
    if values.dtype == pl.String:
        return enclosed(values, '"', '"', _ESCAPES)
    return values.cast(pl.String).fill_null("NULL")
