"""Delete file, Delete files and Delete folders, and the guard that keeps them from the wrong place."""

import re

from pykitchen.api import Effects, Entry, File, KettleError, Result, differences, locate, named, tag
from pykitchen.core.variables import Variables, unresolved
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
    Place,
    behind_link,
    files_in,
    folder_at,
    is_link,
    not_root,
)
from pykitchen.toolkit.files.tally import Success, Tallying, row_texts


def doomed(written: str, variables: Variables, wholly: bool = False) -> File:
    """The place to delete in, unless a variable has failed to say where that is.

    wholly: all that is there goes, so a blank variable must not widen `/data/${DAY}` to `/data`.
    """
    name, parts = variables.expand(written), re.split(r"[/\\]", written)
    blank = [part for part in (parts if wholly else parts[:1]) if part and not variables.expand(part).strip()]
    if missing := unresolved(name):
        raise KettleError(f"Nothing is deleted at [{written}]: the variable {missing[0]} is not set")
    if blank:
        raise KettleError(f"Nothing is deleted at [{written}]: {blank[0]} is empty")
    return not_root(locate(name))


class OneFile(FileTags):
    name: FileName = tag("filename", "The file, or an empty folder.")
    must_exist: bool = tag("fail_if_file_not_exists", "Be false if it is missing.")


class DeleteFile(Entry[OneFile]):
    @staticmethod
    def effects(s: OneFile) -> Effects:
        return Effects(writes_files=[s.name], difference=differences.UNSET_VARIABLES)

    def run(self, previous: Result) -> Result:
        file = doomed(self.settings.name, self.variables)
        if file.is_folder() and file.children():
            self.log.error(f"{file} is a folder that is not empty, so it stays")
        elif file.exists():
            file.delete()
        elif self.settings.must_exist:
            self.log.error(f"{file} does not exist")
            return previous.but(ok=False)
        return previous.passed()


class ManyFiles(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "What to delete. Folders themselves stay.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Delete in subfolders too.")


class DeleteFiles(Tallying[ManyFiles]):
    ends_at_error = False

    @staticmethod
    def effects(s: ManyFiles) -> Effects:
        return Effects(
            writes_files=named(*(each.name for each in s.places), unknown=s.from_rows),
            difference=differences.UNSET_VARIABLES,
        )

    def run(self, previous: Result) -> Result:
        s = self.settings
        listed = [[place.name, place.wildcard] for place in s.places]
        for name, wildcard in self.each(row_texts(previous.rows, "name", "wildcard") if s.from_rows else listed):
            if name.strip():
                with self.attempt():
                    self._delete(name, wildcard)
        return self.outcome(previous)

    def _delete(self, name: str, written_wildcard: str) -> None:
        wildcard = self.variables.expand(written_wildcard)
        if written_wildcard and (not wildcard or unresolved(wildcard)):
            raise KettleError(f"Nothing is deleted at [{name}]: a variable in [{written_wildcard}] is empty or not set")
        place = doomed(name, self.variables)
        if not wildcard and place.is_folder():
            doomed(name, self.variables, wholly=True)
        for file in self.each(files_in(place, wildcard, self.settings.subfolders)):
            if not behind_link(file, place):
                file.delete()
                self.log.detailed(f"Deleted {file}")


class Folders(FileTags):
    names: tuple[FileName, ...] = tag("fields/field/name", "The folders, which go with all that they hold.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the names.")
    success: Success = tag(".", "What counts as success.")


class DeleteFolders(Tallying[Folders]):
    @staticmethod
    def effects(s: Folders) -> Effects:
        return Effects(writes_files=named(*s.names, unknown=s.from_rows), difference=differences.UNSET_VARIABLES)

    def run(self, previous: Result) -> Result:
        s = self.settings
        names = [name for (name,) in row_texts(previous.rows, "folder")] if s.from_rows else s.names
        for name in self.each(filter(None, names)):
            with self.attempt():
                folder = doomed(name, self.variables, wholly=True)
                if folder.exists():
                    self._remove(folder_at(folder))
                self.done += 1
        return self.outcome(previous).but(deleted=self.done)

    def _remove(self, file: File) -> None:
        self.stop.check()
        if not is_link(file) and file.is_folder():
            for child in file.children():
                self._remove(child)
        file.delete()
