"""Process result filenames: copy, move or delete the result files.

>>> create = entry("CREATE_FILE", filename="data/a.txt", add_filename_result=True)
>>> move = dict(action="move", destination_folder="data/done", CreateDestinationFolder=True)
>>> passes(create, entry("COPY_MOVE_RESULT_FILENAMES", **move))
True
>>> tree("data")
{'done/a.txt': ''}
"""

from enum import Enum

from pykitchen.api import UNKNOWN, Effects, File, KettleError, Result, locate, named, tag
from pykitchen.toolkit.files.finding import (
    FileName,
    Stamp,
    existing,
    folder_at,
    move,
)
from pykitchen.toolkit.files.result_choice import Choosing
from pykitchen.toolkit.files.tally import Success, Tallying, counted


class Action(Enum):
    COPY = "copy"
    MOVE = "move"
    DELETE = "delete"


class Settings(Choosing):
    action: Action = tag("action", "What to do with the files.")
    folder: FileName = tag("destination_folder", "Where they go.", variables=True)
    make_folder: bool = tag("CreateDestinationFolder", "Create that folder.")
    stamp: Stamp = tag(".", "The time in the new names.")
    overwrite: bool = tag("OverwriteFile", "Replace existing files; otherwise they are skipped.")
    drop_source: bool = tag("RemovedSourceFilename", "Drop the old name from the result files.")
    add_to_result: bool = tag("AddDestinationFilename", "Add the new name.")
    success: Success = tag(".", "What counts as success.")


class ProcessResultFiles(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        removed = named(unknown=settings.action != Action.COPY)
        return Effects(reads_files=[UNKNOWN], writes_files=named(settings.folder) + removed)

    def run(self, previous: Result) -> Result:
        settings = self.settings
        files = dict(previous.files)
        folder = None if settings.action == Action.DELETE else folder_at(locate(settings.folder), settings.make_folder)
        for file in self.each(each.file for each in previous.files.values() if settings.takes(each.file)):
            with self.attempt():
                if folder is None:
                    existing(file).delete()
                elif not self._transfer(existing(file), folder.child(settings.stamp.on(file.name))):
                    continue
                if folder is None or settings.drop_source:
                    del files[file.url]
                self.done += 1
        return counted(self.outcome(previous.but(files=files)), written=self.done)

    def _transfer(self, file: File, target: File) -> bool:
        settings = self.settings
        if target.exists() and not settings.overwrite:
            return False
        if target.is_folder():
            raise KettleError(f"{file} cannot replace the folder {target}")
        if settings.action == Action.COPY:
            file.copy_to(target)
        else:
            move(file, target)
        if settings.add_to_result:
            self.added.append(target)
        return True
