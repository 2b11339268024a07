"""File compare and Compare folders. A difference is false, but no error."""

from enum import Enum

from pykitchen.api import Effects, Entry, File, Result, locate, tag
from pykitchen.core.stop import Stop
from pykitchen.toolkit.files.finding import FileName, FileTags, existing, files_in, relative
from pykitchen.toolkit.files.selection import Kind


class Two(FileTags):
    first: FileName = tag("filename1", "The first.", variables=True)
    second: FileName = tag("filename2", "The second.", variables=True)

    def both(self) -> tuple[File, File]:
        return existing(locate(self.first)), existing(locate(self.second))


class Files(Two):
    add_to_result: bool = tag("add_filename_result", "Add both to the result files.")


class FileCompare(Entry[Files]):
    @staticmethod
    def effects(s: Files) -> Effects:
        return Effects(reads_files=[s.first, s.second])

    def run(self, previous: Result) -> Result:
        files = self.settings.both()
        result = previous.but(ok=_equal(*files, self.stop))
        return result.with_files(*map(self.result_file, files)) if self.settings.add_to_result else result


class Compared(Enum):
    ALL = "all"
    FILES = "only_files"
    FOLDERS = "only_folders"
    MATCHING = "specify"


class Folders(Two):
    subfolders: bool = tag("include_subfolders", "Compare subfolders too.")
    compared: Compared = tag("compareonly", "What to compare.")
    wildcard: str = tag("wildcard", "The names for `specify`.", variables=True)
    sizes: bool = tag("compare_filesize", "Sizes must be equal.")
    contents: bool = tag("compare_filecontent", "Contents must be equal.")


class FoldersCompare(Entry[Folders]):
    @staticmethod
    def effects(s: Folders) -> Effects:
        return Effects(reads_files=[s.first, s.second])

    def run(self, previous: Result) -> Result:
        first, second = self.settings.both()
        if not (first.is_folder() and second.is_folder()):
            return previous.but(ok=first.is_folder() == second.is_folder() and _equal(first, second, self.stop))
        ours, theirs = self._content(first), self._content(second)
        return previous.but(ok=ours.keys() == theirs.keys() and all(self._alike(ours[n], theirs[n]) for n in ours))

    def _content(self, folder: File) -> dict[str, File]:
        s = self.settings
        kind = {Compared.FILES: Kind.FILES, Compared.FOLDERS: Kind.FOLDERS}.get(s.compared, Kind.ALL)
        files = files_in(folder, s.wildcard if s.compared == Compared.MATCHING else "", s.subfolders, kind)
        return {relative(file, folder): file for file in files}

    def _alike(self, one: File, other: File) -> bool:
        s, a, b = self.settings, one.status(), other.status()
        if not a or not b or a.is_folder != b.is_folder:
            return False
        return a.is_folder or ((not s.sizes or a.size == b.size) and (not s.contents or _equal(one, other, self.stop)))


def _equal(one: File, other: File, stop: Stop) -> bool:
    with one.read() as ours, other.read() as theirs:
        while (chunk := ours.read(1 << 20)) == theirs.read(1 << 20):
            stop.check()
            if not chunk:
                return True
    return False
