"""XSD validator. An invalid file is false, but no error.

>>> write("age.xsd", '<schema xmlns="http://www.w3.org/2001/XMLSchema"><element name="age" type="int"/></schema>')
>>> write("good.xml", "<age>7</age>")
>>> write("bad.xml", "<age>seven</age>")
>>> [passes(entry("XSD_VALIDATOR", xmlfilename=name, xsdfilename="age.xsd")) for name in ("good.xml", "bad.xml")]
[True, False]
"""

from pykitchen.api import Effects, Entry, Result, locate, named, tag
from pykitchen.formats.xml.schema import Schema
from pykitchen.model.codes import Code
from pykitchen.toolkit.files.finding import FileName, FileTags


def _only_true(stored: str) -> str:
    """Spoon stores `Y`, which Kettle then reads as off. A file that is refused there is not let through here."""
    return "Y" if stored.lower() == "true" else "N"


class Settings(FileTags):
    document: FileName = tag("xmlfilename", "The XML file.", variables=True)
    schema: FileName = tag("xsdfilename", "The schema.", variables=True)
    external_entities: bool = tag(
        "allowExternalEntities", "The XML file may include local files as entities.", code=Code(form=_only_true)
    )


class XsdValidator(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(settings.document, settings.schema))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if problem := Schema(locate(settings.schema)).problem(locate(settings.document), settings.external_entities):
            self.log.error(problem)
        return previous.but(ok=not problem)
