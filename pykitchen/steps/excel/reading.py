"""The sheets of an xls, xlsx or ods file, as rows of cells."""

import io
import itertools
from collections.abc import Iterator, Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from python_calamine import CalamineWorkbook, SheetTypeEnum

from pykitchen.api import File, KettleError
from pykitchen.steps.excel.book import XLS, XLSX
from pykitchen.steps.excel.opening import ZIP_MARK, book_class, explaining, readable

Row = Sequence[Any]

_CELLS_AT_ONCE = 200_000


class Sheet(NamedTuple):
    name: str
    rows: Iterator[Row]
    """From the top of the sheet, all of one width."""
    left: int
    """The column of each row's first cell."""
    width: int

    def chunks(self, size: int) -> Iterator[list[Row]]:
        size = min(size, _CELLS_AT_ONCE // max(self.width, 1))
        return iter(lambda: list(itertools.islice(self.rows, size)), [])

    def columns(self, rows: Sequence[Row], first: int, count: int) -> list[Sequence[Any]]:
        present = dict(
            enumerate(itertools.islice(zip(*rows, strict=True), max(first + count - self.left, 0)), self.left)
        )
        return [present.get(column) or [None] * len(rows) for column in range(first, first + count)]


class Workbook:
    def __init__(self, file: File, password: str) -> None:
        self.file, self.content = file, readable(file, password)
        with explaining(file):
            self.book = CalamineWorkbook.from_filelike(io.BytesIO(self.content))
        self.names = [sheet.name for sheet in self.book.sheets_metadata if sheet.typ == SheetTypeEnum.WorkSheet]

    def sheet(self, name: str, to_the_end: bool) -> Sheet:
        """`to_the_end`: with the empty rows that the file holds below the last value."""
        with explaining(self.file):
            sheet = self.book.get_sheet_by_name(name, load_merged_cells=False)
        rows: Iterator[Row] = sheet.iter_rows(empty_as_none=True) if sheet.start else iter(())
        if to_the_end:
            filled = sheet.end[0] + 1 if sheet.end else 0
            rows = itertools.chain(rows, itertools.repeat([None] * sheet.width, self._height(name) - filled))
        return Sheet(name, rows, sheet.start[1] if sheet.start else 0, sheet.width)

    def _height(self, name: str) -> int:
        """0 for the formats that we do not write; in ods files, Kettle leaves those rows out too."""
        with suppress(KettleError, ValueError, KeyError):
            book = book_class(XLSX if self.content.startswith(ZIP_MARK) else XLS)(self.content)
            return book.height_at(book.names.index(name))
        return 0


def is_empty(row: Row) -> bool:
    return not any(row) and row.count(None) + row.count("") == len(row)
