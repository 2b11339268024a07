"""Reads XML. Nothing is fetched from the network, and no file is read for an entity unless that is allowed."""

import functools
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from html import escape
from typing import Any

from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.storage import File, LocalFile

Source = File | str
"""A file, or the XML itself."""

MOST_DEPTH = 2048
"""That of libxml2, which also limits how far entities may expand."""
TOO_DEEP = f"is nested too deeply: the limit is {MOST_DEPTH} levels"

_DECLARATION = re.compile(r"\A\ufeff?<\?xml\s.*?\?>", re.DOTALL)
_SAFELY: dict[str, Any] = {"resolve_entities": "internal", "no_network": True, "huge_tree": True}


def parse(source: Source, external_entities: bool = False, comments: bool = True) -> etree._ElementTree:
    with _explained(source):
        if isinstance(source, str):
            parser = _parser_for_texts(threading.get_ident(), external_entities, comments)
            return etree.fromstring(source.encode(), parser).getroottree()
        with source.read() as stream:
            base = source.path.as_uri() if isinstance(source, LocalFile) else ""
            return etree.parse(stream, _parser(external_entities, comments), base_url=base)


def _parser(external_entities: bool, comments: bool, encoding: str | None = None) -> etree.XMLParser:
    options: dict[str, Any] = {**_SAFELY, "remove_comments": not comments}
    options["resolve_entities"] = external_entities or "internal"
    return etree.XMLParser(encoding=encoding, **options)


@functools.lru_cache(maxsize=64)
def _parser_for_texts(thread: int, external_entities: bool, comments: bool) -> etree.XMLParser:
    """To make one takes longer than a small document. Threads that shared one would take turns."""
    return _parser(external_entities, comments, "utf-8")


def piece(text: str, parent: etree._Element) -> etree._Element:
    """An element for this parent, whose prefixes it may use without declaring them."""
    prefixes = " ".join(f'xmlns:{prefix}="{escape(uri)}"' for prefix, uri in parent.nsmap.items() if prefix)
    if not prefixes or "<!DOCTYPE" in text:
        return parse(text).getroot()
    around = parse(f"<piece {prefixes}>{_DECLARATION.sub('', text)}</piece>").getroot()
    elements = around.findall("*")
    if len(elements) != 1 or around.xpath("text()[normalize-space()]"):
        raise KettleError("The XML is not well-formed: it must be one element")
    elements[0].tail = None
    return elements[0]


def streamed(file: File, name: str | None = None, comments: bool = True) -> Iterator[etree._Element]:
    """Each element of this local name, when it ends. Only what the caller does not `discard` stays in memory."""
    with _explained(file), file.read() as stream:
        for _, element in etree.iterparse(stream, tag=name and f"{{*}}{name}", remove_comments=not comments, **_SAFELY):
            yield element


def discard(element: etree._Element) -> None:
    """Free a streamed element, and those of its name that came just before it."""
    element.clear(keep_tail=True)  # type: ignore[call-arg]
    before = element.getprevious()
    parent = element.getparent()
    if before is not None and parent is not None and before.tag == element.tag:
        parent.remove(before)


def check_well_formed(file: File) -> None:
    """Holds only the open elements in memory."""
    with _explained(file), file.read() as stream:
        for _, element in etree.iterparse(stream, **_SAFELY | {"resolve_entities": False}):
            element.clear()
            while element.getprevious() is not None and (parent := element.getparent()) is not None:
                del parent[0]


def written_name(element: etree._Element) -> str:
    """With its prefix, as the document spells it."""
    local = etree.QName(element).localname
    return f"{element.prefix}:{local}" if element.prefix else local


def text_in(element: etree._Element) -> str:
    """At any depth."""
    return str(element.xpath("string()"))


def named(source: Source) -> str:
    return "The XML" if isinstance(source, str) else str(source)


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        if "Excessive depth" in error.msg:
            raise KettleError(f"{named(source)} {TOO_DEEP}") from None
        hint = ". External entities are not read" if error.msg.startswith("Entity '") else ""
        raise KettleError(f"{named(source)} is not well-formed: {error.msg}{hint}") from None
    except OSError as error:
        if error.errno is not None:
            raise
        reason = str(error).rpartition("': ")[2]  # how libxml2 reports bytes that do not fit the encoding
        raise KettleError(f"{named(source)} is not in the encoding that it declares, or UTF-8: {reason}") from None
