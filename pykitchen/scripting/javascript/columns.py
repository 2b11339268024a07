"""Fields and columns as the JSON that `runtime/rows.js` reads and writes.

A number that JSON or a double cannot hold travels as text, and then so does its whole column.
"""

from typing import Any

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column, writing_mask
from pykitchen.values.exact import row_numbers
from pykitchen.values.fields import Field, Trim, Type
from pykitchen.values.written import written

LINE_ROWS = 250
"""With many more at once, their values outlive V8's young generation."""
_SAFE = 2**53 - 1
_PLAIN = ("name", "length", "precision", "mask", "decimal", "grouping", "currency", "encoding", "locale", "zone")


def described(field: Field) -> dict[str, Any]:
    return {
        **{name: getattr(field, name) for name in _PLAIN},
        "type": field.type.value,
        "trim": field.trim.value,
        "sqlType": field.sql_type.value if field.sql_type else None,
        "pattern": writing_mask(field),
    }


def field_of(about: dict[str, Any]) -> Field:
    return Field(type=Type(about["type"]), trim=Trim(about["trim"]), **{name: about[name] for name in _PLAIN})


def sendable(column: Column) -> pl.Series:
    values = column.values
    match column.field.type:
        case Type.BINARY:
            return values.bin.encode("hex")
        case Type.TIMESTAMP:
            return values.cast(pl.String)
        case Type.INTEGER | Type.DATE if not values.is_between(-_SAFE, _SAFE).all():
            return values.cast(pl.String)
        case Type.NUMBER if not values.is_finite().all():
            return values.cast(pl.String).str.replace("inf", "Infinity")
    return values


def sent(columns: dict[int, Column], count: int) -> bytes:
    """A line for each `LINE_ROWS` rows: an object with their `count` and the list of values for each position."""
    values = [sendable(column).alias(str(position)) for position, column in columns.items()]
    line = (row_numbers(count) // LINE_ROWS).alias("line").set_sorted()
    lists = pl.DataFrame([line, *values]).group_by("line", maintain_order=True).agg(pl.all(), count=pl.len())
    return written(lists.write_ndjson)


def table(batch: Batch) -> dict[str, Any]:
    columns = [sendable(column).to_list() for column in batch.columns]
    return {"fields": [described(field) for field in batch.fields], "count": len(batch), "columns": columns}


def received(field: Field, values: bytes) -> Column:
    """The column in a JSON list."""
    dtype = field.dtype
    in_json = pl.String() if b'"' in values or field.type in (Type.BINARY, Type.TIMESTAMP) else dtype
    series: pl.Series = pl.Series([values]).cast(pl.String).str.json_decode(pl.List(in_json))[0]
    return Column(field, series.str.decode("hex") if field.type == Type.BINARY else series.cast(dtype))
