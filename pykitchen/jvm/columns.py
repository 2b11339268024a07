"""Rows on their way to and from Java. `helpers/RowReader.java` and `RowWriter.java` are the other side.

They cross a batch at a time, as UTF-8 that Polars writes and reads. A row is a line: `-`, then each cell behind a tab.
A backslash escapes itself, tabs and line ends, and `\\N` is null.
"""

import base64
import json
import re
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.text import escaped, holds_any
from pykitchen.values.written import TABBED_ESCAPES, TABBED_NULL, as_lines

FEW_CELLS = 500
"""Up to so many, Python is done before Polars has got going."""

_WRITERS: dict[Type, Callable[[Any], str]] = {
    Type.BINARY: lambda data: base64.b64encode(data).decode(),
    Type.BOOLEAN: json.dumps,
    Type.NUMBER: json.dumps,
}
_READERS: dict[Type, Callable[[str], object]] = {
    Type.BINARY: base64.b64decode,
    Type.BOOLEAN: "true".__eq__,
    Type.NUMBER: float,
    **dict.fromkeys((Type.INTEGER, Type.DATE, Type.TIMESTAMP), int),
}
_UNESCAPES = {escape: letter for letter, escape in TABBED_ESCAPES.items()}
_ESCAPING = str.maketrans(TABBED_ESCAPES)
_ESCAPE = re.compile(r"\\.")


def line(*cells: object) -> bytes:
    """A single row of texts."""
    texts = [TABBED_NULL if cell is None else str(cell).translate(_ESCAPING) for cell in cells]
    return "\t".join(["-", *texts]).encode(errors="replace") + b"\n"


def cells(written: bytes) -> list[str | None]:
    """The texts of a single row, which is given without its line end."""
    return [_unescaped(text) if "\\" in text else text for text in written.decode().split("\t")[1:]]


def packed(batch: Batch) -> bytes:
    """For a `RowReader`. Lazy fields are converted."""
    if batch.fields and len(batch) * len(batch.fields) <= FEW_CELLS:
        return b"".join(line(*row) for row in zip(*map(_texts, batch.columns), strict=True))
    cells = [_sendable(column).alias(str(place)) for place, column in enumerate(batch.columns)]
    frame = pl.DataFrame([pl.repeat("-", len(batch), eager=True), *cells])
    return as_lines(frame, "\t", "\n", TABBED_NULL)


def unpacked(data: bytes, fields: Sequence[Field]) -> Batch:
    """What a `RowWriter` was given, each cell by the method for its field's type."""
    if not data:
        return Batch.nulls(fields)
    if fields and data.count(b"\n") * len(fields) <= FEW_CELLS:
        by_field = zip(*map(cells, data.split(b"\n")[:-1]), strict=True)
        return Batch.of(map(_of_texts, fields, by_field))
    kinds = [pl.String(), *map(_written_as, fields)]
    schema = {str(place): kind for place, kind in enumerate(kinds)}
    frame = pl.read_csv(
        data,
        has_header=False,
        separator="\t",
        quote_char=None,
        schema=schema,
        null_values=TABBED_NULL,
        empty_string_is_null=False,
    )
    return Batch.of(map(_received, fields, frame.get_columns()[1:]), len(frame))


def _texts(column: Column) -> list[str | None]:
    write = _WRITERS.get(column.field.type, str)
    return [None if value is None else write(value) for value in column.values.to_list()]


def _of_texts(field: Field, texts: Iterable[str | None]) -> Column:
    read = _READERS.get(field.type, str)
    return Column.of(field, [None if text is None else read(text) for text in texts])


def _sendable(column: Column) -> pl.Series:
    values = column.values
    if column.field.type == Type.BINARY:
        return values.bin.encode("base64")
    return escaped(values, TABBED_ESCAPES) if values.dtype == pl.String else values


def _written_as(field: Field) -> pl.DataType:
    return pl.String() if field.type == Type.BINARY else field.dtype


def _received(field: Field, values: pl.Series) -> Column:
    if field.type == Type.BINARY:
        return Column(field, values.str.decode("base64"))
    if values.dtype == pl.String and holds_any(values, "\\"):
        return Column(field, values.str.replace_many(_UNESCAPES))
    return Column(field, values)


def _unescaped(text: str) -> str | None:
    return None if text == TABBED_NULL else _ESCAPE.sub(lambda escape: _UNESCAPES[escape[0]], text)
