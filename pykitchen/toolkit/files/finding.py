"""How entries find files in folders, and name the files that they make."""

import os

from pykitchen import storage
from pykitchen.api import File, KettleError, Tags, tag
from pykitchen.storage import LocalFile
from pykitchen.toolkit.files import file_names
from pykitchen.toolkit.files.selection import Choice, Kind, select
from pykitchen.values.date_mask import format_instant


class FileName(str):
    """A setting that names a file or folder."""


class FileTags(Tags):
    """Settings whose `FileName`s are refused before the run if their storage cannot be handled."""

    def validate(self) -> None:
        for name in self.find(FileName):
            storage.check(name)


class Place(Tags):
    """A line of an entry's grid. Variables are replaced when it is used."""

    name: FileName = tag("name|source_filefolder", "A file or folder.")
    wildcard: str = tag("filemask|wildcard", "A regular expression for the whole of the names in a folder.")


class Stamp(file_names.Stamp):
    """The date and time that an entry adds to a name."""

    time_mask = "_HHmmssSSS"

    add_date: bool = tag("add_date|adddate", "Add `_yyyyMMdd`.")
    add_time: bool = tag("add_time|addtime", "Add `_HHmmssSSS`.")
    before_extension: bool = tag("AddDateBeforeExtension", "Add it before the extension, not at the end.")

    def on(self, name: str) -> str:
        return with_suffix(name, self.text(), self.before_extension)


def with_suffix(name: str, suffix: str, before_extension: bool = True) -> str:
    stem, dot, extension = name.rpartition(".")
    return stem + suffix + dot + extension if before_extension and dot else name + suffix


def unused(file: File, mask: str = "_yyyyddMM_hhmmssSSS", before_extension: bool = True) -> File:
    """The file, or if it exists, one beside it with the time in its name. The odd default mask is Kettle's."""
    candidate = file
    while candidate.exists():
        candidate = file.parent.child(with_suffix(file.name, format_instant(mask), before_extension))
    return candidate


def files_in(place: File, wildcard: str = "", subfolders: bool = False, kind: Kind = Kind.FILES) -> list[File]:
    """What matches in a folder, or a file itself. Nothing if it does not exist."""
    return select([Choice(place, wildcard, subfolders=subfolders)], kind).files


def relative(file: File, folder: File) -> str:
    """The path from a folder down to a file in it."""
    names = []
    while file.url.rstrip("/") != folder.url.rstrip("/") and file.parent.url != file.url:
        names.append(file.name)
        file = file.parent
    return "/".join(reversed(names))


def is_link(file: File) -> bool:
    return isinstance(file, LocalFile) and file.path.is_symlink()


def behind_link(file: File, folder: File) -> bool:
    """Whether a file that was found in a folder really lies elsewhere. Such a file is never removed."""
    steps = relative(file, folder).split("/")
    return any(is_link(folder.child("/".join(steps[:depth]))) for depth in range(1, len(steps)))


def same(one: File, other: File) -> bool:
    if isinstance(one, LocalFile) and isinstance(other, LocalFile):
        return os.path.realpath(one.path) == os.path.realpath(other.path)
    return one.url == other.url


def not_root(file: File) -> File:
    """A place that files are removed from. An empty variable easily makes that `/`."""
    if file.parent.url == file.url:
        raise KettleError(f"Nothing is deleted or moved in {file}: that is the root folder. Is a variable empty?")
    return file


def existing(file: File) -> File:
    if not file.exists():
        raise KettleError(f"{file} does not exist")
    return file


def folder_at(folder: File, create: bool = False) -> File:
    """A folder that must be there, or is made."""
    status = folder.status()
    if status is None and create:
        folder.make_folder()
    elif status is None:
        raise KettleError(f"The folder {folder} does not exist")
    elif not status.is_folder:
        raise KettleError(f"{folder} is a file, but a folder is needed")
    return folder


def move(source: File, target: File) -> None:
    """Replaces a file, but never a folder."""
    if target.is_folder():
        raise KettleError(f"{source} cannot be moved to {target}, which is a folder")
    if not same(source, target):
        source.move_to(target)
