"""Move files.

>>> write("data/in/a.csv", "text")
>>> pair = {"source_filefolder": "data/in", "destination_filefolder": "data/done"}
>>> passes(entry("MOVE_FILES", fields={"field": pair}, create_destination_folder=True))
True
>>> tree("data")
{'done/a.csv': 'text'}
"""

from contextlib import suppress
from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, named, tag
from pykitchen.toolkit.files.finding import FileName, Stamp, behind_link, folder_at, is_link, move, same, unused
from pykitchen.toolkit.files.tally import Success, counted
from pykitchen.toolkit.files.transfer import Transfer, TransferSettings


class IfExists(Enum):
    NOTHING = "do_nothing"
    OVERWRITE = "overwrite_file"
    UNIQUE = "unique_name"
    DELETE = "delete_file"
    ELSEWHERE = "move_file"
    FAIL = "fail"


class OtherStamp(Stamp):
    add_date: bool = tag("add_moved_date", "Add `_yyyyMMdd`.")
    add_time: bool = tag("add_moved_time", "Add `_HHmmssSSS`.")
    own_format: bool = tag("SpecifyMoveFormat", "Add the time under a mask instead.")
    mask: str = tag("moved_date_time_format", "That mask.")
    before_extension: bool = tag("AddMovedDateBeforeExtension", "Add it before the extension, not at the end.")


class Settings(TransferSettings):
    flatten: bool = tag("DoNotKeepFolderStructure", "Put files of subfolders into the destination itself.")
    stamp: Stamp = tag(".", "The time in the new names.")
    if_exists: IfExists = tag("iffileexists", "What to do with a file whose target exists.")
    other_folder: FileName = tag("destinationFolder", "Where `move_file` puts it.", variables=True)
    make_other_folder: bool = tag("create_move_to_folder", "Create that folder.")
    other_stamp: OtherStamp = tag(".", "The time in its name there.")
    if_other_exists: IfExists = tag("ifmovedfileexists", "What to do if it exists there too.")
    simulate: bool = tag("simulate", "Move and delete nothing.")
    success: Success = tag(".", "What counts as success.")


class MoveFiles(Transfer[Settings]):
    _emptied: list[File]
    """The subfolders that were made anew at the destination, and go if nothing stays in them."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(writes_files=settings.sources + settings.destinations + named(settings.other_folder))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        if settings.if_exists == IfExists.ELSEWHERE:
            folder_at(self.locate(settings.other_folder), settings.make_other_folder)
        self._emptied = []
        result = super().run(previous)
        for folder in reversed(self._emptied):
            with suppress(OSError):  # something in it was not moved
                if not folder.children():
                    folder.delete()
        return counted(result, written=self.done)

    def transfer(self, file: File, target: File, source: File, destination: File) -> None:
        settings = self.settings
        if behind_link(file, source) or (is_link(file) and file.is_folder()):
            return
        folder = destination if settings.flatten and file is not source else target.parent
        if not file.is_folder():
            if self._move(file, folder.child(settings.stamp.on(target.name)), settings.if_exists):
                self.done += 1
            elif file is source:
                raise KettleError(f"{file} is not moved, since its target exists")
        elif not settings.simulate and not settings.flatten:
            if not target.exists():
                self._emptied.append(file)
            target.make_folder()

    def _move(self, file: File, target: File, if_exists: IfExists) -> bool:
        settings = self.settings
        if target.exists():
            if if_exists == IfExists.NOTHING or (same(file, target) and if_exists == IfExists.DELETE):
                return False
            if if_exists == IfExists.FAIL:
                raise KettleError(f"{file} cannot be moved: {target} exists")
            if if_exists == IfExists.ELSEWHERE:
                other = self.locate(settings.other_folder).child(settings.other_stamp.on(target.name))
                return self._move(
                    file, other, IfExists.FAIL if settings.if_other_exists == if_exists else settings.if_other_exists
                )
            if if_exists == IfExists.DELETE:
                if not settings.simulate:
                    file.delete()
                return True
            if if_exists == IfExists.UNIQUE:
                target = unused(target, "ddMMyyyy_HHmmssSSS", settings.other_stamp.before_extension)
        if not settings.simulate:
            target.parent.make_folder()
            move(file, target)
        self.log.detailed(f"Moved {file} to {target}")
        if settings.add_to_result and settings.if_exists not in (IfExists.NOTHING, IfExists.FAIL):  # as in Kettle
            self.added.append(target)
        return True
