"""The sheets of an xls, xlsx or ods file, as rows of cells."""

import io
import itertools
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property
from typing import Any, NamedTuple

from python_calamine import CalamineSheet, CalamineWorkbook, SheetTypeEnum

from pykitchen.api import File, KettleError
from pykitchen.steps.excel.book import XLS, XLSX
from pykitchen.steps.excel.opening import ZIP_MARK, book_class, explaining, readable

Row = Sequence[Any]

SMALL_BYTES = 1 << 20
"""No sheet of such a file is worth reading in sections."""
_CELLS_AT_ONCE = 200_000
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
    def __init__(self, file: File, password: str) -> None:
        self.file, self.content = file, readable(file, password)
        self._is_large = self.content.startswith(ZIP_MARK) and len(self.content) > SMALL_BYTES
        with explaining(file):
            self.names = [each.name for each in self._outline().sheets_metadata if each.typ == SheetTypeEnum.WorkSheet]

    @cached_property
    def _whole(self) -> CalamineWorkbook:
        """It holds copies of the file."""
        return _opened(self.content)

    def _outline(self) -> CalamineWorkbook:
        if self._is_large:
            from pykitchen.steps.excel import xlsx_sections

            with suppress(*_FOR_CALAMINE_ONLY):
                return _opened(xlsx_sections.outline(self.content))
        return self._whole

    def sheet(self, name: str, to_the_end: bool) -> Sheet:
        """`to_the_end`: with the empty rows that the file holds below the last value."""
        parts = self._parts(name)
        first = next(parts)
        rows = self._rows(name, itertools.chain([first], parts), to_the_end)
        return Sheet(name, itertools.chain.from_iterable(rows), first.end[1] + 1 if first.end else 0)

    def _parts(self, name: str) -> Iterator[CalamineSheet]:
        with explaining(self.file):
            for book in self._books(name):
                yield book.get_sheet_by_name(name, load_merged_cells=False)

    def _books(self, name: str) -> Iterable[CalamineWorkbook]:
        if self._is_large:
            from pykitchen.steps.excel import xlsx_sections

            with suppress(*_FOR_CALAMINE_ONLY):
                if sections := xlsx_sections.sections(self.content, name):
                    return map(_opened, sections)
        return [self._whole]

    def _rows(self, name: str, parts: Iterator[CalamineSheet], to_the_end: bool) -> Iterator[Iterable[Row]]:
        height = 0
        for part in parts:
            if not (part.start and part.end):
                continue
            top, left = part.start
            if top < height:
                raise KettleError(f"{self.file}, sheet [{name}]: the rows are out of order. Save it again.")
            yield itertools.repeat((), top - height)
            lazily = itertools.islice(part.iter_rows(empty_as_none=True), top, None)  # it begins at the sheet's top
            rows = part.to_python(empty_as_none=True) if height else lazily
            yield ([*[None] * left, *row] for row in rows) if left else rows
            height = part.end[0] + 1
        yield itertools.repeat((), self._height(name) - height if to_the_end else 0)

    def _height(self, name: str) -> int:
        """0 for the formats that we do not write; in ods files, Kettle leaves those rows out too."""
        with suppress(KettleError, ValueError, KeyError):
            book = book_class(XLSX if self.content.startswith(ZIP_MARK) else XLS)(self.content)
            return book.height_at(book.names.index(name))
        return 0


def _opened(content: bytes) -> CalamineWorkbook:
    return CalamineWorkbook.from_filelike(io.BytesIO(content))


def is_empty(row: Row) -> bool:
    return not any(row) and row.count(None) + row.count("") == len(row)
