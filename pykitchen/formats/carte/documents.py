"""Builds Carte's XML, and packs its logs."""

import base64
import gzip
import re
import zlib
from collections.abc import Mapping

from lxml import etree

from pykitchen.core.errors import KettleError

Element = etree._Element

UNWRITABLE = re.compile("[\0-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
"""What XML cannot hold, not even as a reference."""
LARGEST_LOG_BYTES = 256 << 20
_LOG_START = "<![CDATA["
_LOG_END = "]]>"


def element(tag: str, texts: Mapping[str, object] = {}, *more: Element) -> Element:
    """With a child for each text, and then the further children."""
    made = etree.Element(tag)
    made.extend(leaf(name, value) for name, value in texts.items())
    made.extend(more)
    return made


def leaf(tag: str, value: object) -> Element:
    """A flag becomes Y or N."""
    if isinstance(value, bool):
        value = "Y" if value else "N"
    made = etree.Element(tag)
    made.text = UNWRITABLE.sub("\ufffd", str(value)) or None
    return made


def fragment(root: Element) -> bytes:
    """In UTF-8, without a declaration."""
    return etree.tostring(root, encoding="UTF-8", xml_declaration=False, pretty_print=True)


def checked(text: str, what: str) -> str:
    """For a value that must arrive as it is."""
    if found := UNWRITABLE.search(text):
        raise KettleError(f"{what} holds the character U+{ord(found[0]):04X}, which Carte's XML cannot carry")
    return text


def packed_log(text: str) -> str:
    """The marks are text, which clients cut off."""
    zipped = gzip.compress(text.encode(errors="backslashreplace"), compresslevel=3, mtime=0)
    return _LOG_START + base64.encodebytes(zipped).decode() + _LOG_END


def unpacked_log(packed: str) -> str:
    try:
        zipped = base64.b64decode(packed.removeprefix(_LOG_START).removesuffix(_LOG_END))
        return zlib.decompressobj(wbits=31).decompress(zipped, LARGEST_LOG_BYTES).decode(errors="replace")
    except (ValueError, zlib.error):
        return "The server's log cannot be unpacked\n"
