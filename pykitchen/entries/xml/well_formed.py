"""Check if XML file is well formed.

>>> write("in/good.xml", "<a><b/></a>")
>>> check = entry("XML_WELL_FORMED", fields={"field": {"source_filefolder": "in", "wildcard": ".*xml"}})
>>> passes(check)
True
>>> write("in/bad.xml", "<a><b></a>")
>>> passes(check)
False
"""

from pykitchen.api import Effects, File, Result, named, tag
from pykitchen.formats.xml.documents import check_well_formed
from pykitchen.toolkit.files.checking import Checking, CheckSettings
from pykitchen.toolkit.files.finding import Place


class Settings(CheckSettings):
    places: tuple[Place, ...] = tag("fields/field", "The files.")


class WellFormed(Checking[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*(each.name for each in settings.places), unknown=settings.from_rows))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed = ((place.name, place.wildcard) for place in settings.places)
        rows = previous.rows if settings.from_rows else None
        return self.check_all(self.lines(rows, listed, "name", "wildcard"), previous)

    def check(self, file: File, *options: str) -> None:
        check_well_formed(file)
