"""Microsoft Excel input: reads xls, xlsx and ods files."""

import itertools
from collections.abc import Iterator, Sequence
from datetime import datetime
from functools import partial

import polars as pl

from pykitchen.api import (
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    File,
    KettleError,
    Password,
    Step,
    Tags,
    Type,
    locate,
    named,
    tag,
)
from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.cell_values import CellReader
from pykitchen.formats.excel.opening import readable
from pykitchen.formats.excel.reading import Row, Sheet, Workbook, is_empty
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import headers
from pykitchen.formats.text.typed import injection_keys, repeat_down
from pykitchen.toolkit.files.selection import FileFields, FileList, names_in
from pykitchen.toolkit.text.text_errors import ErrorReport
from pykitchen.toolkit.text.text_settings import Errors


class CellField(FieldFormat, inject=injection_keys("")):
    repeat: bool = tag("repeat", "An empty cell takes the value above it.", inject="REPEAT")


class Area(Tags):
    name: str = tag("name", "The sheet. If it is the only one and blank, all sheets.", inject="SHEET_NAME")
    row: int = tag("startrow", "The first row, counted from 0.", inject="SHEET_START_ROW")
    column: int = tag("startcol", "The first column, counted from 0.", inject="SHEET_START_COL")


class Settings(Tags):
    no_effect = ("encoding", "rownum_field")

    files: FileList = tag("file", "The files.")
    names_from_step: bool = tag("accept_filenames", "Rows name the files instead.")
    names_step: str = tag("accept_stepname", "The step that sends them.")
    name_field: str = tag("accept_field", "The field with the name.")
    to_result: bool = tag("add_to_result_filenames", "Add the files to the result.", default=True)
    engine: str = tag("spreadsheet_type", "Kettle's library; it decides how times are read.", inject="SPREADSHEET_TYPE")
    password: Password = tag("password", "The password that opens the files.")
    areas: tuple[Area, ...] = tag("sheets/sheet", "The sheets to read; without any, all.")
    header: bool = tag("header", "The first row of each holds no data.")
    skip_empty: bool | None = tag("noempty", "Leave out empty rows. If this is missing, the first ends the sheet.")
    stop_on_empty: bool = tag("stoponempty", "An empty row ends the sheet.")
    limit: int = tag("limit", "Stop after this many rows.")
    fields: tuple[CellField, ...] = tag("fields/field", "The fields, one for each column.")
    strict: bool = tag("strict_types", "A cell of another type than its field is an error.")
    errors: Errors = tag(".", "What becomes of bad values and missing files.")
    file_field: str = tag("filefield", "Field for the file.")
    sheet_field: str = tag("sheetfield", "For the sheet.")
    sheet_row_field: str = tag("sheetrownumfield", "For the row's number in its sheet.")
    row_field: str = tag("rownumfield", "For its number in the output.")
    file_fields: FileFields = tag(".", "Fields that describe the file.")

    @property
    def as_jxl(self) -> bool:
        return self.engine not in ("POI", "SAX_POI", "ODS")


