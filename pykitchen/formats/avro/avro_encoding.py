"""Writes Avro through fastavro, with a fast path on which Polars encodes the values of flat records.

Polars writes every field as a union with null. Its bytes are taken only if its file declares the wanted types, and the
tags of required fields are dropped only if the values' widths add up to its size. Otherwise fastavro encodes the rows.
"""

import io
from collections.abc import Iterable, Sequence
from typing import Any, BinaryIO, NamedTuple

import fastavro
import polars as pl

from pykitchen.formats.avro.avro_schema import Schema, branches, kind

BLOCK_BYTES = 1 << 20
"""A reader holds one block in memory."""
_LEAST_BLOCK_BYTES = 1 << 16
_DTYPES = {
    "boolean": pl.Boolean,
    "int": pl.Int32,
    "long": pl.Int64,
    "float": pl.Float32,
    "double": pl.Float64,
    "string": pl.String,
    "bytes": pl.Binary,
}
_FIXED_WIDTHS = {pl.Null: 0, pl.Boolean: 1, pl.Float32: 4, pl.Float64: 8}


class _Block(NamedTuple):
    """What `Writer.write_block` reads of a block. fastavro has no public way to make one."""

    num_records: int
    bytes_: io.BytesIO


class _Member(NamedTuple):
    kind: str
    nullable: bool


class Container:
    """Writes a container file."""

    def __init__(self, stream: BinaryIO, schema: Schema, codec: str) -> None:
        self._schema = schema
        self._writer: Any = fastavro.write.Writer(
            stream, schema, codec=codec, sync_interval=_LEAST_BLOCK_BYTES, compression_level=1
        )
        self._held = io.BytesIO()
        self._held_records = 0

    def write_records(self, records: Iterable[Any]) -> None:
        self._write_held()
        for record in records:
            self._writer.write(record)

    def write_columns(self, frame: pl.DataFrame) -> None:
        """The frame has a column for each field of the schema, in its order."""
        rows_a_block = max(frame.height * BLOCK_BYTES // max(int(frame.estimated_size()), 1), 1)
        for part in frame.iter_slices(rows_a_block):
            body = encoded(self._schema, part)
            if body is None:
                self.write_records(part.iter_rows(named=True))
                continue
            self._held.write(body)
            self._held_records += part.height
            if self._held.tell() >= _LEAST_BLOCK_BYTES:
                self._write_held()

    def flush(self) -> None:
        self._write_held()
        self._writer.flush()

    def _write_held(self) -> None:
        if self._held_records:
            self._writer.write_block(_Block(self._held_records, self._held))
            self._held = io.BytesIO()
            self._held_records = 0


def is_flat(schema: Schema) -> bool:
    """Whether it is a record of primitives, each by itself or behind null in a union."""
    return kind(schema) == "record" and all(_member(field["type"]) for field in schema["fields"])


def encoded(schema: Schema, frame: pl.DataFrame) -> bytes | None:
    """The rows, one behind the other. None unless Polars' bytes are proven to be those of the schema."""
    if frame.is_empty() or not is_flat(schema):
        return None
    members = [member for field in schema["fields"] if (member := _member(field["type"]))]
    frame = _typed(frame, members)
    if any(column.has_nulls() and not member.nullable for column, member in zip(frame, members, strict=True)):
        return None
    body = _all_as_unions(frame, members)
    if body is None or all(member.nullable for member in members):
        return body
    return _without_tags(body, frame, members)


def datums_of_records(schema: Schema, records: Iterable[Any]) -> pl.Series:
    """Each record on its own."""
    parsed = fastavro.parse_schema(schema)
    datums = []
    for record in records:
        buffer = io.BytesIO()
        fastavro.schemaless_writer(buffer, parsed, record)
        datums.append(buffer.getvalue())
    return pl.Series(datums, dtype=pl.Binary)


def datums_of_columns(schema: Schema, frame: pl.DataFrame) -> pl.Series:
    """Each row on its own."""
    body = encoded(schema, frame)
    if body is not None:
        tags = sum(isinstance(field["type"], list) for field in schema["fields"])
        sizes = _widths(_numbered(frame)).sum_horizontal() + tags
        if sizes.sum() == len(body):
            return pl.Series([body[end - size : end] for end, size in zip(sizes.cum_sum(), sizes, strict=True)])
    return datums_of_records(schema, frame.iter_rows(named=True))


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


def _member(schema: Schema) -> _Member | None:
    kinds = list(map(kind, branches(schema)))
    nullable = isinstance(schema, list)
    if nullable and kinds[:-1] != ["null"]:
        return None
    return _Member(kinds[-1], nullable) if kinds[-1] in _DTYPES else None


def _numbered(frame: pl.DataFrame) -> pl.DataFrame:
    return pl.DataFrame({f"c{position}": column for position, column in enumerate(frame)})


def _typed(frame: pl.DataFrame, members: Sequence[_Member]) -> pl.DataFrame:
    """A column of nothing but nulls may come without a type."""
    columns = (
        column.cast(_DTYPES[member.kind]) if column.dtype == pl.Null else column
        for column, member in zip(frame, members, strict=True)
    )
    return _numbered(pl.DataFrame(list(columns)))


def _all_as_unions(frame: pl.DataFrame, members: Sequence[_Member]) -> bytes | None:
    file = io.BytesIO()
    frame.rechunk().write_avro(file, name="row")
    file.seek(0)
    blocks: Any = fastavro.block_reader(file)
    declared = [field["type"] for field in blocks.writer_schema["fields"]]
    if declared != [["null", member.kind] for member in members]:
        return None
    return b"".join(block.bytes_.getvalue() for block in blocks)


def _without_tags(body: bytes, frame: pl.DataFrame, members: Sequence[_Member]) -> bytes | None:
    """Drops the byte before each value of a required field."""
    widths = _widths(frame) + 1
    ends = widths.sum_horizontal().cum_sum()
    if ends[-1] != len(body):
        return None
    position = ends.shift(fill_value=0)
    keep = pl.repeat(1, len(body), dtype=pl.UInt8, eager=True)
    for member, width in zip(members, widths, strict=True):
        if not member.nullable:
            keep.scatter(position, 0)
        position += width
    octets = pl.Series([body]).bin.reinterpret(dtype=pl.Array(pl.UInt8, len(body))).explode()
    kept: bytes = octets.filter(keep.cast(pl.Boolean)).implode().cast(pl.Binary).item()
    return kept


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
