"""Decodes Avro: flat records natively, a block at a time, and anything else with fastavro."""

import io
import itertools
import json
import re
import sys
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from importlib import import_module
from typing import Any, BinaryIO

import fastavro
import polars as pl
from fastavro.read import LOGICAL_READERS, SchemaResolutionError

from pykitchen.core.errors import KettleError
from pykitchen.formats.avro import avro_schema
from pykitchen.formats.avro.avro_paths import Float32, Int32
from pykitchen.formats.avro.avro_schema import Schema, branches, kind
from pykitchen.formats.columnar import rounding

_PRIMITIVES = ("boolean", "int", "long", "float", "double", "bytes", "string")
_LOGICAL = ("date", "timestamp-millis", "timestamp-micros", "decimal")
_BLANKS = re.compile(r"[ \t\n\r]*")
_DECODED_AT_ONCE = 1 << 21

LOGICAL_READERS["int-narrow"] = lambda value, *_: Int32(value)
LOGICAL_READERS["float-narrow"] = lambda value, *_: Float32(value)


@contextmanager
def explained(origin: object) -> Iterator[None]:
    import cramjam

    zstd = import_module("compression.zstd" if sys.version_info >= (3, 14) else "backports.zstd")
    try:
        yield
    except SchemaResolutionError as error:
        raise KettleError(f"{origin} does not fit the given schema: {error}") from None
    except (
        *(ValueError, EOFError, LookupError, TypeError, StopIteration, OverflowError, MemoryError, zlib.error),
        *(cramjam.DecompressionError, zstd.ZstdError, pl.exceptions.PolarsError, pl.exceptions.PanicException),
    ) as error:
        raise KettleError(f"{origin} is damaged, cut short or not Avro of this kind: {error}") from None


class ContainerFile:
    def __init__(self, stream: BinaryIO) -> None:
        if stream.read(len(avro_schema.MAGIC)) != avro_schema.MAGIC:
            raise ValueError("it does not start as a container file does")
        stream.seek(0)
        start: Any = fastavro.schemaless_reader(stream, avro_schema.HEADER)
        self.schema = avro_schema.without_bad_defaults(json.loads(start["meta"]["avro.schema"]))
        codec = start["meta"].get("avro.codec", b"null").decode()
        header = io.BytesIO()
        fastavro.writer(header, _marked(self.schema), [], codec=codec, sync_marker=start["sync"])
        self.stream: Any = _Reheaded(header.getvalue(), stream)

    @property
    def is_flat(self) -> bool:
        return kind(self.schema) == "record" and all(_is_plain(field["type"]) for field in self.schema["fields"])

    def frames(self) -> Iterator[pl.DataFrame]:
        """Only if it `is_flat`."""
        bare = [{"name": field["name"], "type": field["type"]} for field in self.schema["fields"]]
        schema = {"type": "record", "name": "row", "fields": bare}
        blocks: Iterator[Any] = (block for block in fastavro.block_reader(self.stream) if block.num_records)
        for first in blocks:
            part = io.BytesIO()
            writer = fastavro.write.Writer(part, schema)
            for block in itertools.chain([first], blocks):
                writer.write_block(block)
                if part.tell() >= _DECODED_AT_ONCE:
                    break
            part.seek(0)
            yield pl.read_avro(part)

    def values(self, reader_schema: Schema | None) -> Iterator[Any]:
        return iter(fastavro.reader(self.stream, reader_schema))


class _Reheaded:
    """The rest of a stream behind another header."""

    def __init__(self, header: bytes, rest: BinaryIO) -> None:
        self.header = io.BytesIO(header)
        self.rest = rest

    def read(self, size: int) -> bytes:
        return self.header.read(size) or self.rest.read(size)

    def tell(self) -> int:
        return self.rest.tell()


def for_datums(schema: Schema) -> Schema:
    return fastavro.parse_schema(_marked(schema))


def datums(stream: BinaryIO, schema: Schema, is_json: bool) -> Iterator[Any]:
    """Values that follow each other without a header, under a schema from `for_datums`."""
    if is_json:
        yield from fastavro.json_reader(_json_values(stream), schema)
        return
    size = stream.seek(0, io.SEEK_END)
    position = stream.seek(0)
    while position < size:
        yield fastavro.schemaless_reader(stream, schema)
        end = stream.tell()
        if end == position:
            raise ValueError("the schema's values take no bytes")
        position = end


def _marked(schema: Schema) -> Schema:
    """With a logical type on 32-bit numbers, which Python's could not be told from."""
    if isinstance(schema, list):
        return list(map(_marked, schema))
    if isinstance(schema, dict) and "logicalType" not in schema:
        if schema["type"] in ("int", "float") and "name" not in schema:
            return _marked(schema["type"])
        inner = ("type", "fields", "items", "values")
        return {key: _marked(value) if key in inner else value for key, value in schema.items()}
    return {"type": schema, "logicalType": "narrow"} if schema in ("int", "float") else schema


def _json_values(stream: BinaryIO) -> io.StringIO:
    """One on each line, as fastavro wants them."""
    text = stream.read().decode("utf-8-sig")
    lines = io.StringIO()
    decoder = json.JSONDecoder()
    position = 0
    while (position := _BLANKS.match(text, position).end()) < len(text):  # type: ignore[union-attr]
        value, position = decoder.raw_decode(text, position)
        print(json.dumps(value), file=lines)
    lines.seek(0)
    return lines


def _is_plain(schema: Schema) -> bool:
    """Whether it is a primitive, by itself or in a union with null."""
    options = [branch for branch in branches(schema) if branch != "null"]
    if len(options) != 1 or kind(options[0]) not in _PRIMITIVES:
        return False
    if isinstance(schema, list) and len(schema) != 2:
        return False
    details = options[0] if isinstance(options[0], dict) else {}
    return details.get("logicalType", "date") in _LOGICAL and details.get("precision", 0) <= rounding.MAX_PRECISION
