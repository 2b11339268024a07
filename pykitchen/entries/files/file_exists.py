"""File exists. False is no error for it.

>>> passes(entry("FILE_EXISTS", filename="a.txt"))
False
>>> write("a.txt", "")
>>> passes(entry("FILE_EXISTS", filename="a.txt"))
True
"""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags


class Settings(FileTags):
    name: FileName = tag("filename", "A file or folder.", variables=True)


class FileExists(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.name], only_tests=True)

    def run(self, previous: Result) -> Result:
        return previous.but(ok=locate(self.settings.name).exists())
