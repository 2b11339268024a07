"""Validation against XML Schema 1.0."""

import threading
from typing import Any

from lxml import etree

from pykitchen.core.errors import KettleError
from pykitchen.formats.xml.documents import Source, named, parse
from pykitchen.storage import locate

_XSI = "{http://www.w3.org/2001/XMLSchema-instance}"
_compiling = threading.Lock()
"""libxml2 builds its table of types at first use, and crashes if two threads get there together."""


class Schema:
    def __init__(self, source: Source) -> None:
        tree = parse(source)
        try:
            with _compiling:
                self._schema = etree.XMLSchema(tree)
        except etree.XMLSchemaParseError as error:
            raise KettleError(f"{named(source)} is not a valid schema: {error}") from None

    def problem(self, source: Source, external_entities: bool = False) -> str | None:
        """Why a document is not valid, or None."""
        try:
            self._schema.assertValid(parse(source, external_entities))
        except etree.DocumentInvalid as error:
            return f"{named(source)} is not valid: {error}"
        except KettleError as error:
            return str(error)
        return None


def problem_by_own_grammar(source: Source, tree: etree._ElementTree) -> str | None:
    """Why a document does not fit the schema file that it names, or else its internal DTD."""
    root = tree.getroot()
    dtd: Any = tree.docinfo.internalDTD
    pairs = root.get(f"{_XSI}schemaLocation", "").split()
    locations = dict(zip(pairs[::2], pairs[1::2], strict=False))
    if location := locations.get(etree.QName(root).namespace or "") or root.get(f"{_XSI}noNamespaceSchemaLocation"):
        if ":" in location or location.startswith(("/", "\\")):
            return f"{named(source)} names the schema [{location}], but only a relative name is followed"
        schema_file = locate(location) if isinstance(source, str) else source.parent.child(location)
        return Schema(schema_file).problem(source)
    if dtd is None or not dtd.elements():
        return f"{named(source)} cannot be validated: it names no schema and holds no DTD"
    return None if dtd.validate(tree) else f"{named(source)} is not valid: {dtd.error_log[0].message}"
