"""Validation against XML Schema 1.0."""

from lxml import etree

from pykitchen.api import KettleError
from pykitchen.steps.xml_tools.documents import Source, named, parse


class Schema:
    def __init__(self, source: Source) -> None:
        try:
            self._schema = etree.XMLSchema(parse(source))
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
