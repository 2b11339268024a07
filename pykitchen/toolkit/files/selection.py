"""How input steps choose their files, and the fields that describe a file.

A step with Spoon's grid of files declares `files: FileList = tag("file", ...)` and calls `files.select()`. One that
takes names from rows uses `names_in`, and `expanded` if a name may be a folder.
"""

import itertools
from collections.abc import Callable, Iterable, Iterator, Sequence
from enum import Enum
from typing import Any, NamedTuple
from urllib.parse import unquote, urlsplit

from pykitchen import storage
from pykitchen.api import Batch, Column, Field, File, KettleError, Tags, Type, locate, tag
from pykitchen.storage import LocalFile
from pykitchen.values import java_regex


class Locating:
    """For steps that have a variant for another storage, which overrides `locate`."""

    def locate(self, name: str) -> File:
        return locate(name)


class Kind(Enum):
    ALL = "all_files"
    FILES = "only_files"
    FOLDERS = "only_folders"


class Choice(NamedTuple):
    """A file, or a folder with regular expressions for the whole of the short names in it."""

    file: File
    wildcard: str = ""
    exclusion: str = ""
    required: bool = False
    subfolders: bool = False

    def takes(self, name: str) -> bool:
        return matches(name, self.wildcard, self.exclusion)


def matches(name: str, wildcard: str, exclusion: str = "") -> bool:
    if exclusion and java_regex.compiled(exclusion).fullmatch(name):
        return False
    return not wildcard or java_regex.compiled(wildcard).fullmatch(name) is not None


class Selection(NamedTuple):
    files: list[File]
    missing: list[Choice]
    """Required, but not there."""
    unmatched: list[Choice]
    """Required folders in which nothing matches."""

    def require(self) -> list[File]:
        """The files, if nothing that is required is lacking."""
        problems = [f"{choice.file} does not exist" for choice in self.missing]
        problems += [f"nothing in {choice.file} matches [{choice.wildcard or '.*'}]" for choice in self.unmatched]
        if problems:
            raise KettleError(f"Required files are missing: {'; '.join(problems)}")
        return self.files


class FileList(Tags):
    """Spoon's grid of files, saved as runs of tags under `<file>`."""

    names: tuple[str, ...] = tag("name", "Files or folders.", variables=True, inject="FILENAME")
    wildcards: tuple[str, ...] = tag("filemask", "Names to take from a folder.", variables=True, inject="FILEMASK")
    exclusions: tuple[str, ...] = tag("exclude_filemask", "Names to skip.", variables=True, inject="EXCLUDE_FILEMASK")
    required: tuple[bool, ...] = tag("file_required", "Fail if nothing is found.", inject="FILE_REQUIRED")
    subfolders: tuple[bool, ...] = tag("include_subfolders", "Search at every depth.", inject="INCLUDE_SUBFOLDERS")

    def validate(self) -> None:
        for name in self.names:
            storage.check(name)

    def choices(self, locate: Callable[[str], File] = locate) -> list[Choice]:
        rows = itertools.zip_longest(self.names, self.wildcards, self.exclusions, self.required, self.subfolders)
        return [
            Choice(locate(name), wildcard or "", exclusion or "", bool(required), bool(subfolders))
            for name, wildcard, exclusion, required, subfolders in rows
            if name
        ]

    def select(self, kind: Kind = Kind.FILES, locate: Callable[[str], File] = locate) -> Selection:
        return select(self.choices(locate), kind)

    def at_least_one(self) -> list[File]:
        """The files, for a step that fails if there is none."""
        files = self.select().require()
        if not files:
            raise KettleError(f"No file was found at: {', '.join(self.names)}")
        return files


def select(choices: Iterable[Choice], kind: Kind = Kind.FILES) -> Selection:
    """The files in the order given, except that, as in Kettle, each folder sorts all that was found so far."""
    found = Selection([], [], [])
    for choice in choices:
        status = choice.file.status()
        if status is None:
            if choice.required:
                found.missing.append(choice)
        elif status.is_folder:
            inside = list(_search(choice.file, choice, kind))
            if choice.required and not inside:
                found.unmatched.append(choice)
            found.files.extend(inside)
            found.files.sort(key=lambda file: unquote(file.url).encode("utf-16-be", "surrogatepass"))
        else:
            found.files.append(choice.file)
    return found


def expanded(file: File) -> list[File]:
    """The file, even if it is missing, or else all files under the folder."""
    return select([Choice(file, subfolders=True)]).files if file.is_folder() else [file]


