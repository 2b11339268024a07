"""Check if XML file is well formed.

>>> write("in/good.xml", "<a><b/></a>")
>>> check = entry("XML_WELL_FORMED", fields={"field": {"source_filefolder": "in", "wildcard": ".*xml"}})
>>> passes(check)
True
>>> write("in/bad.xml", "<a><b></a>")
>>> passes(check)
False
"""

from pykitchen.api import File, Result
from pykitchen.formats.xml.documents import check_well_formed
from pykitchen.toolkit.files.checking import Checking, CheckSettings
from pykitchen.toolkit.files.tally import PlaceSettings, ReadingPlaces


class Settings(CheckSettings, PlaceSettings):
    pass


class WellFormed(Checking[Settings], ReadingPlaces[Settings]):
    def run(self, previous: Result) -> Result:
        return self.check_all(self.places(previous), previous)

    def check(self, file: File, *options: str) -> None:
        check_well_formed(file)
