"""Avro's binary encoding of whole columns, and its container file.

Polars encodes values natively, but writes every field as a union with null, and no schema but its own. So its header
is dropped, and so are the union tags that the real schema does not have.
"""

import io
import json
import os
import zlib
from collections.abc import Mapping, Sequence
from typing import Any, BinaryIO, NamedTuple

import polars as pl

from pykitchen.errors import MissingExtra

MAGIC = b"Obj\x01"
BLOCK_BYTES = 1 << 20
"""A reader holds one block in memory."""
_SYNC_BYTES = 16
_FIXED_WIDTHS = {pl.Boolean: 1, pl.Float32: 4, pl.Float64: 8}


class Slot(NamedTuple):
    """One value of each record. Records, unions and enums are all runs of slots."""

    values: pl.Series
    tagged: bool = False
    """A union of null and the value, in that order. Otherwise a null takes no bytes."""


def require() -> None:
    from importlib.util import find_spec

    if not (find_spec("fastavro") and find_spec("cramjam")):
        raise MissingExtra("Avro", "hadoop")


def records(slots: Sequence[Slot]) -> bytes:
    """The records, one behind the other. There must be at least one."""
    frame, buffer = _frame(slots), io.BytesIO()
    frame.rechunk().write_avro(buffer)
    buffer.seek(buffer.getvalue().index(bytes(buffer.getbuffer()[-_SYNC_BYTES:])) + _SYNC_BYTES)
    count, size = _read_long(buffer), _read_long(buffer)
    assert count == frame.height, "Polars wrote more than one block"
    body = buffer.read(size)
    if all(slot.tagged for slot in slots):
        return body
    widths = _widths(frame) + 1
    ends = widths.sum_horizontal().cum_sum()
    assert ends[-1] == size, "Polars encodes values in another way than expected"
    position, keep = ends.shift(fill_value=0), pl.repeat(1, size, dtype=pl.UInt8, eager=True)
    for slot, width in zip(slots, widths, strict=True):
        if not slot.tagged:
            keep.scatter(position, 0)
        position += width
    octets = pl.Series([body]).bin.reinterpret(dtype=pl.Array(pl.UInt8, size)).explode()
    kept: bytes = octets.filter(keep.cast(pl.Boolean)).implode().cast(pl.Binary).item()
    return kept


def datums(slots: Sequence[Slot]) -> pl.Series:
    """Each record on its own."""
    sizes = _widths(_frame(slots)).sum_horizontal() + sum(slot.tagged for slot in slots)
    body = records(slots)
    return pl.Series([body[end - size : end] for end, size in zip(sizes.cum_sum(), sizes, strict=True)])


def twos_complement(units: pl.Series) -> pl.Series:
    """Decimals in as few bytes as Java gives them. Polars spends 16 on a negative one, which Impala refuses."""
    largest: Any = units.abs().max() or 0
    most = largest.bit_length() // 8 + 1
    unit = pl.col("unit")
    frame = units.cast(pl.Int64 if most <= 8 else pl.Int128).to_frame("unit")
    octets = [(unit // 256**place).cast(pl.UInt8, wrap_numerical=True) for place in reversed(range(most))]
    size = _count_outside(unit, [2 ** (8 * size - 1) for size in range(1, most)])
    whole = pl.concat_arr(octet.fill_null(0) for octet in octets).arr.to_list().cast(pl.Binary)
    return frame.select(pl.when(unit.is_not_null()).then(whole.bin.tail(size.fill_null(1)))).to_series()


class Container:
    """Writes a container file, a block at a time."""

    def __init__(self, stream: BinaryIO, schema: Mapping[str, Any], codec: str) -> None:
        self.stream, self.codec, self.sync = stream, codec, os.urandom(_SYNC_BYTES)
        self.held: list[bytes] = []
        self.count = self.size = 0
        stream.write(header(schema, codec, self.sync))

    def write(self, slots: Sequence[Slot]) -> None:
        rows = len(slots[0].values)
        step = max(rows * BLOCK_BYTES // max(int(sum(slot.values.estimated_size() for slot in slots)), 1), 1)
        for start in range(0, rows, step):
            self.held.append(records([Slot(values.slice(start, step), tagged) for values, tagged in slots]))
            self.count += min(step, rows - start)
            self.size += len(self.held[-1])
            if self.size >= BLOCK_BYTES // 16:
                self.flush()

    def flush(self) -> None:
        if self.count:
            self.stream.write(block(self.count, self._compressed(b"".join(self.held)), self.sync))
            self.held, self.count, self.size = [], 0, 0

    def _compressed(self, body: bytes) -> bytes:
        if self.codec == "deflate":
            return zlib.compress(body, 1, wbits=-15)
        if self.codec == "snappy":
            import cramjam

            return bytes(cramjam.snappy.compress_raw(body)) + zlib.crc32(body).to_bytes(4)
        return body


def header(schema: Mapping[str, Any], codec: str, sync: bytes) -> bytes:
    texts = "avro.schema", json.dumps(schema), "avro.codec", codec
    return MAGIC + _long(2) + b"".join(_long(len(text)) + text.encode() for text in texts) + _long(0) + sync


def block(count: int, body: bytes, sync: bytes) -> bytes:
    return _long(count) + _long(len(body)) + body + sync


def _frame(slots: Sequence[Slot]) -> pl.DataFrame:
    return pl.DataFrame({f"c{position}": slot.values for position, slot in enumerate(slots)})


def _widths(frame: pl.DataFrame) -> pl.DataFrame:
    """The bytes that each value takes."""
    return frame.select(**{name: _width(pl.col(name), dtype) for name, dtype in frame.schema.items()})


def _width(value: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    if dtype in (pl.String, pl.Binary):
        size = (value.str.len_bytes() if dtype == pl.String else value.bin.size()).cast(pl.Int64)
        return (size + _long_width(size)).fill_null(0)
    if dtype.is_integer():
        return _long_width(value.cast(pl.Int64)).fill_null(0)
    return value.is_not_null().cast(pl.Int64) * _FIXED_WIDTHS[dtype.base_type()]


def _long_width(value: pl.Expr) -> pl.Expr:
    sign_bits = value.bitwise_leading_zeros() + value.bitwise_leading_ones()
    return ((71 - sign_bits) // 7).cast(pl.Int64)


def _count_outside(value: pl.Expr, limits: Sequence[int]) -> pl.Expr:
    return sum((((value >= limit) | (value < -limit)).cast(pl.Int64) for limit in limits), pl.lit(1, pl.Int64))


def _long(value: int) -> bytes:
    """Of a number that is not negative."""
    groups = [2 * value >> shift & 127 for shift in range(0, value.bit_length() + 1, 7)]
    return bytes([*(group | 128 for group in groups[:-1]), groups[-1]])


def _read_long(stream: BinaryIO) -> int:
    value = shift = 0
    while (byte := stream.read(1)[0]) & 128:
        value, shift = value | (byte & 127) << shift, shift + 7
    return (value | byte << shift) >> 1
