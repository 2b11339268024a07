"""XSL transformation of a field."""

import functools
from collections.abc import Sequence

from pykitchen.api import UNKNOWN, Effects, Field, Tags, always, locate, tag
from pykitchen.formats.xml.stylesheet import Stylesheet
from pykitchen.toolkit.each_row import EachRow, Row, filled


class Named(Tags):
    name: str = tag("name", "The name.", variables=True)
    value: str = tag("value|field", "Its value, or the field that has it.", variables=True)


class Settings(Tags):
    no_effect = ("xslfactory",)

    source: str = tag("fieldname", "The field with the XML.", required=True)
    result: str = tag("resultfieldname", "The field to add.", variables=True, required=True)
    stylesheet: str = tag("xslfilename", "The stylesheet's file.", variables=True)
    in_field: bool = tag("xslfilefielduse", "Each row gives its stylesheet.")
    field: str = tag("xslfilefield", "The field that does.")
    is_file: bool = tag("xslfieldisafile", "It holds a file's name.", default=True)
    parameters: tuple[Named, ...] = tag("parameters/parameter", "The stylesheet's parameters.")
    properties: tuple[Named, ...] = tag("outputproperties/outputproperty", "Attributes of `xsl:output`.")


class Xslt(EachRow[Settings]):
    error_code = "XSLT01"
    effects = always(Effects(reads_files=[UNKNOWN], writes_files=[UNKNOWN]))

    def start(self) -> None:
        s = self.settings
        self.reads = [s.source, s.field * s.in_field, *(each.value for each in s.parameters)]
        self.adds = [Field(s.result)]
        self.sheet = functools.lru_cache(maxsize=64)(self._compiled)

    def handle(self, row: Row) -> Sequence[str]:
        s = self.settings
        sheet = self.sheet(filled(row, s.field) if s.in_field else s.stylesheet)
        return [sheet.text(filled(row, s.source), {each.name: row.get(each.value) or "" for each in s.parameters})]

    def _compiled(self, text: str) -> Stylesheet:
        s = self.settings
        source = text if s.in_field and not s.is_file else locate(text)
        return Stylesheet(source, {each.name: each.value for each in s.properties})
