"""Add filenames to result, Delete filenames from result, and Process result filenames."""

from enum import Enum

from pykitchen.api import NOTHING, UNKNOWN, Effects, Entry, File, KettleError, Result, always, locate, named, tag
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
    Place,
    Stamp,
    existing,
    files_in,
    folder_at,
    matches,
    move,
)
from pykitchen.toolkit.files.tally import Success, Tallying, counted


class Adding(FileTags):
    places: tuple[Place, ...] = tag("fields/field", "What to add.")
    from_rows: bool = tag("arg_from_previous", "The result rows give the name and the wildcard.")
    subfolders: bool = tag("include_subfolders", "Add files in subfolders too.")
    clear: bool = tag("delete_all_before", "Drop the result files first.")


class AddResultFiles(Tallying[Adding]):
    ends_at_error = False

    @staticmethod
    def effects(s: Adding) -> Effects:
        return Effects(reads_files=named(*(each.name for each in s.places), unknown=s.from_rows))

    def run(self, previous: Result) -> Result:
        s = self.settings
        listed = ((place.name, place.wildcard) for place in s.places)
        for name, wildcard in self.each(self.lines(previous.rows if s.from_rows else None, listed, "name", "wildcard")):
            with self.attempt():
                self.added.extend(files_in(existing(locate(name)), wildcard, s.subfolders))
        return self.outcome(previous.but(files={}) if s.clear else previous)


class Choosing(FileTags):
    has_wildcard: bool = tag("specify_wildcard", "Take only some of the result files.")
    wildcard: str = tag("wildcard", "The names to take.", variables=True)
    exclusion: str = tag("wildcardexclude", "The names to leave.", variables=True)
    no_effect = ("foldername",)

    def takes(self, file: File) -> bool:
        return not self.has_wildcard or matches(file.name, self.wildcard, self.exclusion)


class DropResultFiles(Entry[Choosing]):
    effects = always(NOTHING)

    def run(self, previous: Result) -> Result:
        kept = {url: each for url, each in previous.files.items() if not self.settings.takes(each.file)}
        return previous.passed().but(files=kept)


class Action(Enum):
    COPY = "copy"
    MOVE = "move"
    DELETE = "delete"


class Processing(Choosing):
    action: Action = tag("action", "What to do with the files.")
    folder: FileName = tag("destination_folder", "Where they go.", variables=True)
    make_folder: bool = tag("CreateDestinationFolder", "Create that folder.")
    stamp: Stamp = tag(".", "The time in the new names.")
    overwrite: bool = tag("OverwriteFile", "Replace existing files; otherwise they are skipped.")
    drop_source: bool = tag("RemovedSourceFilename", "Drop the old name from the result files.")
    add_to_result: bool = tag("AddDestinationFilename", "Add the new name.")
    success: Success = tag(".", "What counts as success.")


class ProcessResultFiles(Tallying[Processing]):
    @staticmethod
    def effects(s: Processing) -> Effects:
        return Effects(reads_files=[UNKNOWN], writes_files=named(s.folder, UNKNOWN))

    def run(self, previous: Result) -> Result:
        s, files = self.settings, dict(previous.files)
        folder = None if s.action == Action.DELETE else folder_at(locate(s.folder), s.make_folder)
        for file in self.each(each.file for each in previous.files.values() if s.takes(each.file)):
            with self.attempt():
                if folder is None:
                    existing(file).delete()
                elif not self._transfer(existing(file), folder.child(s.stamp.on(file.name))):
                    continue
                if folder is None or s.drop_source:
                    del files[file.url]
                self.done += 1
        return counted(self.outcome(previous.but(files=files)), written=self.done)

    def _transfer(self, file: File, target: File) -> bool:
        s = self.settings
        if target.exists() and not s.overwrite:
            return False
        if target.is_folder():
            raise KettleError(f"{file} cannot replace the folder {target}")
        if s.action == Action.COPY:
            file.copy_to(target)
        else:
            move(file, target)
        self.added.extend([target] * s.add_to_result)
        return True
