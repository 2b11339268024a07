"""Single values on their way to and from the Java side, for the few rows that are not worth a column."""

import base64
from collections.abc import Callable, Iterable, Sequence
from typing import Any

from pykitchen.db.session import Row
from pykitchen.jvm import columns
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type

_READERS: dict[Type, Callable[[str], Any]] = {
    Type.INTEGER: int,
    Type.DATE: int,
    Type.TIMESTAMP: int,
    Type.NUMBER: float,
    Type.BOOLEAN: "true".__eq__,
    Type.BINARY: base64.b64decode,
}


def bound(column: Column, binding: str) -> list[str]:
    """Each value with its binding before it, as `java/Parameters.java` reads it."""
    lines = columns.packed(Batch.of([column])).decode().split("\n")[:-1]
    return [binding + line[1:] for line in lines]


def packed(rows: Iterable[Row]) -> bytes:
    """Rows of `bound` values."""
    return "".join(["\t".join(("-", *row)) + "\n" for row in rows]).encode()


def texts(data: object) -> list[list[str]]:
    """The rows of a Java array of bytes, with blanks for nulls."""
    return [[cell or "" for cell in columns.cells(line)] for line in _lines(data)]


def values(data: object, types: Sequence[Type]) -> list[Row]:
    """Likewise, with the values in column form."""
    readers = [_READERS.get(kind, str) for kind in types]
    return [_read(columns.cells(line), readers) for line in _lines(data)]


def _lines(data: Any) -> list[bytes]:
    return bytes(data).split(b"\n")[:-1]


def _read(cells: Sequence[str | None], readers: Sequence[Callable[[str], Any]]) -> Row:
    return tuple([cell if cell is None else reader(cell) for reader, cell in zip(readers, cells, strict=True)])
