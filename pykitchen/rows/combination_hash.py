"""The hash that Combination lookup stores: Java's hash codes of the values, joined by exclusive or."""

import functools
import ipaddress
import struct
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type


def row_hashes(batch: Batch) -> pl.Series:
    return functools.reduce(pl.Series.__xor__, map(_hashes, batch.columns), pl.zeros(len(batch), pl.Int64, eager=True))


def _hashes(column: Column) -> pl.Series:
    of_null, of_value = _HASHES.get(column.field.type, (0, lambda _: 0))
    values = column.nulled()
    if column.field.type == Type.STRING:
        values = column.texts().set(values.is_null(), None)
    distinct = values.drop_nulls().unique()
    codes = pl.Series([(of_value(value) + 2**31) % 2**32 - 2**31 for value in distinct.to_list()], dtype=pl.Int64)
    return values.replace_strict(distinct, codes, default=None, return_dtype=pl.Int64).cast(pl.Int64).fill_null(of_null)


def _polynomial(parts: Iterable[int], start: int = 0) -> int:
    return functools.reduce(lambda code, part: (31 * code + part) & 0xFFFFFFFF, parts, start)


def _long(value: int) -> int:
    return value ^ (value >> 32)


def _decimal(text: str) -> int:
    scale = len(text.partition(".")[2])
    digits = abs(int(Decimal(text.replace(".", ""))))
    words = [(digits >> shift) & 0xFFFFFFFF for shift in reversed(range(0, digits.bit_length(), 32))]
    return 31 * _polynomial(words) * (-1 if text.startswith("-") else 1) + scale


def _address(text: str) -> int:
    packed = ipaddress.ip_address(text).packed
    if len(packed) == 4:
        return int.from_bytes(packed)
    return sum(byte << 8 * (3 - n % 4) for n, byte in enumerate(memoryview(packed).cast("b")))


_HASHES: dict[Type, tuple[int, Callable[[Any], int]]] = {
    Type.BOOLEAN: (1, lambda flag: 1231 if flag else 1237),
    Type.DATE: (2, _long),
    Type.NUMBER: (4, lambda number: _long(struct.unpack("q", struct.pack("d", number))[0])),
    Type.STRING: (8, lambda text: _polynomial(memoryview(text.encode("utf-16")).cast("H")[1:])),
    Type.INTEGER: (16, _long),
    Type.BIGNUMBER: (32, _decimal),
    Type.BINARY: (64, lambda content: _polynomial(memoryview(content).cast("b"), 1)),
    Type.TIMESTAMP: (128, lambda nanos: _long(nanos // 10**6)),
    Type.INET: (256, _address),
}