def names_in(batches: Iterable[Batch], field: str) -> Iterator[tuple[Batch, str]]:
    """Each row, with the file name that it holds."""
    for batch in batches:
        if not len(batch):
            continue
        for row, name in enumerate(batch[field].texts()):
            if not name:
                raise KettleError(f"The field [{field}] is empty, but it must name a file")
            yield batch.slice(row, 1), name


def beside(row: Batch, columns: Iterable[Column], height: int) -> Batch:
    """The row that named a file, repeated beside the columns that were read from it."""
    return Batch.of([*(column.repeated(height) for column in row.columns), *columns], height)


def _search(folder: File, choice: Choice, kind: Kind, above: tuple[object, ...] = ()) -> Iterator[File]:
    identity = folder.path.resolve() if isinstance(folder, LocalFile) else folder.url
    if identity in above:  # a link to a folder that is being searched
        return
    for file in folder.children():
        is_wanted = choice.takes(file.name)
        status = file.status() if is_wanted or choice.subfolders else None
        if status is None:
            continue
        own_kind = Kind.FOLDERS if status.is_folder else Kind.FILES
        if is_wanted and kind in (Kind.ALL, own_kind):
            yield file
        if status.is_folder and choice.subfolders:
            yield from _search(file, choice, kind, (*above, identity))


def extension(file: File) -> str:
    stem, _, suffix = file.name.rpartition(".")
    return suffix if stem else ""


def is_hidden(file: File) -> bool:
    if not isinstance(file, LocalFile):
        return False
    attributes = getattr(file.path.lstat(), "st_file_attributes", None)
    return file.name.startswith(".") if attributes is None else bool(attributes & 2)


def _size(file: File) -> int | None:
    status = file.status()
    return status.size if status else None


def _modified(file: File) -> int | None:
    status = file.status()
    return status.modified if status else None


def root_url(file: File) -> str:
    archive, mark, _ = file.url.rpartition("!")
    if mark and not isinstance(file, LocalFile):
        return archive + "!/"
    address = urlsplit(file.url)
    return f"{address.scheme}://{address.netloc}/"


class FileFields(Tags):
    """The "Additional output fields" tab. Declare it as `tag(".", ...)`."""

    short_name: str = tag(
        "shortFileFieldName", "Field for the name.", variables=True, inject="FILE_SHORT_FILE_FIELDNAME"
    )
    extension: str = tag("extensionFieldName", "For the extension.", variables=True, inject="FILE_EXTENSION_FIELDNAME")
    folder: str = tag("pathFieldName", "For the folder.", variables=True, inject="FILE_PATH_FIELDNAME")
    size: str = tag("sizeFieldName", "For the size.", variables=True, inject="FILE_SIZE_FIELDNAME")
    hidden: str = tag("hiddenFieldName", "For whether it is hidden.", variables=True, inject="FILE_HIDDEN_FIELDNAME")
    modified: str = tag(
        "lastModificationTimeFieldName", "For its time.", variables=True, inject="FILE_LAST_MODIFICATION_FIELDNAME"
    )
    url: str = tag("uriNameFieldName", "For its URI.", variables=True, inject="FILE_URI_FIELDNAME")
    root: str = tag("rootUriNameFieldName", "For its storage's URI.", variables=True, inject="FILE_ROOT_URI_FIELDNAME")

    def columns(self, file: File | None, height: int = 1) -> list[Column]:
        """The named fields, `height` times. Without a file, they are null."""
        return [column.repeated(height) for column in self.of([file])]

    def of(self, files: Sequence[File | None]) -> list[Column]:
        """The named fields, with a row for each file."""
        facts: list[tuple[Field, Callable[[File], Any]]] = [
            (Field(self.short_name, length=100), lambda file: file.name),
            (Field(self.extension, length=100), extension),
            (Field(self.folder, length=100), lambda file: str(file.parent)),
            (Field(self.size, Type.INTEGER, 9, 0), _size),
            (Field(self.hidden, Type.BOOLEAN), is_hidden),
            (Field(self.modified, Type.DATE), _modified),
            (Field(self.url, length=100), lambda file: unquote(file.url)),
            (Field(self.root, length=100), root_url),
        ]
        columns = []
        for field, fact in facts:
            if field.name.strip():
                columns.append(Column.of(field, (file and fact(file) for file in files)))
        return columns
