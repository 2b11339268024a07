"""What Get file names and Get subfolder names share: a row that describes each file found."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, NamedTuple, TypeVar
from urllib.parse import unquote

from pykitchen.api import Batch, Column, Field, File, Step, Tags, Type, tag
from pykitchen.storage import LocalFile
from pykitchen.storage.file import ReadOnlyFile, Status
from pykitchen.toolkit.files.selection import FileList, extension, is_hidden, root_url
from pykitchen.toolkit.files.whole_files import numbered
from pykitchen.values.batch import ONE_ROW

Fact = tuple[Field, Callable[[File, Status], Any]]

_MOST_AT_ONCE = 5000


class _Found(NamedTuple):
    row: int
    """The one that said where to look."""
    file: File
    status: Status


def _allows(file: File, mode: int) -> bool:
    if isinstance(file, LocalFile):
        return os.access(file.path, mode)
    return mode == os.R_OK or not isinstance(file, ReadOnlyFile)


def names(full: str, short: str) -> list[Fact]:
    return [
        (Field(full, length=500), lambda file, _: str(file)),
        (Field(short, length=500), lambda file, _: file.name),
        (Field("path", length=500), lambda file, _: str(file.parent)),
    ]


STATE: list[Fact] = [
    (Field("ishidden", Type.BOOLEAN), lambda file, _: is_hidden(file)),
    (Field("isreadable", Type.BOOLEAN), lambda file, _: _allows(file, os.R_OK)),
    (Field("iswriteable", Type.BOOLEAN), lambda file, _: _allows(file, os.W_OK)),
    (Field("lastmodifiedtime", Type.DATE), lambda _, status: status.modified),
]
EXTENSION: Fact = Field("extension"), lambda file, _: extension(file)
ADDRESSES: list[Fact] = [
    (Field("uri"), lambda file, _: unquote(file.url)),
    (Field("rooturi"), lambda file, _: root_url(file)),
]


class ListingSettings(Tags):
    files: FileList = tag("file", "Where to look.")
    limit: int = tag("limit", "Stop after this many rows.")
    add_number: bool = tag("rownum", "Add the row's number.")
    number_field: str = tag("rownum_field", "The field for it.", variables=True)


S = TypeVar("S", bound=ListingSettings)


class Listing(Step[S]):
    facts: ClassVar[list[Fact]]
    listed: list[File] | None = None
    """The files, unless rows say where to look."""
    rows = 0
    """How many have been given."""

    def search(self, batch: Batch) -> Iterable[list[File]]:
        """The files for each row."""
        raise NotImplementedError

    def found(self, file: File) -> None:
        """Called for each file that gives a row."""

    def run(self) -> Iterator[Batch]:
        limit = self.settings.limit
        for batch in self.read() if self.listed is None else [ONE_ROW]:
            yield self._rows(batch, [])
            wanted = itertools.islice(self._existing(batch), limit - self.rows if limit > 0 else None)
            while piece := list(itertools.islice(wanted, min(self.batch_rows, _MOST_AT_ONCE))):
                yield self._rows(batch, piece)
            if 0 < limit <= self.rows:
                return

    def _existing(self, batch: Batch) -> Iterator[_Found]:
        lists: Iterable[list[File]] = []
        if self.listed is not None:
            lists = [self.listed]
        elif len(batch):
            lists = self.search(batch)
        for row, files in enumerate(lists):
            for file in files:
                if status := file.status():
                    yield _Found(row, file, status)

    def _rows(self, batch: Batch, files: list[_Found]) -> Batch:
        settings = self.settings
        columns = []
        for field, fact in self.facts:
            columns.append(Column.of(field, (fact(each.file, each.status) for each in files)))
        if settings.add_number:
            columns.append(numbered(settings.number_field, self.rows + 1, len(files)))
        self.rows += len(files)
        for each in files:
            self.found(each.file)
        return batch.take([each.row for each in files]).add(*columns)
