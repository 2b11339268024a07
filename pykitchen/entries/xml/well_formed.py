"""Check if XML file is well formed."""

from pykitchen.api import Effects, File, Result, named, tag
from pykitchen.formats.xml.documents import check_well_formed
from pykitchen.toolkit.files.checking import Checking, CheckSettings
from pykitchen.toolkit.files.finding import Place


class Settings(CheckSettings):
    places: tuple[Place, ...] = tag("fields/field", "The files.")


class WellFormed(Checking[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(*(each.name for each in s.places), unknown=s.from_rows))

    def run(self, previous: Result) -> Result:
        s = self.settings
        listed = ((place.name, place.wildcard) for place in s.places)
        return self.check_all(self.lines(previous.rows if s.from_rows else None, listed, "name", "wildcard"), previous)

    def check(self, file: File, *options: str) -> None:
        check_well_formed(file)
