"""The names in Zip archives. Older programs write them in their system's charset, and do not say which."""

import zipfile

from pykitchen.core import system
from pykitchen.values.text import charset

_IS_ENCRYPTED = 0x1
_IS_UTF8 = 0x800
_AS_PYTHON_READS = "cp437"


def is_encrypted(member: zipfile.ZipInfo) -> bool:
    return bool(member.flag_bits & _IS_ENCRYPTED)


def names_charset() -> str:
    return system.setting("PYKITCHEN_ZIP_ENCODING", "UTF-8")


def name_of(member: zipfile.ZipInfo) -> str:
    """In `names_charset`, unless it is marked as UTF-8. Raises `UnicodeDecodeError`."""
    if member.flag_bits & _IS_UTF8 or member.filename.isascii():
        return member.filename
    return _name_bytes(member).decode(charset(names_charset()))


def listed_name(member: zipfile.ZipInfo) -> str:
    """A name for any member, so that one in another charset does not stand in the way of the others."""
    try:
        return name_of(member)
    except UnicodeDecodeError:
        return member.filename


class Kept(zipfile.ZipInfo):
    """A member of an older archive, to be written with the very bytes that its name had."""

    def __init__(self, member: zipfile.ZipInfo) -> None:
        for attribute in zipfile.ZipInfo.__slots__:
            if hasattr(member, attribute):
                setattr(self, attribute, getattr(member, attribute))
        self._name = _name_bytes(member)
        self._mark = member.flag_bits & _IS_UTF8

    def _encodeFilenameFlags(self) -> tuple[bytes, int]:
        """zipfile has no public way to write a name in another charset than UTF-8."""
        return self._name, self.flag_bits | self._mark


def _name_bytes(member: zipfile.ZipInfo) -> bytes:
    return member.orig_filename.encode("utf-8" if member.flag_bits & _IS_UTF8 else _AS_PYTHON_READS)
