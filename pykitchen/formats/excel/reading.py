"""The sheets of an xls, xlsx or ods file, as rows of cells."""

import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from datetime import datetime, timedelta
from functools import cached_property
from typing import Any, NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from pykitchen.core.errors import KettleError
from pykitchen.core.zones import DAY
from pykitchen.formats.excel.book import XLS, XLSX, Book
from pykitchen.formats.excel.opening import ZIP_MARK, book_class, explaining, without_date_formats
from pykitchen.formats.excel.xlsx_mending import mended
from pykitchen.storage import File

Row = Sequence[Any]

SMALL_BYTES = 1 << 20
"""No sheet of such a file is worth reading in sections."""
_CELLS_AT_ONCE = 200_000
_LEAST_SERIAL = -693_593
"""The first day of the year 1."""
_FOR_CALAMINE_ONLY = (KettleError, ValueError, KeyError, SyntaxError)
"""What our own reader makes of the further formats that Calamine takes."""


class Sheet(NamedTuple):
    name: str
    rows: Iterator[Row]
    """From the top left corner of the sheet. Empty cells at their ends may be missing."""
    width: int
    """Of its first rows."""

    def chunks(self, size: int) -> Iterator[list[Row]]:
        size = min(size, _CELLS_AT_ONCE // max(self.width, 1))
        return iter(lambda: list(itertools.islice(self.rows, size)), [])

    def columns(self, rows: Sequence[Row], first: int, count: int) -> list[Sequence[Any]]:
        present = dict(enumerate(itertools.islice(itertools.zip_longest(*rows), max(first + count, 0))))
        return [present.get(column) or [None] * len(rows) for column in range(first, first + count)]


class Workbook:
    def __init__(self, file: File, content: bytes) -> None:
        """content: as `opening.readable` gives it."""
        self.file = file
        self.content = content
        self._early_dates: dict[tuple[str, int], dict[int, datetime]] = {}
        self._is_large = self.content.startswith(ZIP_MARK) and len(self.content) > SMALL_BYTES
        with explaining(file):
            self.names = [each.name for each in self._outline().sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]

    @cached_property
    def _whole(self) -> CalamineWorkbook:
        """It holds copies of the file."""
        return _opened(mended(self.content) if self.content.startswith(ZIP_MARK) else self.content)

    def _outline(self) -> CalamineWorkbook:
        if self._is_large:
            from pykitchen.formats.excel import xlsx_sections

            with suppress(*_FOR_CALAMINE_ONLY):
                return _opened(xlsx_sections.outline(self.content))
        return self._whole

    def sheet(self, name: str, to_the_end: bool) -> Sheet:
        """`to_the_end`: with the empty rows that the file holds below the last value."""
        parts = self._parts(name)
        first = next(parts)
        rows = self._rows(name, itertools.chain([first], parts), to_the_end)
        width = first.end[1] + 1 if first.end else 0
        return Sheet(name, itertools.chain.from_iterable(rows), width)

    def early_dates(self, name: str, column: int) -> dict[int, datetime]:
        """By row, the days that a column's negative numbers stand for. Of such dates Calamine gives only the time."""
        if (name, column) not in self._early_dates:
            with explaining(self.file):
                serials = self._negative_numbers(name, column)
                zero = datetime(1904, 1, 1) if serials and self._book().from_1904 else datetime(1899, 12, 30)
            dates = {row: zero + timedelta(milliseconds=round(serial * DAY)) for row, serial in serials.items()}
            self._early_dates[name, column] = dates
        return self._early_dates[name, column]

    def _negative_numbers(self, name: str, column: int) -> dict[int, float]:
        """By row, those of a column that can be dates, when its dates are read as serial numbers."""
        sheet = Workbook(self.file, without_date_formats(self.content)).sheet(name, to_the_end=False)
        numbers = {}
        for position, row in enumerate(sheet.rows):
            cell = row[column] if len(row) > column else None
            if cell and type(cell) in (int, float) and _LEAST_SERIAL < cell < 0:
                numbers[position] = cell
        return numbers

    def _book(self) -> Book:
        return book_class(XLSX if self.content.startswith(ZIP_MARK) else XLS)(self.content)

    def _parts(self, name: str) -> Iterator[CalamineSheet]:
        with explaining(self.file):
            yield from self._sections(name) or [_loaded(self._whole, name)]

    def _sections(self, name: str) -> Iterator[CalamineSheet] | None:
        if self._is_large:
            from pykitchen.formats.excel import xlsx_sections

            with suppress(*_FOR_CALAMINE_ONLY):
                return xlsx_sections.sections(self.content, name, lambda section: _loaded(_opened(section), name))
        return None

    def _rows(self, name: str, parts: Iterator[CalamineSheet], to_the_end: bool) -> Iterator[Iterable[Row]]:
        height = 0
        for part in parts:
            if not (part.start and part.end):
                continue
            top, left = part.start
            if top < height:
                raise KettleError(f"{self.file}, sheet [{name}]: the rows are out of order. Save it again.")
            yield itertools.repeat((), top - height)
            if height:
                rows: Iterable[Row] = part.to_python(empty_as_none=True)
            else:
                rows = itertools.islice(part.iter_rows(empty_as_none=True), top, None)  # it begins at the sheet's top
            yield _indented(rows, left) if left else rows
            height = part.end[0] + 1
        if to_the_end:
            yield itertools.repeat((), self._height(name) - height)

    def _height(self, name: str) -> int:
        """0 for the formats that we do not write; in ods files, Kettle leaves those rows out too."""
        with suppress(KettleError, ValueError, KeyError):
            book = self._book()
            return book.height_at(book.names.index(name))
        return 0


def _indented(rows: Iterable[Row], columns: int) -> Iterator[Row]:
    empty = [None] * columns
    return ([*empty, *row] for row in rows)


def _opened(content: bytes) -> CalamineWorkbook:
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def _loaded(book: CalamineWorkbook, name: str) -> CalamineSheet:
    return book.get_sheet_by_name(name, load_merged_cells=False)


def is_empty(row: Row) -> bool:
    return not any(row) and row.count(None) + row.count("") == len(row)
