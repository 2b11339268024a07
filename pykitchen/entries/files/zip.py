"""Zip file. The archive appears only when it is whole, and the sources are touched only after that."""

import zipfile
from enum import Enum

from pykitchen.api import UNKNOWN, Effects, File, KettleError, Result, locate, named, tag
from pykitchen.core.zones import zone
from pykitchen.storage import zips
from pykitchen.toolkit.files import archiving
from pykitchen.toolkit.files.finding import (
    FileName,
    FileTags,
    Stamp,
    behind_link,
    existing,
    files_in,
    folder_at,
    matches,
    not_root,
    relative,
    same,
    unused,
    with_suffix,
)
from pykitchen.toolkit.files.tally import Tallying, row_texts

_LEVELS = {0: 0, 2: 9, 3: 1}
_EARLIEST = (1980, 1, 1, 0, 0, 0)


class IfExists(Enum):
    REPLACE = "-1"
    UNIQUE = "0"
    APPEND = "1"
    NOTHING = "2"
    FAIL = "3"


class Settings(FileTags):
    source: FileName = tag("sourcedirectory", "A file or folder.", variables=True)
    wildcard: str = tag("wildcard", "The names to take from a folder.", variables=True)
    exclusion: str = tag("wildcardexclude", "The names to leave.", variables=True)
    subfolders: bool = tag("include_subfolders", "Take files in subfolders too.")
    archive: FileName = tag("zipfilename", "The archive.", variables=True)
    stamp: Stamp = tag(".", "The time in its name.")
    from_rows: bool = tag("isfromprevious", "The result rows give source, wildcard, exclusion and archive.")
    depth: str = tag("stored_source_path_depth", "Parts of a row's file path to store; 0 for all.", variables=True)
    make_folder: bool = tag("createparentfolder", "Create the archive's folder.")
    if_exists: IfExists = tag("ifzipfileexists", "0 makes a new name, 1 appends, 2 does nothing, 3 fails.")
    compression: int = tag("compressionrate", "0 for none, 1 usual, 2 best, 3 fastest.", default=1)
    afterwards: archiving.Afterwards = tag(".", "What becomes of the files.")
    add_to_result: bool = tag("addfiletoresult", "Add the archive to the result files.")


class Zip(Tallying[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(s.source, unknown=s.from_rows), writes_files=named(s.archive, UNKNOWN))

    def run(self, previous: Result) -> Result:
        s = self.settings
        s.afterwards.prepare()
        if s.from_rows:
            lines = row_texts(previous.rows, "source", "wildcard", "exclusion", "archive")
        else:
            lines = [[s.source, s.wildcard, s.exclusion, s.archive]]
        for source, wildcard, exclusion, name in self.each(lines):
            with self.attempt():
                archive = locate(name)
                if not s.from_rows:
                    archive = archive.parent.child(with_suffix(archive.name, s.stamp.text()))
                archive = self._zip(existing(locate(source)), wildcard, exclusion, archive)
                self.added.extend([archive] * s.add_to_result)
        return self.outcome(previous)

    def _zip(self, source: File, wildcard: str, exclusion: str, archive: File) -> File:
        s = self.settings
        if s.afterwards.action > 0:
            not_root(source)
        folder_at(archive.parent, s.make_folder)
        if archive.exists() and s.if_exists == IfExists.FAIL:
            raise KettleError(f"{archive} exists already")
        if archive.exists() and s.if_exists == IfExists.NOTHING:
            return archive
        members = {name: f for name, f in self._members(source, wildcard, exclusion).items() if not same(f, archive)}
        if s.afterwards.action == archiving.MOVE and len({file.name for file in members.values()}) < len(members):
            raise KettleError(f"Files in {source} have equal names, so they cannot all move to {s.afterwards.folder}")
        archive = unused(archive) if s.if_exists == IfExists.UNIQUE else archive
        with archive.replace() as stream, zipfile.ZipFile(stream, "w") as new:
            if s.if_exists == IfExists.APPEND and archive.exists():
                self._carry_over(archive, new, members)
            for name, file in members.items():
                with file.read() as content, new.open(self._header(name, file), "w") as member:
                    archiving.pour(content, member, self.stop)
        for file in members.values():
            if not behind_link(file, source):
                s.afterwards.apply(file)
        return archive

    def _members(self, source: File, wildcard: str, exclusion: str) -> dict[str, File]:
        s = self.settings
        if not source.is_folder():
            depth = s.depth.partition(":")[0].strip()
            parts = str(source).replace("\\", "/").strip("/").split("/")
            return {"/".join(parts[-int(depth) if s.from_rows and depth.isdecimal() else -1 :]): source}
        files = files_in(source, subfolders=s.subfolders)
        taken = [file for file in files if matches(file.name, wildcard, exclusion)]
        if not (taken if s.subfolders else files):
            raise KettleError(f"{source} holds no file to zip")
        return {relative(f, source): f for f in taken if not s.subfolders or matches(str(f), "", exclusion)}

    def _carry_over(self, archive: File, new: zipfile.ZipFile, coming: dict[str, File]) -> None:
        with archiving.opened(archive) as old:
            for member in old.infolist():
                if (name := zips.listed_name(member)) in coming:
                    raise KettleError(f"{archive} holds {name} already, so nothing is added")
                with old.open(member) as content, new.open(zips.Kept(member), "w") as kept:
                    archiving.pour(content, kept, self.stop)

    def _header(self, name: str, file: File) -> zipfile.ZipInfo:
        _, size, modified = file.status() or (False, 0, 0)
        header = zipfile.ZipInfo(name, max(zone().clock(modified), _EARLIEST))
        header.file_size, header.compress_type, header.external_attr = size, zipfile.ZIP_DEFLATED, 0o100644 << 16
        header._compresslevel = _LEVELS.get(self.settings.compression)  # type: ignore[attr-defined]
        return header
