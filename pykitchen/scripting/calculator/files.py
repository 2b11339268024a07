"""Calculator's functions of the file that A names, and of XML."""

import codecs
import hashlib
import io
import zlib
from collections.abc import Callable
from typing import Any, BinaryIO

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import describe
from pykitchen.scripting.calculator.function import Call, Function, giving
from pykitchen.storage import locate
from pykitchen.values.exact import each
from pykitchen.values.fields import Type

_MARKS = {codecs.BOM_UTF8: "UTF-8", codecs.BOM_UTF16_LE: "UTF-16LE", codecs.BOM_UTF16_BE: "UTF-16BE"}


def _of_file(kind: Type, read: Callable[[BinaryIO], Any], absent: Any = None) -> Function:
    def compute(call: Call) -> pl.Series:
        def exact(name: str) -> Any:
            if not (name.strip() and locate(name).exists()):
                if call.files_must_exist:
                    raise ValueError(f"The file [{name}] does not exist")
                return None
            try:
                with locate(name).read() as stream:
                    return read(stream)
            except OSError as error:
                raise ValueError(describe(error)) from None

        results = each(call.a.java_texts(), exact, kind.dtype)
        return results if absent is None else results.fill_null(absent)

    return giving(kind, 1, compute)


def _checksum(update: Callable[..., int]) -> Function:
    def read(stream: BinaryIO) -> int:
        total = update(b"")
        while chunk := stream.read(1 << 20):
            total = update(chunk, total)
        return total

    return _of_file(Type.INTEGER, read, 0)


def _digest(name: str) -> Function:
    def read(stream: BinaryIO) -> str:
        digest = hashlib.new(name, usedforsecurity=False)
        while chunk := stream.read(1 << 20):
            digest.update(chunk)
        return digest.hexdigest()

    return _of_file(Type.STRING, read)


def _is_well_formed(stream: BinaryIO) -> bool:
    from lxml import etree

    try:
        for _, element in etree.iterparse(stream, resolve_entities=False, no_network=True):
            element.clear()
    except etree.XMLSyntaxError:
        return False
    return True


def _holds_xml(call: Call) -> pl.Series:
    contents = call.a.to(Type.BINARY) if call.a.field.type == Type.BINARY else call.a.texts().cast(pl.Binary)
    return each(contents, lambda content: _is_well_formed(io.BytesIO(content)), pl.Boolean).fill_null(False)


def _encoding(stream: BinaryIO) -> str:
    """Kettle's guess from the file's start."""
    start = stream.read(4096)
    if marked := [name for mark, name in _MARKS.items() if start.startswith(mark)]:
        return marked[0]
    try:
        codecs.utf_8_decode(start)
    except UnicodeDecodeError:
        return system.setting("file.encoding")
    return "US-ASCII" if start.isascii() else "UTF-8"


FUNCTIONS = {
    "CRC32": _checksum(zlib.crc32),
    "ADLER32": _checksum(zlib.adler32),
    "MD5": _digest("md5"),
    "SHA1": _digest("sha1"),
    "LOAD_FILE_CONTENT_BINARY": _of_file(Type.BINARY, lambda stream: stream.read()),
    "GET_FILE_ENCODING": _of_file(Type.STRING, _encoding),
    "CHECK_XML_FILE_WELL_FORMED": _of_file(Type.BOOLEAN, _is_well_formed, False),
    "CHECK_XML_WELL_FORMED": giving(Type.BOOLEAN, 1, _holds_xml),
}