class ExcelInput(Step[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            reads_files=named(*s.files.names, unknown=s.names_from_step),
            writes_files=named(s.errors.missing_folder, s.errors.lines_folder),
        )

    def start(self) -> None:
        s = self.settings
        if not s.fields:
            raise KettleError("No fields are defined. List one for each column that is to be read.")
        self.readers = [CellReader(each.field, s.strict, s.as_jxl) for each in s.fields]
        self.names = headers.FieldNames(each.name for each in s.fields)
        self.missing_sheet = ""
        """What is said of the last sheet that was not found."""
        self.sheets_read = 0
        self.report = ErrorReport(s.errors, self)
        self.listed = None if s.names_from_step else s.files.select()
        if self.listed and not self.listed.files:
            self.listed.require()

    def run(self) -> Iterator[Batch]:
        s = self.settings
        for file in self._files():
            if s.to_result:
                self.add_result_file(file, comment="File was read by an Excel input step")
            book = Workbook(file, readable(file, s.password))
            for name, area in self._areas(book):
                self.sheets_read += 1
                for batch in self._read(book, book.sheet(name, to_the_end=s.skip_empty is False), area):
                    self.counts.input += len(batch)
                    yield batch
                    if 0 < s.limit <= self.counts.input:
                        return
        if self.missing_sheet and not self.sheets_read and not s.errors.ignored:
            raise KettleError(f'{self.missing_sheet}. To go on without any of the listed sheets, set "Ignore errors".')
        if not self.counts.input:
            yield self._described([reader.read([])[0] for reader in self.readers], None, "", pl.Series(dtype=pl.Int64))

    def _files(self) -> list[File]:
        s = self.settings
        if self.listed is None:
            return [locate(name) for _, name in names_in(self.read(s.names_step or None), s.name_field)]
        if not s.errors.ignored:
            return self.listed.require()
        for choice in self.listed.missing:
            self.report.missing(choice.file, "This file does not exist")
        for choice in self.listed.unmatched:
            self.report.missing(choice.file, "This file was not accessible")
        return self.listed.files

    def _areas(self, book: Workbook) -> Iterator[tuple[str, Area]]:
        areas = self.settings.areas or (Area(name="", row=0, column=0),)
        if len(areas) == 1 and not areas[0].name:
            yield from ((name, areas[0]) for name in book.names)
            return
        folded = str if self.settings.as_jxl else str.lower
        for area in areas:
            if name := next((name for name in book.names if folded(name) == folded(area.name)), None):
                yield name, area
            else:
                self.missing_sheet = f"{book.file} has no sheet [{area.name}], only: {', '.join(book.names)}"
                self.log.basic(self.missing_sheet)

    def _read(self, book: Workbook, sheet: Sheet, area: Area) -> Iterator[Batch]:
        s, file = self.settings, book.file
        above: dict[int, Column] = {}

        def early_dates(position: int, numbers: Sequence[int]) -> list[datetime | None]:
            return list(map(book.early_dates(sheet.name, area.column + position).get, numbers))

        for numbers, rows in self._data_rows(file, sheet, area):
            cells = sheet.columns(rows, area.column, len(s.fields))
            read = [reader.read(cells[n], partial(early_dates, n, numbers)) for n, reader in enumerate(self.readers)]
            failures = sorted((f.row, position, f) for position, (_, bad) in enumerate(read) for f in bad)
            kept = self._kept(len(rows), [row for row, _, _ in failures])
            values = Batch.of(column for column, _ in read)
            columns = (values if len(kept) == len(rows) else values.take(kept)).columns
            if len(kept):
                for position in (position for position, field in enumerate(s.fields) if field.repeat):
                    columns[position] = above[position] = repeat_down(columns[position], above.get(position))
                yield self._described(columns, file, sheet.name, pl.Series(numbers).gather(kept) + 1)
            located = [(Address(numbers[row], area.column + position), f) for row, position, f in failures]
            self._report(file, sheet.name, located)

    def _data_rows(self, file: File, sheet: Sheet, area: Area) -> Iterator[tuple[Sequence[int], list[Row]]]:
        """The rows that count, with their positions in the sheet."""
        s, start = self.settings, max(area.row, 0)
        next(itertools.islice(sheet.rows, start, start), None)
        if s.header:
            header = next(sheet.rows, ())
            first = list(itertools.islice(sheet.rows, headers.FIRST_ROWS))
            self._check_header(file, sheet, area, header, first)
            sheet = sheet._replace(rows=itertools.chain(first, sheet.rows))
            start += 1
        for rows in sheet.chunks(self.batch_rows):
            self.stop.check()
            numbers: Sequence[int] = range(start, start + len(rows))
            start += len(rows)
            empty = [] if all(map(any, rows)) else list(map(is_empty, rows))
            ends = any(empty) and (s.stop_on_empty or s.skip_empty is None)
            if any(empty):
                seen = empty[: empty.index(True) + 1] if ends else empty
                wanted = [not blank or s.skip_empty is False for blank in seen]
                numbers, rows = list(itertools.compress(numbers, wanted)), list(itertools.compress(rows, wanted))
            yield numbers, rows
            if ends:
                return

    def _check_header(self, file: File, sheet: Sheet, area: Area, header: Row, first: list[Row]) -> None:
        """Fail if the header and the first rows show that the sheet is not laid out as the step says."""
        s, left = self.settings, max(area.column, 0)
        problem = self.names.moved(header[left:])
        if problem:
            raise KettleError(f"{file}, sheet [{sheet.name}]: {problem}")
        if s.errors.ignored and any(reader.field.type != Type.STRING for reader in self.readers):
            return  # a header among the rows is one of the errors that are ignored
        if len(s.fields) == 1 and not area.name:
            return  # the first column of every sheet, whatever their layouts
        found = self.names.real_header(header[left:], (row[left:] for row in first), 0)
        if found is not None:
            row = max(area.row, 0) + 1 + found
            problem = headers.title_above(f"Set the sheet's start row to {row}.")
            raise KettleError(f"{file}, sheet [{sheet.name}], row {row + 1}: {problem}")

    def _kept(self, count: int, bad_rows: list[int]) -> pl.Series:
        s = self.settings
        rows = pl.int_range(bad_rows[0] if bad_rows and not s.errors.ignored else count, dtype=pl.UInt32, eager=True)
        if bad_rows and s.errors.skip_lines:
            rows = rows.filter(~rows.is_in(bad_rows))
        return rows.head(s.limit - self.counts.input) if s.limit > 0 else rows

    def _report(self, file: File, sheet: str, failures: list[tuple[Address, Failure]]) -> None:
        for cell, failure in failures:
            message = f"{_place(file, sheet, cell, failure.field)}: {failure.message}"
            if not self.settings.errors.ignored:
                raise KettleError(message)
            self.log.basic(f"Warning: {message}")
        if failures:
            lines = sorted({cell.row + 2 for cell, _ in failures})  # the report takes one off
            self.report.bad_lines(file.parent.child(f"{file.name}_{sheet}"), lines)

    def _described(self, columns: list[Column], file: File | None, sheet: str, numbers: pl.Series) -> Batch:
        s, count = self.settings, len(numbers)
        added = [
            Column.of(Field(s.file_field, length=250), [str(file)]).repeated(count),
            Column.of(Field(s.sheet_field, length=250), [sheet]).repeated(count),
            Column(Field(s.sheet_row_field, Type.INTEGER, 10, 0), numbers),
            Column(Field(s.row_field, Type.INTEGER, 10, 0), pl.int_range(count, eager=True) + self.counts.input + 1),
        ]
        return Batch.of([*columns, *(each for each in added if each.field.name), *s.file_fields.columns(file, count)])


def _place(file: File, sheet: str, cell: Address, field: str | None) -> str:
    return f"{file}, sheet [{sheet}], row {cell.row + 1}, cell {cell}, field [{field}]"
