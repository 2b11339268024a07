"""The header of a cube file: the fields, in the byte format of Java's DataOutputStream."""

import struct
from typing import Any, BinaryIO

from pykitchen.values.fields import Field, Fields, Trim, Type

_TYPES = list(Type)
_TRIMS = list(Trim)
_NORMAL = 0
_LAZY = 1
_MOST_FIELDS = 100_000
_LONGEST_TEXT = 1 << 20


class Damaged(Exception):
    pass


def header(fields: Fields) -> bytes:
    return struct.pack(">i", len(fields)) + b"".join(map(_described, fields))


def read_header(stream: BinaryIO) -> Fields:
    (count,) = _numbers(stream, ">i")
    if not 0 <= count <= _MOST_FIELDS:
        raise Damaged
    return Fields(_field(stream) for _ in range(count))


def _described(field: Field) -> bytes:
    lazy = field.source if field.lazy else None
    return b"".join([
        struct.pack(">ii", _TYPES.index(field.type), _LAZY if lazy else _NORMAL),
        b"\x01" + _described(lazy) if lazy else b"",
        _text(field.name),
        struct.pack(">ii", field.length, field.precision),
        *map(_text, ("", "", field.mask, field.decimal, field.grouping, field.currency)),
        struct.pack(">i?", _TRIMS.index(field.trim), field.ignore_case),
        _text("en-US"),
        struct.pack(">?i", field.collation is None, field.collation or 0),
        struct.pack(">???", field.descending, False, field.lenient_date),
        _text(field.locale or "en_US"),
        _text(field.zone),
        struct.pack(">?", field.lenient_number),
    ])  # fmt: skip


def _field(stream: BinaryIO) -> Field:
    kind, storage = _numbers(stream, ">ii")
    if not 0 <= kind < len(_TYPES) or storage not in (_NORMAL, _LAZY):
        raise Damaged
    source = _field(stream) if storage == _LAZY and _numbers(stream, ">?")[0] else None
    name = _read_text(stream)
    length, precision = _numbers(stream, ">ii")
    _origin, _comments, mask, decimal, grouping, currency = (_read_text(stream) for _ in range(6))
    trim, ignore_case = _numbers(stream, ">i?")
    _read_text(stream)  # the collator's locale
    no_collator, strength, descending, _padded, lenient_date = _numbers(stream, ">?i???")
    locale = _read_text(stream)
    zone = _read_text(stream)
    (lenient_number,) = _numbers(stream, ">?")
    if not 0 <= trim < len(_TRIMS):
        raise Damaged
    field = Field(
        name, _TYPES[kind], length, precision, mask, decimal, grouping, currency, _TRIMS[trim], "", locale, zone
    )
    field = field.but(lenient_date=lenient_date, lenient_number=lenient_number, ignore_case=ignore_case)
    field = field.but(descending=descending, collation=None if no_collator else strength)
    return field.but(lazy=True, source=source or field.but(type=Type.STRING)) if storage == _LAZY else field


def _text(text: str) -> bytes:
    content = text.encode()
    return struct.pack(">i", len(content) or -1) + content


def _read_text(stream: BinaryIO) -> str:
    (length,) = _numbers(stream, ">i")
    if not -1 <= length <= _LONGEST_TEXT:
        raise Damaged
    return stream.read(max(length, 0)).decode(errors="replace")


def _numbers(stream: BinaryIO, layout: str) -> tuple[Any, ...]:
    content = stream.read(struct.calcsize(layout))
    if len(content) < struct.calcsize(layout):
        raise Damaged
    return struct.unpack(layout, content)
