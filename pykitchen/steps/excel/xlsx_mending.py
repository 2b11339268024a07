"""Makes the Zip archive of a workbook into one that Calamine reads as Kettle's libraries read the original."""

import io
import re
import struct
import zipfile
from collections.abc import Iterable

_BLANKS_AS_ONE = bytes.maketrans(b"\t\r\n", b"   ")
_UNMARKED_TEXT = re.compile(rb"<((?:\w+:)?t)>(?=\s|[^<]*\s<)")
_FASTEST = 1


def mended(content: bytes) -> bytes:
    """The archive itself, if it can stay. Reading each part also proves that it is whole and as large as it claims."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        members = archive.infolist()
        parts = map(archive.read, members)
        unmarked = [len(with_blanks_marked(part)) > len(part) for part in parts]
        if not any(unmarked) and all(_has_one_time(content, member) for member in members):
            return content
        marked = ((member.filename, with_blanks_marked(archive.read(member))) for member in members)
        return zipped(marked, zipfile.ZIP_DEFLATED)


def with_blanks_marked(xml: bytes) -> bytes:
    """Calamine trims a text that lacks `xml:space`, which many exporters leave out."""
    alike = xml.translate(_BLANKS_AS_ONE)
    if b"t> " not in alike and b" </" not in alike:
        return xml
    return _UNMARKED_TEXT.sub(rb'<\1 xml:space="preserve">', xml)


def without_styles(content: bytes) -> bytes:
    """Without its styles, a workbook has plain numbers for dates."""
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not name.lower().endswith("/styles.xml")]
        return zipped(((name, archive.read(name)) for name in names), zipfile.ZIP_DEFLATED)


def zipped(parts: Iterable[tuple[str, bytes]], compression: int = zipfile.ZIP_STORED) -> bytes:
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w", compression, compresslevel=_FASTEST) as archive:
        for name, part in parts:
            archive.writestr(name, part)
    return content.getvalue()


def _has_one_time(content: bytes, member: zipfile.ZipInfo) -> bool:
    """Calamine refuses a member whose own header gives another time than the archive's directory."""
    year, month, day, hour, minute, second = member.date_time
    listed = hour << 11 | minute << 5 | second // 2, (year - 1980) << 9 | month << 5 | day
    return struct.unpack_from("<HH", content, member.header_offset + 10) == listed
