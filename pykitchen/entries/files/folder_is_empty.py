"""Check if a folder is empty. False is no error for it.

>>> write("in/a.txt", "")
>>> passes(entry("FOLDER_IS_EMPTY", foldername="in"))
False
>>> passes(entry("FOLDER_IS_EMPTY", foldername="in", specify_wildcard=True, wildcard=".*csv"))
True
"""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.toolkit.files.finding import FileName, FileTags, files_in, folder_at
from pykitchen.toolkit.files.presence import answer


class Settings(FileTags):
    name: FileName = tag("foldername", "The folder.", variables=True)
    subfolders: bool = tag("include_subfolders", "Files in its subfolders count too.")
    has_wildcard: bool = tag("specify_wildcard", "Only some files count.")
    wildcard: str = tag("wildcard", "Those files.", variables=True)


class FolderIsEmpty(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.name], only_tests=True)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        files = files_in(
            folder_at(locate(settings.name)), settings.wildcard if settings.has_wildcard else "", settings.subfolders
        )
        return answer(previous, min(len(files), 1), self.variables)
