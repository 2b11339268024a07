"""Java's hash codes. They decide a row's partition, some steps' row order, and what Combination lookup stores."""

import ipaddress
from collections.abc import Callable, Iterable, Sequence
from decimal import Decimal
from typing import Any
from urllib.parse import urlsplit

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import each, without
from pykitchen.values.fields import Field, Type

_WORD = 2**32
_LONGEST_FAST_TEXT = 64
_OF_NULL = {
    Type.BOOLEAN: 1,
    Type.DATE: 2,
    Type.NUMBER: 4,
    Type.STRING: 8,
    Type.INTEGER: 16,
    Type.BIGNUMBER: 32,
    Type.BINARY: 64,
    Type.TIMESTAMP: 128,
    Type.INET: 256,
}
"""What Kettle takes for the hash code of null."""


def hash_codes(column: Column) -> pl.Series:
    """Each value's `hashCode()` as 32 bits without a sign, held in an Int64; null for null."""
    values = column.values
    match column.field.type:
        case Type.INTEGER | Type.DATE:
            return _of_longs(values)
        case Type.TIMESTAMP:
            return _of_longs(column.to(Type.DATE))
        case Type.BOOLEAN:
            return values.replace_strict({True: 1231, False: 1237}, return_dtype=pl.Int64)
        case Type.NUMBER:
            return _of_longs(values.reinterpret(dtype=pl.Int64))
        case Type.BIGNUMBER | Type.BINARY | Type.INET:
            return each(values, _EXACT[column.field.type], pl.Int64)
    return each(values, text_hash, pl.Int64, _of_ascii)


def row_hash_codes(columns: Iterable[Column], height: int) -> pl.Series:
    """That of each row as an array."""
    codes = pl.repeat(1, height, dtype=pl.Int64, eager=True)
    for column in columns:
        codes = (31 * codes + hash_codes(column).fill_null(0)) % _WORD
    return codes


def combination_hashes(batch: Batch) -> pl.Series:
    """The hash that Combination lookup stores: the values' codes, joined by exclusive or, with a sign."""
    codes = pl.zeros(len(batch), pl.Int64, eager=True)
    for column in batch.columns:
        kind = column.field.type
        if kind == Type.STRING:
            column = Column(Field(""), without(column.texts(), column.nulled().is_null()))
        if kind in _OF_NULL:
            codes ^= hash_codes(column).fill_null(_OF_NULL[kind])
    return (codes + _WORD // 2) % _WORD - _WORD // 2


def buckets(codes: pl.Expr, entries: pl.Expr) -> pl.Expr:
    """Where a `HashMap` with so many entries keeps these hash codes. It lists them by bucket, then as they came."""
    least_size = entries.clip(12) / 0.75  # it starts with 16 buckets, and doubles them when three quarters are full
    size = pl.lit(2, pl.Int64).pow(least_size.log(2).round(9).ceil().cast(pl.Int64))
    return codes.xor(codes // 2**16) % size


def in_hash_order(names: Sequence[str]) -> list[str]:
    """As a `HashMap` lists these keys."""
    keys = pl.DataFrame({"name": names, "code": list(map(text_hash, names))}, {"name": pl.String, "code": pl.Int64})
    return keys.sort(buckets(pl.col("code"), pl.len()), maintain_order=True)["name"].to_list()


def url_hash(url: str, address: str) -> int:
    """That of a `java.net.URL` whose host has this IPv4 address."""
    parts = urlsplit(url)
    port = parts.port or {"http": 80, "https": 443, "ftp": 21}.get(parts.scheme, -1)
    target = f"{parts.path}?{parts.query}" if parts.query else parts.path
    host = int(ipaddress.ip_address(address)) if address else 0
    return (sum(map(text_hash, (parts.scheme, target, parts.fragment))) + host + port) % _WORD


def _folded(numbers: Iterable[int], code: int = 0) -> int:
    for number in numbers:
        code = (31 * code + number) % _WORD
    return code


def _of_longs(values: pl.Series) -> pl.Series:
    return (values ^ (values // _WORD)) % _WORD


def text_hash(text: str) -> int:
    return _folded(memoryview(text.encode("utf-16")).cast("H")[1:])


def _of_ascii(texts: pl.Series) -> pl.Series:
    lengths = texts.str.len_bytes()
    served = (lengths == texts.str.len_chars()) & (lengths <= _LONGEST_FAST_TEXT)
    frame = pl.DataFrame({"bytes": texts.cast(pl.Binary).cast(pl.List(pl.UInt8))})
    frame = frame.with_columns(code=pl.when(served).then(pl.lit(0, pl.Int64)))
    for position in range(max(lengths.filter(served).unique(), default=0)):
        longer = (31 * pl.col("code") + pl.col("bytes").list.get(position, null_on_oob=True)) % _WORD
        frame = frame.with_columns(code=longer.fill_null(pl.col("code")))
    return frame["code"]


def _of_decimal(text: str) -> int:
    whole, _, fraction = text.partition(".")
    unscaled = int(Decimal(whole + fraction))
    shifts = reversed(range(0, unscaled.bit_length(), 32))
    words = ((abs(unscaled) >> shift) % _WORD for shift in shifts)
    sign = -1 if unscaled < 0 else 1
    return (31 * sign * _folded(words) + len(fraction)) % _WORD


def _of_address(text: str) -> int:
    """Java takes the bytes of an IPv6 address with their signs."""
    packed = ipaddress.ip_address(text).packed
    if len(packed) == 4:
        return int.from_bytes(packed)
    signed = memoryview(packed).cast("b")
    return sum(byte << 8 * (3 - position % 4) for position, byte in enumerate(signed)) % _WORD


_EXACT: dict[Type, Callable[[Any], int]] = {
    Type.BIGNUMBER: _of_decimal,
    Type.BINARY: lambda content: _folded(memoryview(content).cast("b"), 1),
    Type.INET: _of_address,
}
