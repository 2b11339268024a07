"""Check files locked. As in Kettle, a file is locked if it cannot be renamed, which happens mainly on Windows."""

import os

from pykitchen.api import Effects, KettleError, Result, locate, named, tag
from pykitchen.storage import LocalFile
from pykitchen.toolkit.files.finding import FileTags, Place, files_in
from pykitchen.toolkit.files.tally import Tallying


class Settings(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "What to check.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Check in subfolders too.")


class CheckFilesLocked(Tallying[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(*(each.name for each in s.places), unknown=s.from_rows))

    def run(self, previous: Result) -> Result:
        s = self.settings
        listed = ((place.name, place.wildcard) for place in s.places)
        for name, wildcard in self.each(self.lines(previous.rows if s.from_rows else None, listed, "name", "wildcard")):
            for file in files_in(locate(name), wildcard, s.subfolders):
                try:
                    if isinstance(file, LocalFile):
                        os.rename(file.path, file.path)
                except OSError as error:
                    raise KettleError(f"{file} is locked: {error.strerror}") from None
        return previous.passed()
