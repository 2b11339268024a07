"""Checks if files exist. False is no error for it.

>>> write("a.txt", "")
>>> passes(entry("FILES_EXIST", fields={"field": [{"name": "a.txt"}, {"name": "b.txt"}]}))
False
"""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags
from pykitchen.toolkit.files.presence import answer


class Settings(FileTags):
    names: tuple[FileName, ...] = tag("fields/field/name", "Files or folders.", variables=True)
    no_effect = ("filename",)


class FilesExist(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=settings.names, only_tests=True)

    def run(self, previous: Result) -> Result:
        missing = [file for file in map(locate, self.settings.names) if not file.exists()]
        for file in missing:
            self.log.detailed(f"{file} does not exist")
        return answer(previous, len(missing), self.variables)
