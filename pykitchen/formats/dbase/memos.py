"""The long texts of a dBase or FoxPro table, which stand in blocks of a file beside it."""

import struct

from pykitchen.storage import File

_EXTENSIONS = ("dbt", "DBT", "fpt", "FPT")
_DBASE_3_BLOCK = 512
_DBASE_4_MARK = b"\xff\xff\x08\x00"


def beside(table: File) -> "Memos | None":
    stem = table.name.rpartition(".")[0] or table.name
    files = (table.parent.child(f"{stem}.{extension}") for extension in _EXTENSIONS)
    return next((Memos(file) for file in files if file.exists()), None)


class Memos:
    def __init__(self, file: File) -> None:
        self._file = file
        self._content = file.read_bytes()
        self._is_foxpro = file.name.lower().endswith(".fpt")

    def at(self, pointer: bytes) -> bytes | None:
        """What a memo column's cell refers to. Visual FoxPro's have four bytes, and all others digits."""
        block = int.from_bytes(pointer, "little") if len(pointer) == 4 else int(pointer.strip(b" \0") or 0)
        if not block or pointer.isspace():
            return None
        try:
            start, length = self._foxpro_span(block) if self._is_foxpro else self._dbase_span(block)
        except (struct.error, ValueError):
            raise self._cut_short(block) from None
        if start + length > len(self._content):
            raise self._cut_short(block)
        return self._content[start : start + length]

    def _cut_short(self, block: int) -> ValueError:
        return ValueError(f"{self._file} ends before the end of its block {block}")

    def _foxpro_span(self, block: int) -> tuple[int, int]:
        (size,) = struct.unpack_from(">H", self._content, 6)
        (length,) = struct.unpack_from(">I", self._content, block * size + 4)
        return block * size + 8, length

    def _dbase_span(self, block: int) -> tuple[int, int]:
        (size,) = struct.unpack_from("<H", self._content, 20)
        if self._content.startswith(_DBASE_4_MARK, block * size):
            (length,) = struct.unpack_from("<I", self._content, block * size + 4)
            return block * size + 8, length - 8
        start = block * _DBASE_3_BLOCK
        return start, self._content.index(b"\x1a", start) - start
