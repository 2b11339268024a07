"""The rows of a cube file. Each value is a byte that says whether it is null and, if it is not, its content."""

import ipaddress
import struct
from decimal import Decimal
from itertools import chain
from typing import Any

import polars as pl

from pykitchen.formats.cube.cube_layout import Damaged
from pykitchen.values import text
from pykitchen.values.batch import Batch
from pykitchen.values.calendar import NANOS_PER_MILLI
from pykitchen.values.column import Column
from pykitchen.values.exact import each, without
from pykitchen.values.fields import Field, Fields, Type
from pykitchen.values.numbers import plain

_NULL = b"\x01"
_FIXED = {Type.NUMBER: "d", Type.INTEGER: "q", Type.DATE: "q", Type.BOOLEAN: "?", Type.TIMESTAMP: "qi"}
_LENGTH = struct.Struct(">xi")
_NANOS = 1_000_000_000
_TIMESTAMP_SIZE = 13
"""Only a timestamp has this size, and only it holds two numbers."""


def encoded(batch: Batch) -> bytes:
    if not batch.fields:
        return _NULL * len(batch)
    return b"".join(chain.from_iterable(zip(*map(_cells, batch.columns), strict=True)))


def decoded(fields: Fields, content: bytes) -> tuple[Batch, bytes]:
    """The whole rows at the start of the content, and the rest of it."""
    if not fields:
        return Batch.of([], len(content)), b""
    cells: list[list[Any]] = [[] for _ in fields]
    readers = [
        (kept.append, (_layout(field) or _LENGTH).unpack_from, _size(field))
        for field, kept in zip(fields, cells, strict=True)
    ]
    at = end = count = 0
    try:
        while True:
            for keep, unpack, size in readers:
                if content[at]:
                    keep(None)
                    at += 1
                elif size:
                    keep(unpack(content, at) if size == _TIMESTAMP_SIZE else unpack(content, at)[0])
                    at += size
                else:
                    start = at + 5
                    at = start + unpack(content, at)[0]
                    if at < start:
                        raise Damaged
                    keep(content[start:at])
            if at > len(content):
                break
            end = at
            count += 1
    except (IndexError, struct.error):
        pass  # the row goes on in the next piece
    return Batch.of(_column(field, kept[:count]) for field, kept in zip(fields, cells, strict=True)), content[end:]


def _layout(field: Field) -> struct.Struct | None:
    return None if field.lazy or field.type not in _FIXED else struct.Struct(f">x{_FIXED[field.type]}")


def _size(field: Field) -> int:
    return layout.size if (layout := _layout(field)) else 0


def _cells(column: Column) -> list[bytes]:
    values = column.stored
    if layout := _layout(column.field):
        pack = layout.pack
        if column.field.type == Type.TIMESTAMP:
            return [
                _NULL if nanos is None else pack(nanos // NANOS_PER_MILLI, nanos % _NANOS) for nanos in values.to_list()
            ]
        return [_NULL if value is None else pack(value) for value in values.to_list()]
    if column.field.type == Type.INET and not column.field.lazy:
        values = each(values, lambda address: ipaddress.ip_address(address).packed, pl.Binary)
    pack = _LENGTH.pack
    return [_NULL if value is None else pack(len(value)) + value for value in values.cast(pl.Binary).to_list()]


def _column(field: Field, cells: list[Any]) -> Column:
    if _layout(field) and field.type == Type.TIMESTAMP:
        return Column.of(field, (cell and cell[0] // 1000 * _NANOS + cell[1] for cell in cells))
    if _layout(field) or field.dtype == pl.Binary:
        return Column.of(field, cells)
    contents = pl.Series(cells, dtype=pl.Binary)
    if field.type == Type.INET and not field.lazy:
        return Column(field, each(contents, lambda packed: str(ipaddress.ip_address(packed)), pl.String))
    rule = text.bad_character_rule()
    texts = each(contents, lambda content: content.decode("utf-8", rule), pl.String, _as_utf8)
    if field.type == Type.BIGNUMBER and not field.lazy:
        texts = each(texts, lambda digits: plain(Decimal(digits)), pl.String, _already_plain)
    return Column(field, texts)


def _already_plain(numbers: pl.Series) -> pl.Series:
    return without(numbers, numbers.str.contains("E"))


def _as_utf8(contents: pl.Series) -> pl.Series | None:
    try:
        return contents.cast(pl.String)
    except pl.exceptions.PolarsError:
        return None
