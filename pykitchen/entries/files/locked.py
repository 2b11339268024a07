"""Check files locked. As in Kettle, a file is locked if it cannot be renamed, which happens mainly on Windows.

>>> write("in/a.txt", "")
>>> passes(entry("CHECK_FILES_LOCKED", fields={"field": {"name": "in"}}))
True
"""

import os

from pykitchen.api import KettleError, Result, locate
from pykitchen.storage import LocalFile
from pykitchen.toolkit.files.finding import files_in
from pykitchen.toolkit.files.tally import PlaceSettings, ReadingPlaces


class CheckFilesLocked(ReadingPlaces[PlaceSettings]):
    def run(self, previous: Result) -> Result:
        for name, wildcard in self.each(self.places(previous)):
            for file in files_in(locate(name), wildcard, self.settings.subfolders):
                try:
                    if isinstance(file, LocalFile):
                        os.rename(file.path, file.path)
                except OSError as error:
                    raise KettleError(f"{file} is locked: {error.strerror}") from None
        return previous.passed()
