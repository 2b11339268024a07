"""What the two output steps share: rows are held until all have come, and then each workbook is written whole."""

import re
import threading
import time
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from typing import ClassVar, NamedTuple, TypeVar

import polars as pl

from pykitchen.api import (
    Batch,
    Column,
    Effects,
    Fields,
    File,
    FileWriter,
    KettleError,
    Password,
    Type,
    locate,
    named,
    tag,
)
from pykitchen.formats.excel.book import XLS, Block, Book, Cells, Format, Kind
from pykitchen.formats.excel.cells import width_of
from pykitchen.formats.excel.opening import ZIP_MARK, book_class, content_of, explaining
from pykitchen.formats.field_format import SharedTags
from pykitchen.rows.spool import Spool
from pykitchen.toolkit.files.file_names import OutputName
from pykitchen.values.batch import NO_ROWS

_CELLS_AT_ONCE = 100_000
_DAYS_TO_1904 = 1462
_LOCKS: defaultdict[str, threading.Lock] = defaultdict(threading.Lock)
"""Steps that add their sheets to one file take turns."""


class BookName(SharedTags, OutputName):
    sheet: str = tag("sheetname", "The sheet.", default="Sheet1", variables=True, inject="SHEET_NAME")
    open_late: bool = tag("do_not_open_newfile_init", "Without rows, write no file.")
    make_folder: bool = tag("create_parent_folder", "Create the folder.", inject="CREATE_PARENT_FOLDER")
    fit_columns: bool = tag("autosizecolums", "Make columns as wide as their content.")
    protect: bool = tag("protect_sheet", "Lock the sheet's cells.")
    password: Password = tag("password", "The password that unlocks them.", inject="PASSWORD")


class BookSettings(SharedTags):
    file: BookName = tag("file", "The file and the sheet.")
    header: bool = tag("header", "Write the titles above the rows.")
    footer: bool = tag("footer", "And below them.")
    to_result: bool = tag("add_to_result_filenames", "Add the files to the result.", default=True)
    use_template: bool = tag("template/enabled", "A new file starts as a copy of another.")
    template: str = tag("template/filename", "That file.", variables=True)

    @property
    def adds_rows(self) -> bool:
        """Whether the rows of an earlier run stay beside the new ones."""
        raise NotImplementedError


S = TypeVar("S", bound=BookSettings)


class Placed(NamedTuple):
    """One column of the sheet."""

    title: str
    number_format: str
    title_style: int
    style: int


class _Table:
    """Columns of a sheet, which grow downwards."""

    def __init__(self, book: Book, top: int, left: int, columns: Sequence[Placed], measures: bool) -> None:
        self.book = book
        self.bottom = top
        self.left = left
        self.columns = columns
        self.widths = [0] * len(columns) if measures else []

    def add_titles(self) -> None:
        titles = [{Kind.TEXT: pl.Series([column.title])} for column in self.columns]
        self._add([titles], [column.title_style for column in self.columns])

    def add_rows(self, pieces: Iterable[list[Cells]]) -> None:
        self._add(pieces, [column.style for column in self.columns])

    def fit_columns(self) -> None:
        for column, width in enumerate(self.widths, self.left):
            if width:
                self.book.set_width(column, width + 2)

    def _add(self, pieces: Iterable[list[Cells]], styles: list[int]) -> None:
        self.book.put(self.left, map(self._placed, pieces), styles)

    def _placed(self, cells: list[Cells]) -> Block:
        block = Block(self.bottom, cells)
        self.bottom = block.rows.stop
        for position, width in enumerate(self.widths):
            self.widths[position] = max(width, width_of(cells[position], self.columns[position].number_format))
        return block


