"""Microsoft Excel input: reads xls, xlsx and ods files.

>>> import openpyxl
>>> book = openpyxl.Workbook()
>>> book.active.append(["Ann", 12])
>>> book.save("in.xlsx")
>>> show(step("ExcelInput", file={"name": "in.xlsx"}, spreadsheet_type="POI", fields=fields("name, age:Integer")))
name | age
Ann | 12
"""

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
    differences,
    locate,
    named,
    tag,
)
from pykitchen.core.log import Level
from pykitchen.formats.excel.addresses import Address
from pykitchen.formats.excel.cell_values import CellReader
from pykitchen.formats.excel.opening import readable
from pykitchen.formats.excel.reading import Row, Sheet, Workbook, is_empty
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import headers
from pykitchen.formats.text.typed import Repeats, injection_keys
from pykitchen.toolkit.files.selection import FileFields, FileList, Selection, names_in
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
    readers: list[CellReader]
    names: headers.FieldNames
    report: ErrorReport
    listed: Selection | None
    """The files, unless rows name them."""
    sheets_read = 0
    missing_sheet = ""
    """What is said of the last sheet that was not found."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(
            reads_files=named(*settings.files.names, unknown=settings.names_from_step),
            writes_files=named(settings.errors.missing_folder, settings.errors.lines_folder),
        )

    def start(self) -> None:
        settings = self.settings
        if not settings.fields:
            raise KettleError("No fields are defined. List one for each column that is to be read.")
        self.readers = [CellReader(each.field, settings.strict, settings.as_jxl) for each in settings.fields]
        self.names = headers.FieldNames(each.name for each in settings.fields)
        self.report = ErrorReport(settings.errors, self)
        self.listed = None if settings.names_from_step else settings.files.select()
        if self.listed and not self.listed.files:
            self.listed.require()

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        for file in self._files():
            if settings.to_result:
                self.add_result_file(file, comment="File was read by an Excel input step")
            book = Workbook(file, readable(file, settings.password))
            for name, area in self._areas(book):
                self.sheets_read += 1
                for batch in self._read(book, book.sheet(name, to_the_end=settings.skip_empty is False), area):
                    self.counts.input += len(batch)
                    self._tell_of_accents(batch)
                    yield batch
                    if 0 < settings.limit <= self.counts.input:
                        return
        if self.missing_sheet and not self.sheets_read and not settings.errors.ignored:
            raise KettleError(f'{self.missing_sheet}. To go on without any of the listed sheets, set "Ignore errors".')
        if not self.counts.input:
            yield self._described([reader.read([])[0] for reader in self.readers], None, "", pl.Series(dtype=pl.Int64))

    def _tell_of_accents(self, batch: Batch) -> None:
        if self.settings.as_jxl and self.log.level >= Level.Detailed:
            texts = (column.texts() for column in batch.columns if column.field.type == Type.STRING)
            if any(each.str.contains(r"[\x80-\xff]").any() for each in texts):
                self.log.detailed(f"{differences.ON_PURPOSE}accented text is decoded as the workbook says")

    def _files(self) -> list[File]:
        settings = self.settings
        if self.listed is None:
            return [locate(name) for _, name in names_in(self.read(settings.names_step or None), settings.name_field)]
        if not settings.errors.ignored:
            return self.listed.require()
        self.report.lacking(self.listed)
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
        settings = self.settings
        file = book.file
        repeats = Repeats(field.repeat for field in settings.fields)
        for numbers, rows in self._data_rows(file, sheet, area):
            values, failures = self._converted(book, sheet, area, numbers, rows)
            kept = self._kept(len(rows), [cell.row for cell, _ in failures])
            if len(kept) < len(rows):
                values = values.take(kept)
            if len(kept):
                yield self._described(
                    repeats.filled(values.columns), file, sheet.name, pl.Series(numbers).gather(kept) + 1
                )
            self._report(file, sheet.name, [(cell._replace(row=numbers[cell.row]), bad) for cell, bad in failures])

    def _converted(
        self, book: Workbook, sheet: Sheet, area: Area, numbers: Sequence[int], rows: list[Row]
    ) -> tuple[Batch, list[tuple[Address, Failure]]]:
        """The values, and the bad cells in order. Their rows count from the first of `rows`."""

        def early_dates(column: int) -> list[datetime | None]:
            return list(map(book.early_dates(sheet.name, column).get, numbers))

        columns = []
        failures = []
        cells = sheet.columns(rows, area.column, len(self.readers))
        for column, (reader, own) in enumerate(zip(self.readers, cells, strict=True), area.column):
            values, bad = reader.read(own, partial(early_dates, column))
            columns.append(values)
            failures += [(Address(failure.row, column), failure) for failure in bad]
        return Batch.of(columns), sorted(failures)

    def _data_rows(self, file: File, sheet: Sheet, area: Area) -> Iterator[tuple[Sequence[int], list[Row]]]:
        """The rows that count, with their positions in the sheet."""
        settings = self.settings
        start = max(area.row, 0)
        next(itertools.islice(sheet.rows, start, start), None)
        if settings.header:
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
            ends = any(empty) and (settings.stop_on_empty or settings.skip_empty is None)
            if any(empty):
                seen = empty[: empty.index(True) + 1] if ends else empty
                wanted = [not blank or settings.skip_empty is False for blank in seen]
                numbers = list(itertools.compress(numbers, wanted))
                rows = list(itertools.compress(rows, wanted))
            yield numbers, rows
            if ends:
                return

    def _check_header(self, file: File, sheet: Sheet, area: Area, header: Row, first: list[Row]) -> None:
        """Fail if the header and the first rows show that the sheet is not laid out as the step says."""
        settings = self.settings
        left = max(area.column, 0)
        problem = self.names.moved(header[left:])
        if problem:
            raise KettleError(f"{file}, sheet [{sheet.name}]: {problem}")
        if settings.errors.ignored and any(reader.field.type != Type.STRING for reader in self.readers):
            return  # a header among the rows is one of the errors that are ignored
        if len(settings.fields) == 1 and not area.name:
            return  # the first column of every sheet, whatever their layouts
        found = self.names.real_header(header[left:], (row[left:] for row in first), 0)
        if found is not None:
            row = max(area.row, 0) + 1 + found
            problem = headers.title_above(f"Set the sheet's start row to {row}.")
            raise KettleError(f"{file}, sheet [{sheet.name}], row {row + 1}: {problem}")

    def _kept(self, count: int, bad_rows: list[int]) -> pl.Series:
        settings = self.settings
        if bad_rows and not settings.errors.ignored:
            count = bad_rows[0]
        rows = pl.int_range(count, dtype=pl.UInt32, eager=True)
        if bad_rows and settings.errors.skip_lines:
            rows = rows.filter(~rows.is_in(bad_rows))
        return rows.head(settings.limit - self.counts.input) if settings.limit > 0 else rows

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
        settings = self.settings
        count = len(numbers)
        added = [
            Column.of(Field(settings.file_field, length=250), [str(file)]).repeated(count),
            Column.of(Field(settings.sheet_field, length=250), [sheet]).repeated(count),
            Column(Field(settings.sheet_row_field, Type.INTEGER, 10, 0), numbers),
            Column(
                Field(settings.row_field, Type.INTEGER, 10, 0), pl.int_range(count, eager=True) + self.counts.input + 1
            ),
        ]
        return Batch.of(
            [*columns, *(each for each in added if each.field.name), *settings.file_fields.columns(file, count)]
        )


def _place(file: File, sheet: str, cell: Address, field: str | None) -> str:
    return f"{file}, sheet [{sheet}], row {cell.row + 1}, cell {cell}, field [{field}]"
