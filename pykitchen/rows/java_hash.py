"""Java's hash codes, which decide a row's partition and the order in which some steps give their rows."""

import ipaddress
from collections.abc import Callable, Iterable
from decimal import Decimal
from typing import Any

import polars as pl

from pykitchen.values.column import Column
from pykitchen.values.exact import each
from pykitchen.values.fields import Type

_WORD = 2**32
_LONGEST_FAST_TEXT = 64


def hash_codes(column: Column) -> pl.Series:
    """Each value's `hashCode()` as 32 bits without a sign, held in an Int64; null for null."""
    values = column.values
    match column.field.type:
        case Type.INTEGER | Type.DATE:
            return _of_longs(values)
        case Type.TIMESTAMP:
            return _of_longs(column.to(Type.DATE))
        case Type.BOOLEAN:
            return 1237 - 6 * values.cast(pl.Int64)
        case Type.NUMBER:
            return _of_longs(values.reinterpret(dtype=pl.Int64))
        case Type.BIGNUMBER | Type.BINARY | Type.INET:
            return each(values, _EXACT[column.field.type], pl.Int64)
    return each(values, _of_text, pl.Int64, _of_ascii)


def row_hash_codes(columns: Iterable[Column], height: int) -> pl.Series:
    """That of each row as an array."""
    codes = pl.repeat(1, height, dtype=pl.Int64, eager=True)
    for column in columns:
        codes = (31 * codes + hash_codes(column).fill_null(0)) % _WORD
    return codes


def buckets(codes: pl.Expr, entries: pl.Expr) -> pl.Expr:
    """Where a `HashMap` with so many entries keeps these hash codes. It lists them by bucket, then as they came."""
    size = pl.lit(2, pl.Int64).pow((entries.clip(12) / 0.75).log(2).round(9).ceil().cast(pl.Int64))
    return codes.xor(codes // 2**16) % size


def _folded(numbers: Iterable[int], code: int = 0) -> int:
    for number in numbers:
        code = (31 * code + number) % _WORD
    return code


def _of_longs(values: pl.Series) -> pl.Series:
    return (values ^ (values // _WORD)) % _WORD


def _of_text(text: str) -> int:
    return _folded(memoryview(text.encode("utf-16")).cast("H")[1:])


def _of_ascii(texts: pl.Series) -> pl.Series:
    lengths = texts.str.len_bytes()
    served = (lengths == texts.str.len_chars()) & (lengths <= _LONGEST_FAST_TEXT)
    frame = pl.DataFrame({"bytes": texts.cast(pl.Binary).cast(pl.List(pl.UInt8))}).with_columns(
        code=pl.when(served).then(pl.lit(0, pl.Int64))
    )
    for position in range(max(lengths.filter(served).unique(), default=0)):
        longer = (31 * pl.col("code") + pl.col("bytes").list.get(position, null_on_oob=True)) % _WORD
        frame = frame.with_columns(code=longer.fill_null(pl.col("code")))
    return frame["code"]


def _of_decimal(text: str) -> int:
    whole, _, fraction = text.partition(".")
    unscaled = int(Decimal(whole + fraction))
    words = (abs(unscaled) >> shift & _WORD - 1 for shift in range(unscaled.bit_length() // 32 * 32, -1, -32))
    return (31 * _folded(words) * (-1 if unscaled < 0 else 1) + len(fraction)) % _WORD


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
