"""XSD validator. A document that is not even well formed is invalid, but no error."""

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
        s = self.settings
        self.reads = [s.source, s.schema_field * (s.schema_from == SchemaSource.FIELD)]
        self.adds = [Field(s.result, Type.STRING if s.as_text else Type.BOOLEAN), Field(s.message * s.add_message)]
        self.schema = functools.lru_cache(maxsize=64)(lambda name: Schema(locate(name)))

    def handle(self, row: Row) -> Sequence[str | bool | None]:
        s = self.settings
        problem = self._problem(locate(filled(row, s.source)) if s.is_file else row[s.source] or "", row)
        return [((s.invalid if problem else s.valid) or None) if s.as_text else not problem, problem]

    def _problem(self, document: Source, row: Row) -> str | None:
        s = self.settings
        if s.schema_from != SchemaSource.DOCUMENT:
            name = s.schema if s.schema_from == SchemaSource.FILE else filled(row, s.schema_field)
            return self.schema(name).problem(document, s.external_entities)
        try:
            return problem_by_own_grammar(document, parse(document, s.external_entities))
        except KettleError as error:
            return str(error)
