"""The records that an xls file is made of, as Microsoft's [MS-XLS] describes them."""

import struct
from collections.abc import Collection, Iterator
from enum import IntEnum


class Id(IntEnum):
    FORMULA = 0x06
    EOF = 0x0A
    PROTECT = 0x12
    PASSWORD = 0x13
    NOTE = 0x1C
    DATE_1904 = 0x22
    FILE_PASSWORD = 0x2F
    FONT = 0x31
    CONTINUE = 0x3C
    WINDOW = 0x3D
    DEFAULT_WIDTH = 0x55
    OBJECT = 0x5D
    UNCALCULATED = 0x5E
    COLUMN = 0x7D
    SHEET = 0x85
    NUMBERS = 0xBD
    BLANKS = 0xBE
    RICH_LABEL = 0xD6
    ROW_INDEX = 0xD7
    STYLE = 0xE0
    MERGED = 0xE5
    DRAWING = 0xEC
    STRINGS = 0xFC
    TEXT = 0xFD
    STRING_INDEX = 0xFF
    SHEET_IDS = 0x13D
    LINK = 0x1B8
    DIMENSIONS = 0x200
    BLANK = 0x201
    NUMBER = 0x203
    LABEL = 0x204
    BOOLEAN = 0x205
    FORMULA_TEXT = 0x207
    ROW = 0x208
    INDEX = 0x20B
    ARRAY = 0x221
    DATA_TABLE = 0x236
    SHEET_WINDOW = 0x23E
    SHORT_NUMBER = 0x27E
    FORMAT = 0x41E
    SHARED_FORMULA = 0x4BC
    BOF = 0x809
    STYLE_CHECKSUM = 0x87C


def record(kind: int, body: bytes) -> bytes:
    """Records are kept whole: the body starts at offset 4."""
    return struct.pack("<HH", kind, len(body)) + body


def word(content: bytes, offset: int = 0) -> int:
    """At offset 0, a record's id."""
    return content[offset] | content[offset + 1] << 8


def patched(content: bytes, offset: int, *words: int) -> bytes:
    return content[:offset] + struct.pack(f"<{len(words)}H", *words) + content[offset + 2 * len(words) :]


def split(stream: bytes, start: int = 0) -> Iterator[bytes]:
    """The records from here to the end of the globals or the sheet, those of embedded charts included."""
    depth = 0
    while start < len(stream):
        kind, size = struct.unpack_from("<HH", stream, start)
        end = start + 4 + size
        yield stream[start:end]
        start = end
        if kind == Id.BOF:
            depth += 1
        elif kind == Id.EOF:
            depth -= 1
            if depth <= 0:
                return


def positions(records: list[bytes], *kinds: int) -> list[int]:
    wanted = set(kinds)
    return [position for position, each in enumerate(records) if word(each) in wanted]


def omit(records: list[bytes], kinds: Collection[int]) -> list[bytes]:
    return [each for each in records if word(each) not in kinds]


def text_at(content: bytes, offset: int, length: int) -> str:
    """Characters behind a byte that says how wide they are."""
    width = 1 + content[offset] % 2
    return content[offset + 1 : offset + 1 + length * width].decode("utf-16-le" if width == 2 else "latin-1")
