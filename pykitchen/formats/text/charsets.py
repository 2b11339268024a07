"""Byte order marks, as Java reads and writes them."""

import codecs
from collections.abc import Callable

from pykitchen.core.errors import KettleError
from pykitchen.values import text
from pykitchen.values.bad_bytes import BadBytes

_MARKS = {
    codecs.BOM_UTF8: "utf-8",
    codecs.BOM_UTF32_LE: "utf-32-le",
    codecs.BOM_UTF32_BE: "utf-32-be",
    codecs.BOM_UTF16_LE: "utf-16-le",
    codecs.BOM_UTF16_BE: "utf-16-be",
    b"\x84\x31\x95\x33": "gb18030",
}
_BIG_ENDIAN = {"utf-16": "utf-16-be", "utf-32": "utf-32-be"}
_LITTLE_ENDIAN_WITH_MARK = ("x-utf-16le-bom", "unicodelittle")


def without_mark(head: bytes, encoding: str) -> tuple[bytes, str]:
    """The start of a file without its mark, and Python's name for its charset. A mark beats the setting."""
    for mark, charset in _MARKS.items():
        if head.startswith(mark):
            return head[len(mark) :], charset
    charset = text.charset(encoding)
    return head, _BIG_ENDIAN.get(charset, charset)


def decoded(content: bytes, encoding: str, origin: object, bad_bytes: BadBytes | None = None) -> str:
    """A whole file as text. With `bad_bytes`, the caller refuses those that it uses."""
    content, charset = without_mark(content, encoding)
    try:
        return (bad_bytes or BadBytes(tolerant=False)).decoded(content, charset)
    except UnicodeDecodeError as error:
        raise undecodable(error, charset, origin) from None


def undecodable(error: UnicodeDecodeError, charset: str, origin: object, first_line: int = 1) -> KettleError:
    line = first_line + error.object[: error.start].decode(charset, "ignore").count("\n")
    return KettleError(f"{origin}, line {line}: {text.explain(error, charset)}")


def writes_mark(encoding: str) -> bool:
    return text.charset(encoding) == "utf-16" or encoding.lower() in _LITTLE_ENDIAN_WITH_MARK


def encoder(encoding: str, origin: object, at_start: bool = True) -> Callable[[str], bytes]:
    """Encodes the pieces of one file. At its start, UTF-16 gets a mark."""
    charset = text.charset(encoding)
    encode = codecs.getincrementalencoder(_BIG_ENDIAN.get(charset, charset))(text.bad_character_rule()).encode
    mark_is_due = at_start and writes_mark(encoding)

    def encoded(content: str) -> bytes:
        nonlocal mark_is_due
        if mark_is_due and content:
            content = "\ufeff" + content
            mark_is_due = False
        try:
            return encode(content, True)
        except UnicodeEncodeError as error:
            raise KettleError(f"{origin}: {text.explain(error, encoding or charset)}") from None

    return encoded
