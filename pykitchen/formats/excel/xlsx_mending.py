"""Makes the Zip archive of a workbook into one that Calamine reads as Kettle's libraries read the original."""

import io
import re
import struct
import zipfile
from collections.abc import Iterable, Iterator
from contextlib import suppress

import polars as pl

_BLANK_AT_A_TAG = r"t>[ \t\r\n]|[ \t\r\n]</"
_UNMARKED_TEXT = re.compile(rb"<((?:\w+:)?t)>(?=\s|[^<]*\s<)")
_FASTEST = 1
_BLOCK_BYTES = 1 << 20
_LARGEST_PLAIN_PART = 1 << 30


def mended(content: bytes) -> bytes:
    """The archive itself, if it can stay. Reading each part also proves that it is whole and as large as it claims."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        unmarked = [member for member in members if _count_unmarked(archive, member)]
        if not unmarked and all(_has_one_time(content, member) for member in members):
            return content
        return _copy(archive, members)


def with_blanks_marked(xml: bytes) -> bytes:
    """Calamine trims a text that lacks `xml:space`, which many exporters leave out."""
    with suppress(pl.exceptions.PolarsError):  # its search is much faster than Python's, but only takes UTF-8
        if not pl.Series([xml]).cast(pl.String).str.contains(_BLANK_AT_A_TAG).item():
            return xml
    return _UNMARKED_TEXT.sub(rb'<\1 xml:space="preserve">', xml)


def without_styles(content: bytes) -> bytes:
    """Without its styles, a workbook has plain numbers for dates."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = [each for each in archive.infolist() if not each.filename.lower().endswith("/styles.xml")]
        return _copy(archive, members)


def _count_unmarked(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> int:
    """The blocks that hold a text which Calamine would trim. The part is read to its end."""
    return sum(len(with_blanks_marked(block)) > len(block) for block in _blocks(archive, member))


def _copy(archive: zipfile.ZipFile, members: Iterable[zipfile.ZipInfo]) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED, compresslevel=_FASTEST) as copy:
        for member in members:
            with copy.open(member.filename, "w", force_zip64=member.file_size > _LARGEST_PLAIN_PART) as part:
                part.writelines(map(with_blanks_marked, _blocks(archive, member)))
    return content.getvalue()


def _blocks(archive: zipfile.ZipFile, member: zipfile.ZipInfo) -> Iterator[bytes]:
    """Cut inside end tags, so that no text is parted."""
    held = b""
    with archive.open(member) as part:
        while block := part.read(_BLOCK_BYTES):
            held += block
            end = held.rfind(b"</") + 2 if b"</" in held else len(held)
            yield held[:end]
            held = held[end:]
    yield held


def _has_one_time(content: bytes, member: zipfile.ZipInfo) -> bool:
    """Calamine refuses a member whose own header gives another time than the archive's directory."""
    year, month, day, hour, minute, second = member.date_time
    listed_time = hour << 11 | minute << 5 | second // 2
    listed_date = (year - 1980) << 9 | month << 5 | day
    return struct.unpack_from("<HH", content, member.header_offset + 10) == (listed_time, listed_date)
