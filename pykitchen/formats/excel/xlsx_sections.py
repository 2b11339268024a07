"""Calamine reads a sheet whole. So a long one is handed to it as several workbooks, each with some of its rows."""

import io
import posixpath
import re
import zipfile
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import IO, TypeVar

from pykitchen.core import threads
from pykitchen.formats.excel.xlsx import XlsxBook
from pykitchen.formats.excel.xlsx_mending import with_blanks_marked

SECTION_BYTES = 2 << 20
"""Of XML. A section is also at least as long as the shared texts, since those are read again for each."""
_LONGEST_SIDE_BY_SIDE = 4 * SECTION_BYTES
"""Several longer ones would take too much memory."""

_OUTLINE = ("[content_types].xml", "workbook.xml", "styles.xml")
_NUMBERED_ROW = rb"""<(?:\w+:)?row\s[^>]*?\br\s*=\s*["']"""
_HEAD = re.compile(rb"(?s).*?<((?:\w+:)?)sheetData\b[^>]*>(?=\s*%s)" % _NUMBERED_ROW)
_TO_LAST_ROW = re.compile(rb"(?s).*(?=%s)" % _NUMBERED_ROW)

T = TypeVar("T")


def outline(content: bytes) -> bytes:
    """A workbook that lists the same sheets, and lacks their cells."""
    book = XlsxBook(content)
    return _zipped((member.filename, book.package.archive.read(member)) for member in _members(book, _OUTLINE))


def sections(content: bytes, sheet: str, read: Callable[[bytes], T]) -> Iterator[T] | None:
    """What `read` makes of each. None if the sheet is short enough as it is, or its rows do not state their numbers."""
    book = XlsxBook(content)
    archive = book.package.archive
    part = book.sheet_part(book.names.index(sheet))
    needed = _members(book, (*_OUTLINE, "sharedstrings.xml"))
    size = max(SECTION_BYTES, sum(member.file_size for member in needed))
    if archive.getinfo(part).file_size <= 3 * size:
        return None
    head = _HEAD.match(archive.open(part).read(1 << 20))
    if not head:
        return None
    shared = [(member.filename, with_blanks_marked(archive.read(member))) for member in needed]

    def read_section(rows: bytes) -> T:
        return read(_zipped([*shared, (part, with_blanks_marked(rows))]))

    each = threads.side_by_side if size <= _LONGEST_SIDE_BY_SIDE else map
    return each(read_section, _cut(archive.open(part), head, size))


def _members(book: XlsxBook, names: Sequence[str]) -> list[zipfile.ZipInfo]:
    return [
        member
        for member in book.package.archive.infolist()
        if posixpath.basename(member.filename).lower() in names or member.filename.endswith((".rels", book.part))
    ]


def _cut(xml: IO[bytes], head: re.Match[bytes], size: int) -> Iterator[bytes]:
    """Whole sheets, each with the head and some of the rows."""
    opening, prefix = head.group(0, 1)
    xml.read(head.end())
    held = xml.read(size)
    while block := xml.read(size):
        found = _TO_LAST_ROW.match(held)
        rows = found[0] if found else b""
        held = held[len(rows) :] + block
        yield b"%s%s</%ssheetData></%sworksheet>" % (opening, rows, prefix, prefix)
    yield opening + held


def _zipped(parts: Iterable[tuple[str, bytes]]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name, part in parts:
            archive.writestr(name, part)
    return content.getvalue()