class BookOutput(FileWriter[S]):
    comment: ClassVar[str]
    """What the result says of the files."""
    held: Spool
    layout: Fields
    count: int
    """Of the rows that are held."""
    began: int
    """The moment that all the files' names state."""
    batches: Iterator[Batch]
    """Those that are held, as they are written."""
    rest: Batch
    """What has been taken from them, and is not written yet."""

    @staticmethod
    def effects(settings: S) -> Effects:
        template = named(settings.template) if settings.use_template else []
        files = [settings.file.name]
        return Effects(reads_files=template, writes_files=files, appends_to=files if settings.adds_rows else [])

    @property
    def format(self) -> Format:
        raise NotImplementedError

    @property
    def part_size(self) -> int:
        """The rows in each file; 0 for all."""
        return max(self.settings.file.split_every, 0)

    def adds_to(self, file: File) -> bool:
        """Whether the file is there and is to be kept."""
        raise NotImplementedError

    def written(self, batch: Batch) -> list[Column]:
        """The columns that go into the sheet."""
        raise NotImplementedError

    def cells(self, position: int, column: Column) -> Cells:
        raise NotImplementedError

    def fill(self, file: File, count: int) -> Book:
        """The workbook for this file with the next `count` rows, through `opened` and `write`."""
        raise NotImplementedError

    def annotate(self, book: Book, batch: Batch, top: int, left: int) -> None:
        """Add what goes with these rows."""

    def start(self) -> None:
        self.held = self.resources.enter_context(Spool())
        self.layout = Fields()
        self.count = 0
        self.began = time.time_ns() // 1_000_000
        self.rest = NO_ROWS

    def prepare(self) -> None:
        """Fail before rows are read for what would fail after."""
        settings = self.settings
        folder = self._file(0).parent
        if not re.fullmatch(r"(?!')[^\\/?*:\[\]\0-\x1f]{1,31}(?<!')", settings.file.sheet):
            raise KettleError(
                f"[{settings.file.sheet}] cannot name a sheet: use up to 31 characters, and none of \\/?*:[]"
            )
        if settings.file.make_folder:
            folder.make_folder()
        if not folder.is_folder():
            raise KettleError(f"The folder {folder} does not exist, so {self._file(0).name} cannot be written")
        self._source(self._file(0))

    def process(self, batch: Batch) -> Batch:
        if len(batch):
            if not self.count:
                self.prepare()
            for position, column in enumerate(self.written(batch)):
                self.cells(position, column)  # so that a bad value fails with its row
            self.layout = batch.fields
            self.count = self.count + len(batch)
            self.counts.output += len(batch)
            self.require_room(min(self.part_size or self.count, self.count), 0)
            self.held.append(batch)
        return batch

    def finish(self) -> tuple[()]:
        if not self.count and self.settings.file.open_late:
            return ()
        self.prepare()
        self.batches = iter(self.held)
        size = self.part_size or self.count or 1
        for part, start in enumerate(range(0, self.count or 1, size)):
            self._save(self._file(part), min(size, self.count - start))
        return ()

    def _save(self, file: File, count: int) -> None:
        with _LOCKS[file.url]:
            try:
                book = self.fill(file, count)
            except (KettleError, ValueError) as error:
                raise KettleError(f"{file} cannot be written: {error}") from None
            with closing(book), file.replace() as stream:
                book.save(stream)
        if book.warning:
            self.log.minimal(f"Warning: {file}: {book.warning}")
        if self.settings.to_result:
            self.add_result_file(file, comment=self.comment)

    def require_room(self, rows: int, columns: int) -> None:
        limits = self.format
        if rows > limits.rows:
            most = f"{limits.rows:,} rows"
            remedy = 'Set "Split every ... rows"'
        elif columns > limits.columns:
            most = f"{limits.columns:,} columns"
            remedy = "Write fewer fields"
        else:
            return
        if limits == XLS:
            remedy += ", or write xlsx with the Excel writer step"
        raise KettleError(f"A sheet of an {limits.name} file holds {most} at most. {remedy}.")

    def frame_rows(self, header: bool) -> int:
        """How many rows the header and the footer take."""
        return [header, self.settings.footer].count(True)

    def opened(self, file: File) -> Book:
        """The workbook as it starts: the file, the template, or one without sheets."""
        book = book_class(self.format)
        source = self._source(file)
        if source is None:
            return self.resources.enter_context(closing(book(None)))
        content = content_of(source)
        if content.startswith(ZIP_MARK) == (self.format == XLS):
            raise KettleError(f"{source} is not an {self.format.name} file, or it has a password")
        with explaining(source):
            return self.resources.enter_context(closing(book(content)))

    def write(self, book: Book, top: int, left: int, columns: Sequence[Placed], count: int, header: bool) -> None:
        """The titles and the next `count` rows."""
        settings = self.settings
        self.require_room(top + count + self.frame_rows(header), left + len(columns))
        if settings.file.protect:
            book.protect(settings.file.password)
        if not columns:
            return
        table = _Table(book, top, left, columns, settings.file.fit_columns)
        if header:
            table.add_titles()
        batches = self._next_rows(count, _CELLS_AT_ONCE // len(columns))
        table.add_rows(self._cells_for(table, batch) for batch in batches)
        if settings.footer:
            table.add_titles()
        table.fit_columns()

    def _cells_for(self, table: _Table, batch: Batch) -> list[Cells]:
        """Of the rows that come next in the table."""
        self.stop.check()
        cells = [self._dated(table.book, position, column) for position, column in enumerate(self.written(batch))]
        self.annotate(table.book, batch, table.bottom, table.left)
        return cells

    def _source(self, file: File) -> File | None:
        if self.adds_to(file):
            return file
        template = locate(self.settings.template) if self.settings.use_template else None
        if template and not template.exists():
            raise KettleError(f"The template {template} does not exist")
        return template

    def _dated(self, book: Book, position: int, column: Column) -> Cells:
        """Old workbooks from the Mac count days from 1904."""
        cells = self.cells(position, column)
        if book.from_1904 and column.field.type == Type.DATE and Kind.NUMBER in cells:
            cells[Kind.NUMBER] -= _DAYS_TO_1904
        return cells

    def _next_rows(self, count: int, most: int) -> Iterator[Batch]:
        """In batches of an even size, however they came."""
        while count:
            size = min(count, most)
            gathered = [self.rest] if len(self.rest) else []
            missing = size - len(self.rest)
            while missing > 0:
                gathered.append(next(self.batches))
                missing -= len(gathered[-1])
            rows = Batch.concat(gathered)
            self.rest = rows.slice(size)
            count = count - size
            yield rows.slice(0, size)

    def _file(self, part: int) -> File:
        return locate(self.settings.file.full(self.copy, part, millis=self.began))
