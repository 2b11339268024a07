"""Unzip file. No member can land outside the target folder.

>>> import zipfile
>>> with zipfile.ZipFile("all.zip", "w") as archive:
...     archive.writestr("2024/a.txt", "text")
>>> passes(entry("UNZIP", zipfilename="all.zip", targetdirectory="out", createfolder=True))
True
>>> tree("out")
{'2024/a.txt': 'text'}
"""

import operator
import os
import shutil
import zipfile
from collections.abc import Callable
from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, locate, named, tag
from pykitchen.core.zones import zone
from pykitchen.storage import LocalFile, zips
from pykitchen.toolkit.files import archiving
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
    Stamp,
    existing,
    files_in,
    folder_at,
    unused,
    with_suffix,
)
from pykitchen.toolkit.files.selection import matches
from pykitchen.toolkit.files.tally import Success, Tallying, counted, row_texts


class IfExists(Enum):
    SKIP = "SKIP"
    OVERWRITE = "OVERWRITE"
    UNIQUE = "UNIQ"
    FAIL = "FAIL"
    IF_DIFFERENT = "OVERWRITE_DIFF_SIZE"
    IF_EQUAL = "OVERWRITE_EQUAL_SIZE"
    IF_LARGER = "OVERWRITE_ZIP_BIG"
    IF_NOT_SMALLER = "OVERWRITE_ZIP_BIG_EQUAL"
    IF_SMALLER = "OVERWRITE_ZIP_BIG_SMALL"
    IF_NOT_LARGER = "OVERWRITE_ZIP_BIG_SMALL_EQUAL"


_REPLACES: dict[IfExists, Callable[[int, int], bool]] = {
    IfExists.SKIP: lambda *_: False,
    IfExists.OVERWRITE: lambda *_: True,
    IfExists.IF_DIFFERENT: operator.ne,
    IfExists.IF_EQUAL: operator.eq,
    IfExists.IF_LARGER: operator.gt,
    IfExists.IF_NOT_SMALLER: operator.ge,
    IfExists.IF_SMALLER: operator.lt,
    IfExists.IF_NOT_LARGER: operator.le,
}


class Settings(FileTags):
    source: FileName = tag("zipfilename", "An archive, or a folder of them.", variables=True)
    source_wildcard: str = tag("wildcardSource", "The whole paths of the archives in a folder.", variables=True)
    from_rows: bool = tag("isfromprevious", "The result rows give those two.")
    folder: FileName = tag("targetdirectory", "Where to unpack.", variables=True)
    make_folder: bool = tag("createfolder", "Create that folder.")
    own_folder: bool = tag("rootzip", "Unpack into a subfolder named after the archive.")
    wildcard: str = tag("wildcard", "The members to take, by their whole `zip:` address.", variables=True)
    exclusion: str = tag("wildcardexclude", "The members to leave.", variables=True)
    stamp: Stamp = tag(".", "The time in the files' names.")
    stamp_is_members: bool = tag("addOriginalTimestamp", "That is the member's own time.")
    keep_time: bool = tag("setOriginalModificationDate", "Give local files the member's time.")
    if_exists: IfExists = tag("iffileexists", "What to do with a member whose file exists.")
    afterwards: archiving.Afterwards = tag(".", "What becomes of an archive that gave no error.")
    add_to_result: bool = tag("addfiletoresult", "Add the files to the result files.")
    success: Success = tag(".", "What counts as success.")


class Unzip(Tallying[Settings]):
    @staticmethod
    def effects(settings: Settings) -> Effects:
        sources = named(settings.source, unknown=settings.from_rows)
        return Effects(reads_files=sources, writes_files=named(settings.folder) + settings.afterwards.written(sources))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        lines = (
            row_texts(previous.rows, "archive", "wildcard")
            if settings.from_rows
            else [[settings.source, settings.source_wildcard]]
        )
        if not lines:
            raise KettleError("There is no result row to name an archive")
        folder = folder_at(locate(settings.folder), settings.make_folder)
        settings.afterwards.prepare()
        for name, wildcard in self.each(lines):
            with self.attempt():
                source = existing(locate(name))
                archives = (file for file in files_in(source) if file is source or matches(str(file), wildcard))
                for file in self.each(archives):
                    with self.attempt():
                        self._unzip(file, folder)
        return counted(self.outcome(previous), written=self.done)

    def _unzip(self, file: File, folder: File) -> None:
        settings = self.settings
        errors = self.errors
        if settings.own_folder:
            stem = file.name.rpartition(".")[0].strip(".")
            folder = folder.child(stem or file.name)
        with archiving.opened(file) as archive:
            paths = [(member, _safe_path(member, file)) for member in archive.infolist()]
            for member, path in self.each(paths):
                target = folder.child(path)
                with self.attempt():
                    if member.is_dir():
                        target.make_folder()
                        continue
                    target.parent.make_folder()
                    if matches(f"zip:{file.url}!/{path}", settings.wildcard, settings.exclusion):
                        self._extract(archive, member, target)
        if self.errors == errors:
            settings.afterwards.apply(file)
            self.done += 1

    def _extract(self, archive: zipfile.ZipFile, member: zipfile.ZipInfo, target: File) -> None:
        settings = self.settings
        modified = zone().instant_of_clock(member.date_time) / 1000
        stamp = settings.stamp.text(int(modified * 1000) if settings.stamp_is_members else None)
        target = target.parent.child(with_suffix(target.name, stamp))
        if status := target.status():
            if settings.if_exists == IfExists.FAIL or status.is_folder:
                raise KettleError(f"{target} exists already")
            if settings.if_exists == IfExists.UNIQUE:
                target = unused(target, "yyyyddMM_hhmmssSSS")
            elif not _REPLACES[settings.if_exists](member.file_size, status.size):
                return
        if isinstance(target, LocalFile) and member.file_size > shutil.disk_usage(target.path.parent).free:
            raise KettleError(f"{target} would take {member.file_size} bytes, more than its disk has free")
        with archive.open(member) as content, target.replace() as stream:
            archiving.pour(content, stream, self.stop)
        if settings.keep_time and isinstance(target, LocalFile):
            os.utime(target.path, (modified, modified))
        if settings.add_to_result:
            self.added.append(target)


def _safe_path(member: zipfile.ZipInfo, archive: File) -> str:
    name = zips.name_of(member)
    parts = [part for part in name.replace("\\", "/").split("/") if part not in ("", ".")]
    if ".." in parts or not (parts or member.is_dir()) or (os.name == "nt" and ":" in name):
        raise KettleError(f"{archive} is not unpacked: [{name}] would land outside the target folder")
    return "/".join(parts)
