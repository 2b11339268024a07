"""dBase tables: a header that lists the columns, then records of one width."""

import struct
from collections.abc import Iterator
from typing import BinaryIO, NamedTuple

import polars as pl

from pykitchen.core.errors import BadRows, KettleError
from pykitchen.formats.dbase import memos
from pykitchen.storage import File
from pykitchen.values import text
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.exact import each, without
from pykitchen.values.fields import Field, Type

_TYPES = {"C": Type.STRING, "M": Type.STRING, "L": Type.BOOLEAN, "D": Type.DATE} | dict.fromkeys("NFI", Type.NUMBER)
_CHUNK = 4 << 20
_END_OF_HEADER = 0x0D


class Slot(NamedTuple):
    field: Field
    letter: str
    start: int
    width: int


class Table:
    def __init__(self, file: File, stream: BinaryIO, charset: str) -> None:
        self.file = file
        self.stream = stream
        self.charset = charset
        self.slots: list[Slot] = []
        self.unread: list[str] = []
        """Columns whose content is not read: those of types that dBase lacks, and memos without their file."""
        self.memos: memos.Memos | None = None
        self.count, size, self.width = struct.unpack("<4xIHH20x", stream.read(32).ljust(32, b"\0"))
        used_width = self._read_columns(stream.read(max(size - 32, 0)))
        if not self.slots or used_width > self.width:
            raise KettleError(f"{file} is not a dBase file")

    def _read_columns(self, header: bytes) -> int:
        """Gives the width of a record. Its first byte tells whether it is deleted."""
        start = 1
        for at in range(0, len(header) - 31, 32):
            if header[at] == _END_OF_HEADER:
                break
            raw_name, code, width, decimals = struct.unpack_from("<11sB4xBB", header, at)
            name = raw_name.split(b"\0")[0].decode(self.charset, "replace")
            letter = chr(code)
            if letter == "C":
                width += 256 * decimals
            if letter == "M" and not self.memos:
                self.memos = memos.beside(self.file)
            if letter in _TYPES:
                self.slots.append(Slot(self._field(name, letter, width, decimals), letter, start, width))
            if letter not in _TYPES or (letter == "M" and not self.memos):
                self.unread.append(name)
            start += width
        return start

    def _field(self, name: str, letter: str, width: int, decimals: int) -> Field:
        kind = _TYPES[letter]
        if kind == Type.NUMBER:
            return Field(name, kind, width, decimals)
        if letter == "C" or (letter == "M" and not self.memos):
            return Field(name, kind, width)
        return Field(name, kind)

    def batches(self) -> Iterator[Batch]:
        """At least one. Deleted records are left out."""
        yield Batch.nulls(slot.field for slot in self.slots)
        step = _CHUNK // self.width
        for first in range(0, self.count, step):
            count = min(step, self.count - first)
            content = self.stream.read(count * self.width)
            if len(content) < count * self.width:
                raise KettleError(
                    f"{self.file} ends after {first + len(content) // self.width} of {self.count} records"
                )
            records = pl.Series([content[at : at + self.width] for at in range(0, len(content), self.width)])
            kept = ~records.bin.starts_with(b"*")
            records = records.filter(kept)
            try:
                yield Batch.of([self._column(slot, records) for slot in self.slots])
            except BadRows as bad:
                row, message, field, *_ = bad.failures[0]
                record = first + kept.arg_true()[row] + 1
                raise KettleError(f"{self.file}, record {record}, field [{field}]: {message}") from None

    def _column(self, slot: Slot, records: pl.Series) -> Column:
        try:
            return Column(slot.field, self._values(slot, records.bin.slice(slot.start, slot.width)))
        except BadRows as bad:
            raise BadRows([failure._replace(field=slot.field.name) for failure in bad.failures]) from None

    def _values(self, slot: Slot, cells: pl.Series) -> pl.Series:
        if slot.letter == "M":
            return each(cells, self._memo, pl.String)
        if slot.letter == "I":
            return cells.bin.reinterpret(dtype=pl.Int32, endianness="little").cast(pl.Float64)
        texts = each(cells, self._decoded, pl.String, _ascii).str.strip_chars_end(text.BLANKS + "\0")
        if slot.letter == "C":
            return texts
        if slot.letter == "L":
            return texts.is_in(list("YyTt"))
        texts = texts.str.strip_chars_start()
        if slot.letter == "D":
            return Column.parsed(slot.field.but(mask="yyyyMMdd", lenient_date=True), _unless(texts, "^0*$")).stored
        return each(_unless(texts, r"^(\.?|[?*].*)$"), _number, pl.Float64, _numbers)

    def _memo(self, pointer: bytes) -> str | None:
        content = self.memos.at(pointer) if self.memos else None
        return self._decoded(content) if content else None

    def _decoded(self, content: bytes) -> str:
        try:
            return content.decode(self.charset, text.bad_character_rule())
        except UnicodeDecodeError as error:
            raise ValueError(text.explain(error, self.charset)) from None


def _ascii(cells: pl.Series) -> pl.Series:
    return without(cells, cells.cast(pl.List(pl.UInt8)).list.max() > 127).cast(pl.String)


def _unless(texts: pl.Series, blank: str) -> pl.Series:
    return without(texts, texts.str.contains(blank))


def _numbers(texts: pl.Series) -> pl.Series:
    return texts.cast(pl.Float64, strict=False)


def _number(digits: str) -> float:
    try:
        return float(digits)
    except ValueError:
        raise ValueError(f"[{digits}] is not a number") from None
