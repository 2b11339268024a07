"""Zip file: put the file of each row into an archive.

>>> write("a.txt", "text")
>>> pack = step("ZipFile", sourcefilenamefield="file", targetfilenamefield="archive")
>>> show(grid("file, archive", [("a.txt", "all.zip")]), pack)
file | archive
a.txt | all.zip
>>> import zipfile
>>> zipfile.Path("all.zip", "a.txt").read_text()
'text'
"""

import shutil
import zipfile
from enum import Enum
from typing import BinaryIO

from pykitchen.api import UNKNOWN, Effects, File, KettleError, always, locate, tag
from pykitchen.formats.text.compression import new_member
from pykitchen.storage import LocalFile, zips
from pykitchen.toolkit.each_row import Row, filled
from pykitchen.toolkit.files.row_transfer import Transfer, TransferSettings


class Afterwards(Enum):
    NOTHING = "nothing"
    MOVE = "move"
    DELETE = "delete"


class Settings(TransferSettings):
    keep_members: bool = tag("overwritezipentry", "Add to an archive that was there before the run.")
    keep_path: bool = tag("keepsourcefolder", "Store the file under its path.")
    base_field: str = tag("baseFolderField", "The field with the part of that path to leave out.")
    afterwards: Afterwards = tag("operation_type", "What becomes of the source.")
    folder_field: str = tag("movetofolderfield", "The field with the folder to move it to.")
    to_result: bool = tag("addresultfilenames", "Add the archive to the result.")


class ZipFile(Transfer[Settings]):
    error_code = "ZipFile001"
    effects = always(Effects(reads_files=[UNKNOWN], writes_files=[UNKNOWN]))
    begun: set[str]
    """The archives that this run has written to."""

    def start(self) -> None:
        settings = self.settings
        self.begun = set()
        self.reads = [settings.source_field, settings.target_field]
        if settings.keep_path:
            self.reads.append(settings.base_field)
        if settings.afterwards == Afterwards.MOVE:
            self.reads.append(settings.folder_field)

    def handle(self, row: Row) -> tuple[()]:
        settings = self.settings
        source = self.source(row)
        archive = self.target(row)
        if source.url == archive.url:
            raise KettleError(f"{source} cannot be put into itself")
        folder = locate(filled(row, settings.folder_field)) if settings.afterwards == Afterwards.MOVE else None
        keeps = (settings.keep_members or archive.url in self.begun) and archive.exists()
        try:
            with source.read() as content:
                _add(archive, self._member_name(source, row), content, keeps)
        except zipfile.BadZipFile as error:
            raise KettleError(f"{archive} is not a whole Zip file: {error}") from None
        self.begun.add(archive.url)
        if folder:
            folder.make_folder()
            source.move_to(folder.child(source.name))
        elif settings.afterwards == Afterwards.DELETE:
            source.delete()
        if settings.to_result:
            self.add_result_file(archive, comment="File was created by a Zip file step")
        return ()

    def _member_name(self, source: File, row: Row) -> str:
        if not self.settings.keep_path:
            return source.name
        path = str(source).replace("\\", "/")
        base = row.get(self.settings.base_field)
        if not base:
            return path
        folder = str(locate(base)).replace("\\", "/").rstrip("/")
        return path.removeprefix(folder + "/")


def _add(file: File, name: str, content: BinaryIO, keeps: bool) -> None:
    """A new member is appended to a local archive. Otherwise the archive is written anew."""
    if keeps:
        with file.read() as stream, zipfile.ZipFile(stream) as old:
            appends = isinstance(file, LocalFile) and name not in map(zips.listed_name, old.infolist())
        if appends and isinstance(file, LocalFile):
            with zipfile.ZipFile(file.path, "a") as archive:
                archive.filelist[:] = map(zips.Kept, archive.filelist)  # the list of names is written anew
                with new_member(archive, name) as member:
                    shutil.copyfileobj(content, member)
            return
    with file.replace() as draft, zipfile.ZipFile(draft, "w") as archive:
        if keeps:
            _copy_members(file, archive, name)
        with new_member(archive, name) as member:
            shutil.copyfileobj(content, member)


def _copy_members(file: File, archive: zipfile.ZipFile, except_name: str) -> None:
    with file.read() as stream, zipfile.ZipFile(stream) as old:
        if any(map(zips.is_encrypted, old.infolist())):
            raise KettleError(f"{file} has a password, which is not supported")
        for member in old.infolist():
            if zips.listed_name(member) != except_name:
                with old.open(member) as content, archive.open(zips.Kept(member), "w") as copy:
                    shutil.copyfileobj(content, copy)
