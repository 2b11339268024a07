"""Zip file. The archive appears only when it is whole, and the sources are touched only after that.

>>> write("in/a.txt", "text")
>>> passes(entry("ZIP_FILE", sourcedirectory="in", zipfilename="all.zip"))
True
>>> import zipfile
>>> zipfile.Path("all.zip", "a.txt").read_text()
'text'
"""

import zipfile
from enum import Enum

from pykitchen.api import Effects, File, KettleError, Result, locate, named, tag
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
    not_root,
    relative,
    same,
    unused,
    with_suffix,
)
from pykitchen.toolkit.files.selection import matches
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
    def effects(settings: Settings) -> Effects:
        sources = named(settings.source, unknown=settings.from_rows)
        archives = named(settings.archive, unknown=settings.from_rows)
        return Effects(reads_files=sources, writes_files=archives + settings.afterwards.written(sources))

    def run(self, previous: Result) -> Result:
        settings = self.settings
        settings.afterwards.prepare()
        if settings.from_rows:
            lines = row_texts(previous.rows, "source", "wildcard", "exclusion", "archive")
        else:
            lines = [[settings.source, settings.wildcard, settings.exclusion, settings.archive]]
        for source, wildcard, exclusion, name in self.each(lines):
            with self.attempt():
                archive = locate(name)
                if not settings.from_rows:
                    archive = archive.parent.child(with_suffix(archive.name, settings.stamp.text()))
                archive = self._zip(existing(locate(source)), wildcard, exclusion, archive)
                if settings.add_to_result:
                    self.added.append(archive)
        return self.outcome(previous)

    def _zip(self, source: File, wildcard: str, exclusion: str, archive: File) -> File:
        settings = self.settings
        if settings.afterwards.action > 0:
            not_root(source)
        folder_at(archive.parent, settings.make_folder)
        if archive.exists() and settings.if_exists == IfExists.FAIL:
            raise KettleError(f"{archive} exists already")
        if archive.exists() and settings.if_exists == IfExists.NOTHING:
            return archive
        found = self._members(source, wildcard, exclusion)
        members = {name: file for name, file in found.items() if not same(file, archive)}
        if settings.afterwards.action == archiving.MOVE and len({file.name for file in members.values()}) < len(
            members
        ):
            raise KettleError(
                f"Files in {source} have equal names, so they cannot all move to {settings.afterwards.folder}"
            )
        if settings.if_exists == IfExists.UNIQUE:
            archive = unused(archive)
        with archive.replace() as stream, zipfile.ZipFile(stream, "w") as new:
            if settings.if_exists == IfExists.APPEND and archive.exists():
                self._carry_over(archive, new, members)
            for name, file in members.items():
                with file.read() as content, new.open(self._header(name, file), "w") as member:
                    archiving.pour(content, member, self.stop)
        for file in members.values():
            if not behind_link(file, source):
                settings.afterwards.apply(file)
        return archive

    def _members(self, source: File, wildcard: str, exclusion: str) -> dict[str, File]:
        settings = self.settings
        if not source.is_folder():
            return {self._stored_path(source): source}
        files = files_in(source, subfolders=settings.subfolders)
        taken = [file for file in files if matches(file.name, wildcard, exclusion)]
        if not files or (settings.subfolders and not taken):
            raise KettleError(f"{source} holds no file to zip")
        if settings.subfolders:  # there the exclusion also applies to the whole path
            taken = [file for file in taken if matches(str(file), "", exclusion)]
        return {relative(file, source): file for file in taken}

    def _stored_path(self, file: File) -> str:
        """The name of a file that is named by itself. A depth of 0 keeps all of its path."""
        depth = self.settings.depth.partition(":")[0].strip()
        kept = int(depth) if self.settings.from_rows and depth.isdecimal() else 1
        parts = str(file).replace("\\", "/").strip("/").split("/")
        return "/".join(parts[-kept:])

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
        header.file_size = size
        header.compress_type = zipfile.ZIP_DEFLATED
        header.external_attr = 0o100644 << 16
        header._compresslevel = _LEVELS.get(self.settings.compression)  # type: ignore[attr-defined]
        return header
