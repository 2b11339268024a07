"""XSL transformation of a field.

>>> write("count.xsl", '''<lines xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
...     <xsl:value-of select="count(//line)"/></lines>''')
>>> count = step("XSLT", fieldname="xml", xslfilename="count.xsl", resultfieldname="count")
>>> show(grid("xml", ["<order><line/><line/></order>"]), count)
xml | count
<order><line/><line/></order> | <?xml version="1.0"...?><lines>2</lines>
"""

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
    stored_as = {"parameters/parameter/name": "param_name", "parameters/parameter/field": "param_field"}


class Xslt(EachRow[Settings]):
    error_code = "XSLT01"
    effects = always(Effects(reads_files=[UNKNOWN], writes_files=[UNKNOWN]))

    def start(self) -> None:
        settings = self.settings
        parameter_fields = [each.value for each in settings.parameters]
        sheet_fields = [settings.field] if settings.in_field else []
        self.reads = [settings.source, *sheet_fields, *parameter_fields]
        self.adds = [Field(settings.result)]
        self.sheet = functools.lru_cache(maxsize=64)(self._compiled)

    def handle(self, row: Row) -> Sequence[str]:
        settings = self.settings
        sheet = self.sheet(filled(row, settings.field) if settings.in_field else settings.stylesheet)
        parameters = {each.name: row.text(each.value) for each in settings.parameters}
        return [sheet.text(filled(row, settings.source), parameters)]

    def _compiled(self, text: str) -> Stylesheet:
        settings = self.settings
        source = text if settings.in_field and not settings.is_file else locate(text)
        return Stylesheet(source, {each.name: each.value for each in settings.properties})
