"""Compare folders. A difference is false, but no error.

>>> write("old/a.txt", "one")
>>> write("new/a.txt", "other")
>>> passes(entry("FOLDERS_COMPARE", filename1="old", filename2="new"))
True
>>> passes(entry("FOLDERS_COMPARE", filename1="old", filename2="new", compare_filecontent=True))
False
"""

from enum import Enum

from pykitchen.api import Effects, Entry, File, Result, tag
from pykitchen.toolkit.files.comparing import TwoFiles, have_equal_content
from pykitchen.toolkit.files.finding import files_in, relative
from pykitchen.toolkit.files.selection import Kind


class Compared(Enum):
    ALL = "all"
    FILES = "only_files"
    FOLDERS = "only_folders"
    MATCHING = "specify"


class Settings(TwoFiles):
    subfolders: bool = tag("include_subfolders", "Compare subfolders too.")
    compared: Compared = tag("compareonly", "What to compare.")
    wildcard: str = tag("wildcard", "The names for `specify`.", variables=True)
    sizes: bool = tag("compare_filesize", "Sizes must be equal.")
    contents: bool = tag("compare_filecontent", "Contents must be equal.")


class FoldersCompare(Entry[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=[settings.first, settings.second])

    def run(self, previous: Result) -> Result:
        first, second = self.settings.both()
        if not (first.is_folder() and second.is_folder()):
            are_files = first.is_folder() == second.is_folder()
            return previous.but(ok=are_files and have_equal_content(first, second, self.stop))
        ours = self._content(first)
        theirs = self._content(second)
        if ours.keys() != theirs.keys():
            return previous.but(ok=False)
        return previous.but(ok=all(self._alike(ours[name], theirs[name]) for name in ours))

    def _content(self, folder: File) -> dict[str, File]:
        settings = self.settings
        kind = {Compared.FILES: Kind.FILES, Compared.FOLDERS: Kind.FOLDERS}.get(settings.compared, Kind.ALL)
        files = files_in(
            folder, settings.wildcard if settings.compared == Compared.MATCHING else "", settings.subfolders, kind
        )
        return {relative(file, folder): file for file in files}

    def _alike(self, one: File, other: File) -> bool:
        settings = self.settings
        ours = one.status()
        theirs = other.status()
        if not ours or not theirs or ours.is_folder != theirs.is_folder:
            return False
        if ours.is_folder:
            return True
        if settings.sizes and ours.size != theirs.size:
            return False
        return not settings.contents or have_equal_content(one, other, self.stop)
