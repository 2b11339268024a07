"""What Get file names and Get subfolder names share: a row that describes each file found."""

import itertools
import os
from collections.abc import Callable, Iterable, Iterator
from typing import Any, ClassVar, TypeVar
from urllib.parse import unquote

from pykitchen.api import Batch, Column, Field, File, Step, Tags, Type, tag
from pykitchen.storage import LocalFile
from pykitchen.storage.file import ReadOnlyFile, Status
from pykitchen.toolkit.files.selection import FileList, extension, is_hidden, root_url
from pykitchen.toolkit.files.whole_files import numbered
from pykitchen.values.batch import ONE_ROW

Fact = tuple[Field, Callable[[File, Status], Any]]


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

    def search(self, batch: Batch) -> Iterable[list[File]]:
        """The files for each row."""
        raise NotImplementedError

    def found(self, file: File) -> None:
        """Called for each file that gives a row."""

    def run(self) -> Iterator[Batch]:
        limit, self.rows = self.settings.limit, 0
        for batch in self.read() if self.listed is None else [ONE_ROW]:
            yield self._rows(batch, [])
            lists = [self.listed] if self.listed is not None else self.search(batch) if len(batch) else []
            files = ((row, file, s) for row, each in enumerate(lists) for file in each if (s := file.status()))
            wanted = itertools.islice(files, limit - self.rows if limit > 0 else None)
            while piece := list(itertools.islice(wanted, min(self.batch_rows, 5000))):
                yield self._rows(batch, piece)
            if 0 < limit <= self.rows:
                return

    def _rows(self, batch: Batch, files: list[tuple[int, File, Status]]) -> Batch:
        s = self.settings
        columns = [Column.of(field, (fact(*each[1:]) for each in files)) for field, fact in self.facts]
        columns += [numbered(s.number_field, self.rows + 1, len(files))] * s.add_number
        self.rows += len(files)
        for _, file, _ in files:
            self.found(file)
        return batch.take([row for row, _, _ in files]).add(*columns)
