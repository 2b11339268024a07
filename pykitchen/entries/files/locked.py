"""Check files locked. As in Kettle, a file is locked if it cannot be renamed, which happens mainly on Windows.

>>> write("in/a.txt", "")
>>> passes(entry("CHECK_FILES_LOCKED", fields={"field": {"name": "in"}}))
True
"""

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
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*(each.name for each in settings.places), unknown=settings.from_rows))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        listed = ((place.name, place.wildcard) for place in settings.places)
        rows = previous.rows if settings.from_rows else None
        for name, wildcard in self.each(self.lines(rows, listed, "name", "wildcard")):
            for file in files_in(locate(name), wildcard, settings.subfolders):
                try:
                    if isinstance(file, LocalFile):
                        os.rename(file.path, file.path)
                except OSError as error:
                    raise KettleError(f"{file} is locked: {error.strerror}") from None
        return previous.passed()
