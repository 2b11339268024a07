"""Messages to and from the JVM. `kettle/Wire.java` and `Cells.java` are the other side.

A message is its length in four bytes, then lines of UTF-8. A line is `-` and its cells, each behind a tab; a backslash
escapes itself, tabs and line ends, and `\\N` is null. Rows are sent as a line for each field, then one for each row.
"""

import io
import re
from collections.abc import Iterable, Sequence

import polars as pl

from pykitchen.values.batch import Batch
from pykitchen.values.column import Column, writing_mask
from pykitchen.values.fields import Field, Type

Cell = str | None

_NULL = r"\N"
_ESCAPES = {"\\": r"\\", "\t": r"\t", "\n": r"\n", "\r": r"\r"}
_UNESCAPES = {escape: letter for letter, escape in _ESCAPES.items()}
_ESCAPING = str.maketrans(_ESCAPES)


def line(*cells: object) -> bytes:
    texts = (_NULL if cell is None else str(cell).translate(_ESCAPING) for cell in cells)
    return "\t".join(["-", *texts]).encode(errors="replace") + b"\n"


def cells(written: bytes) -> list[Cell]:
    texts = written.decode().split("\t")[1:]
    return [None if text == _NULL else re.sub(r"\\.", lambda escape: _UNESCAPES[escape[0]], text) for text in texts]


class Rows:
    """Numbers the fields that it sends, so that those that come back keep all their metadata."""

    def __init__(self) -> None:
        self._known: dict[Field, int] = {}

    def layout(self, fields: Iterable[Field]) -> bytes:
        return b"".join(map(self._described, fields))

    def written(self, batch: Batch) -> bytes:
        batch = batch.settled()
        body = io.BytesIO()
        frame = pl.DataFrame([pl.repeat("-", len(batch), eager=True), *map(_sendable, batch.columns)])
        frame.write_csv(body, include_header=False, separator="\t", quote_style="never", null_value=_NULL)
        return line(len(batch.fields)) + self.layout(batch.fields) + body.getvalue()

    def read(self, body: bytes, width: int, more: int = 0) -> tuple[Batch, pl.DataFrame]:
        """The rows, and as text the `more` cells that follow each."""
        *layout, rest = body.split(b"\n", width)
        schema = dict.fromkeys(map(str, range(1 + width + more)), pl.String)
        frame = pl.DataFrame(schema=schema)
        if rest:
            frame = pl.read_csv(
                rest, has_header=False, separator="\t", quote_char=None, schema=schema, null_values=_NULL
            )
        texts = [each.str.replace_many(_UNESCAPES) for each in frame.get_columns()[1:]]
        fields = [self._field(cells(each)) for each in layout]
        columns = map(_received, fields, texts)
        return Batch.of(columns, len(frame)), pl.DataFrame(texts[width:])

    def _described(self, field: Field) -> bytes:
        number = self._known.setdefault(field, len(self._known))
        shape = field.name, field.type.value, field.length, field.precision, field.mask or None
        return line(number, *shape, writing_mask(field), field.decimal, field.grouping)

    def _field(self, about: Sequence[Cell]) -> Field:
        number, name, kind, length, precision, mask = about
        field = list(self._known)[int(number)] if number else Field("", Type(kind))
        return field.but(
            name=name or "", length=int(length or -1), precision=int(precision or -1), mask=mask or field.mask
        )


def _sendable(column: Column) -> pl.Series:
    values = column.stored
    if column.field.type == Type.BINARY:
        return values.bin.encode("base64")
    return values.str.replace_many(_ESCAPES) if values.dtype == pl.String else values


def _received(field: Field, texts: pl.Series) -> Column:
    if field.type == Type.BINARY:
        return Column(field, texts.str.decode("base64"))
    return Column(field, texts == "true" if field.type == Type.BOOLEAN else texts.cast(field.dtype))
