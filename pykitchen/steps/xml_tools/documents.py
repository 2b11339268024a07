"""Reads XML. Nothing is fetched from the network, and no file is read for an entity unless that is allowed."""

from collections.abc import Iterator
from contextlib import contextmanager

from lxml import etree

from pykitchen.api import File, KettleError
from pykitchen.storage import LocalFile

Source = File | str
"""A file, or the XML itself."""


def parse(source: Source, external_entities: bool = False) -> etree._ElementTree:
    with _explained(source):
        if isinstance(source, str):
            parser = _parser(external_entities, encoding="utf-8")
            return etree.fromstring(source.encode(), parser).getroottree()
        with source.read() as stream:
            base = source.path.as_uri() if isinstance(source, LocalFile) else ""
            return etree.parse(stream, _parser(external_entities), base_url=base)


def check_well_formed(file: File) -> None:
    """Holds only the open elements in memory."""
    with _explained(file), file.read() as stream:
        for _, element in etree.iterparse(stream, resolve_entities=False, no_network=True):
            element.clear()
            while element.getprevious() is not None and (parent := element.getparent()) is not None:
                del parent[0]


def named(source: Source) -> str:
    return "The XML" if isinstance(source, str) else str(source)


def _parser(external_entities: bool, encoding: str | None = None) -> etree.XMLParser:
    return etree.XMLParser(encoding=encoding, resolve_entities=external_entities or "internal", no_network=True)  # type: ignore[arg-type]


@contextmanager
def _explained(source: Source) -> Iterator[None]:
    try:
        yield
    except etree.XMLSyntaxError as error:
        raise KettleError(f"{named(source)} is not well-formed: {error.msg}") from None
