"""XSD validator. A document that is not even well formed is invalid, but no error.

>>> write("age.xsd", '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="age" type="int"/></schema>')
>>> check = step("XSDValidator", xmlstream="xml", xdsfilename="age.xsd", resultfieldname="valid")
>>> show(grid("xml", ["<age>7</age>", "<age>seven</age>"]), check)
xml | valid
<age>7</age> | True
<age>seven</age> | False
"""

import functools
from collections.abc import Sequence
from enum import Enum

from pykitchen.api import UNKNOWN, Effects, Field, KettleError, Tags, Type, always, locate, tag
from pykitchen.formats.xml.documents import Source, parse
from pykitchen.formats.xml.schema import Schema, problem_by_own_grammar
from pykitchen.toolkit.each_row import EachRow, Row, filled


class SchemaSource(Enum):
    FILE = "filename"
    FIELD = "fieldname"
    DOCUMENT = "noneed"


class Settings(Tags):
    source: str = tag("xmlstream", "The field with the XML.", required=True)
    is_file: bool = tag("xmlsourcefile", "It holds a file's name.")
    schema_from: SchemaSource = tag("xsdsource", "What names the schema's file.")
    schema: str = tag("xdsfilename", "That file.", variables=True)
    schema_field: str = tag("xsddefinedfield", "The field that names it.")
    external_entities: bool = tag("allowExternalEntities", "The XML may include local files as entities.")
    result: str = tag("resultfieldname", "The field to add.", variables=True, required=True)
    as_text: bool = tag("outputstringfield", "It is a String, not a Boolean.")
    valid: str = tag("ifxmlvalid", "Its text for a valid document.", variables=True)
    invalid: str = tag("ifxmlunvalid", "And for another.", variables=True)
    add_message: bool = tag("addvalidationmsg", "Add the reason.")
    message: str = tag("validationmsgfield", "The field for it.", variables=True)


class XsdValidator(EachRow[Settings]):
    error_code = "XSD001"
    effects = always(Effects(reads_files=[UNKNOWN]))

    def start(self) -> None:
        settings = self.settings
        self.reads = [settings.source]
        if settings.schema_from == SchemaSource.FIELD:
            self.reads.append(settings.schema_field)
        result = Field(settings.result, Type.STRING if settings.as_text else Type.BOOLEAN)
        self.adds = [result, Field(settings.message)] if settings.add_message else [result]
        self.schema = functools.lru_cache(maxsize=64)(lambda name: Schema(locate(name)))

    def handle(self, row: Row) -> Sequence[str | bool | None]:
        settings = self.settings
        document = locate(filled(row, settings.source)) if settings.is_file else row.text(settings.source)
        problem = self._problem(document, row)
        if not settings.as_text:
            return [not problem, problem]
        verdict = settings.invalid if problem else settings.valid
        return [verdict or None, problem]

    def _problem(self, document: Source, row: Row) -> str | None:
        settings = self.settings
        if settings.schema_from != SchemaSource.DOCUMENT:
            name = settings.schema if settings.schema_from == SchemaSource.FILE else filled(row, settings.schema_field)
            return self.schema(name).problem(document, settings.external_entities)
        try:
            return problem_by_own_grammar(document, parse(document, settings.external_entities))
        except KettleError as error:
            return str(error)
