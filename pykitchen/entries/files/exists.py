"""File exists, Checks if files exist, and Check if a folder is empty. False is no error for them."""

from pykitchen.api import Effects, Entry, Result, locate, tag
from pykitchen.core.variables import Variables, is_true
from pykitchen.toolkit.files.finding import FileName, FileTags, files_in, folder_at


class OneFile(FileTags):
    name: FileName = tag("filename", "A file or folder.", variables=True)


class FileExists(Entry[OneFile]):
    @staticmethod
    def effects(s: OneFile) -> Effects:
        return Effects(reads_files=[s.name], only_tests=True)

    def run(self, previous: Result) -> Result:
        return previous.but(ok=locate(self.settings.name).exists())


class ManyFiles(FileTags):
    names: tuple[FileName, ...] = tag("fields/field/name", "Files or folders.", variables=True)
    no_effect = ("filename",)


class FilesExist(Entry[ManyFiles]):
    @staticmethod
    def effects(s: ManyFiles) -> Effects:
        return Effects(reads_files=s.names, only_tests=True)

    def run(self, previous: Result) -> Result:
        missing = [file for file in map(locate, self.settings.names) if not file.exists()]
        for file in missing:
            self.log.detailed(f"{file} does not exist")
        return _answer(previous, len(missing), self.variables)


class Folder(FileTags):
    name: FileName = tag("foldername", "The folder.", variables=True)
    subfolders: bool = tag("include_subfolders", "Files in its subfolders count too.")
    has_wildcard: bool = tag("specify_wildcard", "Only some files count.")
    wildcard: str = tag("wildcard", "Those files.", variables=True)


class FolderIsEmpty(Entry[Folder]):
    @staticmethod
    def effects(s: Folder) -> Effects:
        return Effects(reads_files=[s.name], only_tests=True)

    def run(self, previous: Result) -> Result:
        s = self.settings
        files = files_in(folder_at(locate(s.name)), s.wildcard if s.has_wildcard else "", s.subfolders)
        return _answer(previous, min(len(files), 1), self.variables)


def _answer(previous: Result, against: int, variables: Variables) -> Result:
    counts = is_true(variables.get("KETTLE_COMPATIBILITY_SET_ERROR_ON_SPECIFIC_JOB_ENTRIES"))
    return previous.but(ok=not against, errors=against * counts)
