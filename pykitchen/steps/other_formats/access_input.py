"""Access input: reads a table of .mdb and .accdb files.

>>> from pyopenvba import AccessDatabase, ColumnSpec
>>> shop = AccessDatabase.create_new("shop.accdb")
>>> _ = shop.create_table("items", [ColumnSpec("Item", "Text", size=20)]).insert_row({"Item": "nut"})
>>> _ = shop.save()
>>> item = {"name": "item", "attribut": "Item", "type": "String"}
>>> show(step("AccessInput", file={"name": "shop.accdb"}, table_name="items", fields={"field": item}))
item
nut
"""

import importlib.util
import sys
from collections.abc import Iterator, Sequence
from functools import partial
from typing import TYPE_CHECKING

import polars as pl

from pykitchen.api import (
    Batch,
    Column,
    Effects,
    Failure,
    Field,
    File,
    MissingExtra,
    Output,
    Rejected,
    Step,
    Tags,
    locate,
    named,
    tag,
)
from pykitchen.formats.text import typed
from pykitchen.toolkit.files.selection import FileFields, FileList, beside, names_in
from pykitchen.toolkit.files.whole_files import numbered
from pykitchen.values.batch import ONE_ROW
from pykitchen.values.exact import row_numbers

if TYPE_CHECKING:
    from pykitchen.formats.access import Table


class TableField(typed.InputField):
    name: str = tag("name", "The field's name.", variables=True, inject="FIELD_NAME")
    column: str = tag("attribut", "Its column.", variables=True, inject="FIELD_COLUMN")
    repeat: bool = tag("repeat", "Null takes the value of the row before.", inject="FIELD_REPEAT")


class Settings(Tags):
    files: FileList = tag("file", "The files.")
    names_in_field: bool = tag("filefield", "Rows name the files instead.", inject="ACCEPT_FILE_NAMES")
    name_field: str = tag("filename_Field", "The field with the name.", inject="ACCEPT_FILE_FIELD")
    table: str = tag("table_name", "The table.", variables=True, required=True, inject="TABLENAME")
    fields: tuple[TableField, ...] = tag("fields/field", "The fields to add.")
    limit: int = tag("limit", "Stop after the row with this number.", inject="ROW_LIMIT")
    to_result: bool = tag("isaddresult", "Add the files to the result.", default=True, inject="ADD_FILES_TO_RESULT")
    add_name: bool = tag("include", "Add the file's name.", inject="INCLUDE_FILENAME")
    added_name: str = tag("include_field", "The field for it.", variables=True, inject="FILENAME_FIELD")
    add_table: bool = tag("tablename", "Add the table's name.", inject="INCLUDE_TABLENAME")
    added_table: str = tag("tablename_field", "The field for it.", variables=True, inject="TABLENAME_FIELD")
    add_number: bool = tag("rownum", "Add the row's number.", inject="INCLUDE_ROW_NUMBER")
    added_number: str = tag("rownum_field", "The field for it.", variables=True, inject="ROW_NUMBER_FIELD")
    each_file: bool = tag("resetrownumber", "Number the rows of each file anew, from 0.", inject="ROW_NUMBER_BY_FILE")
    file_fields: FileFields = tag(".", "Fields that describe the file.")

    def validate(self) -> None:
        if not importlib.util.find_spec("pyopenvba"):
            raise MissingExtra("Access input", "access")


class AccessInput(Step[Settings]):
    error_code = "AccessInput001"
    injection_replaces_lists = True
    listed: list[File]
    number = 1
    """That of the next row."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.names_in_field))

    def start(self) -> None:
        self.listed = [] if self.settings.names_in_field else self.settings.files.select().require()

    def run(self) -> Iterator[Output]:
        settings = self.settings
        repeats = typed.Repeats(each.repeat for each in settings.fields)
        end = settings.limit + 1 if settings.limit > 0 else sys.maxsize
        for row, file in self._sources():
            table = self._opened(file)
            for found in table.batches([each.column for each in settings.fields]):
                found = found.slice(0, end - self.number)
                columns, failures = self._converted(found)
                rows = beside(row, repeats.filled(columns), len(found))
                if failures:
                    yield self._rejected(row, file, failures)
                    rows = rows.filter(~row_numbers(len(rows)).is_in([each.row for each in failures]))
                yield self._counted(rows, file, table.name)
                if self.number >= end:
                    return

    def _sources(self) -> Iterator[tuple[Batch, File]]:
        if not self.settings.names_in_field:
            return ((ONE_ROW, file) for file in self.listed)
        return ((row, locate(name)) for row, name in names_in(self.read(), self.settings.name_field))

    def _opened(self, file: File) -> "Table":
        from pykitchen.formats.access import Table

        if self.settings.each_file:
            self.number = 0
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by an Access input step")
        return Table(file, self.settings.table)

    def _converted(self, found: Batch) -> tuple[list[Column], list[Failure]]:
        pairs = zip(self.settings.fields, found.fields, strict=True)
        readers = [partial(_as_field, wanted.field, stored) for wanted, stored in pairs]
        return typed.convert(readers, (column.stored for column in found.columns))

    @staticmethod
    def _rejected(row: Batch, file: File, failures: Sequence[Failure]) -> Rejected:
        """The row that named the file, once for each bad row in it."""
        firsts = [of_row[0] for of_row in typed.by_row(failures).values()]
        return Rejected(row, [Failure(0, f"{file}, field [{each.field}]: {each.message}") for each in firsts])

    def _counted(self, rows: Batch, file: File, table: str) -> Batch:
        settings = self.settings
        count = len(rows)
        added = []
        if settings.add_name:
            added.append(Column.of(Field(settings.added_name, length=250), [str(file)] * count))
        if settings.add_table:
            added.append(Column.of(Field(settings.added_table, length=250), [table] * count))
        if settings.add_number:
            added.append(numbered(settings.added_number, self.number, count))
        self.number += count
        self.counts.input += count
        return rows.add(*added, *settings.file_fields.columns(file, count))


def _as_field(wanted: Field, stored: Field, values: pl.Series) -> Column:
    """As in Kettle, the field's mask and trim type have no part in the conversion."""
    return Column(wanted, Column(stored.but(name=wanted.name), values).to(wanted.type))
