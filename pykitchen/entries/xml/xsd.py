"""XSD validator. An invalid file is false, but no error."""

from pykitchen.api import Entry, Result, Tags, locate, tag
from pykitchen.steps.xml_tools.schema import Schema


class Settings(Tags):
    document: str = tag("xmlfilename", "The XML file.", variables=True)
    schema: str = tag("xsdfilename", "The schema.", variables=True)
    external_entities: bool = tag("allowExternalEntities", "The XML file may include local files as entities.")


class XsdValidator(Entry[Settings]):
    def run(self, previous: Result) -> Result:
        s = self.settings
        if problem := Schema(locate(s.schema)).problem(locate(s.document), s.external_entities):
            self.log.error(problem)
        return previous.but(ok=not problem)
