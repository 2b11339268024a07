"""XSL transformation.

>>> write("in.xml", "<order><line/><line/></order>")
>>> write("count.xsl", '''<lines xsl:version="1.0" xmlns:xsl="http://www.w3.org/1999/XSL/Transform">
...     <xsl:value-of select="count(//line)"/></lines>''')
>>> passes(entry("XSLT", xmlfilename="in.xml", xslfilename="count.xsl", outputfilename="out.xml"))
True
>>> cat("out.xml")
<?xml version="1.0"...?>
<lines>2</lines>
"""

from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, Tags, locate, named, tag
from pykitchen.formats.xml.stylesheet import Stylesheet
from pykitchen.toolkit.files.finding import FileName, FileTags, unused
from pykitchen.toolkit.files.tally import Tallying, counted, row_texts


class IfExists(Enum):
    REPLACE = "-1"
    UNIQUE = "0"
    NOTHING = "1"
    FAIL = "2"


class Named(Tags):
    name: str = tag("name", "The name.", variables=True)
    value: str = tag("value|field", "Its value.", variables=True)


class Settings(FileTags):
    document: FileName = tag("xmlfilename", "The XML file.", variables=True)
    stylesheet: FileName = tag("xslfilename", "The stylesheet.", variables=True)
    output: FileName = tag("outputfilename", "The file to write.", variables=True)
    from_rows: bool = tag("filenamesfromprevious", "The result rows give those three.")
    if_exists: IfExists = tag("iffileexists", "0 makes a new name, 1 does nothing, 2 fails.")
    add_to_result: bool = tag("addfiletoresult", "Add it to the result files.")
    parameters: tuple[Named, ...] = tag("parameters/parameter", "The stylesheet's parameters.")
    properties: tuple[Named, ...] = tag("outputproperties/outputproperty", "Attributes of `xsl:output`.")
    no_effect = ("xsltfactory",)
    stored_as = {"parameters/parameter/name": "param_name", "parameters/parameter/field": "param_field"}


class Xslt(Tallying[Settings]):
    ends_at_error = False

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_files=named(settings.document, settings.stylesheet, unknown=settings.from_rows),
            writes_files=named(settings.output, unknown=settings.from_rows),
        )

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed: list[list[str]] = [[settings.document, settings.stylesheet, settings.output]]
        lines = row_texts(previous.rows, "XML", "stylesheet", "output") if settings.from_rows else listed
        for names in self.each(lines):
            with self.attempt():
                self._transform(*map(locate, names))
                self.done += 1
        return counted(self.outcome(previous), written=self.done)

    def _transform(self, document: File, stylesheet: File, output: File) -> None:
        settings = self.settings
        if output.exists() and settings.if_exists == IfExists.FAIL:
            raise KettleError(f"{output} exists already")
        if output.exists() and settings.if_exists == IfExists.NOTHING:
            return
        sheet = Stylesheet(stylesheet, {each.name: each.value for each in settings.properties})
        content = sheet.content(document, {each.name: each.value for each in settings.parameters})
        output = unused(output) if settings.if_exists == IfExists.UNIQUE else output
        output.parent.make_folder()
        with output.replace() as stream:
            stream.write(content)
        if settings.add_to_result:
            self.added.append(output)
