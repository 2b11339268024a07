"""XSD validator. An invalid file is false, but no error."""

from pykitchen.api import Effects, Entry, Result, locate, named, tag
from pykitchen.formats.xml.schema import Schema
from pykitchen.toolkit.files.finding import FileName, FileTags


class Settings(FileTags):
    document: FileName = tag("xmlfilename", "The XML file.", variables=True)
    schema: FileName = tag("xsdfilename", "The schema.", variables=True)
    external_entities: bool = tag("allowExternalEntities", "The XML file may include local files as entities.")


class XsdValidator(Entry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(s.document, s.schema))

    def run(self, previous: Result) -> Result:
        s = self.settings
        if problem := Schema(locate(s.schema)).problem(locate(s.document), s.external_entities):
            self.log.error(problem)
        return previous.but(ok=not problem)
