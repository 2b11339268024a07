"""Load file content in memory: a row for each file.

>>> write("note.txt", "Hello")
>>> parts = [{"name": "text", "element_type": "content"}, {"name": "bytes", "element_type": "size"}]
>>> show(step("LoadFileInput", file={"name": "note.txt"}, fields={"field": parts}))
text | bytes
Hello | 5
"""

from collections.abc import Iterator

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Field,
    File,
    KettleError,
    Output,
    Tags,
    Trim,
    Type,
    named,
    tag,
)
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import charsets
from pykitchen.toolkit.files.selection import FileFields, FileList, beside
from pykitchen.toolkit.files.whole_files import WholeFiles, numbered


class Element(FieldFormat):
    no_effect = ("repeat",)

    element: str = tag("element_type", "What it holds: the content or the size.")

    @property
    def is_size(self) -> bool:
        return self.element.lower() == "size"

    @property
    def field(self) -> Field:
        return super().field.but(type=Type.INTEGER) if self.is_size and self.type == Type.NONE else super().field


class Settings(Tags):
    files: FileList = tag("file", "The files.")
    names_in_field: bool = tag("IsInFields", "Rows name the files instead.")
    name_field: str = tag("DynamicFilenameField", "The field with the name.")
    skip_empty: bool = tag("IsIgnoreEmptyFile", "An empty file gives no row.")
    skip_missing: bool = tag("IsIgnoreMissingPath", "Nor does a missing one.")
    to_result: bool = tag("addresultfile", "Add the files to the result.")
    encoding: str = tag("encoding", "The charset; blank for the default.", variables=True)
    fields: tuple[Element, ...] = tag("fields/field", "The fields to add.")
    limit: int = tag("limit", "Stop after this many rows.")
    add_name: bool = tag("include", "Add the file's name.")
    added_name: str = tag("include_field", "The field for it.", variables=True)
    add_number: bool = tag("rownum", "Add the row's number.")
    added_number: str = tag("rownum_field", "The field for it.", variables=True)
    file_fields: FileFields = tag(".", "Fields that describe the file.")


class LoadFileInput(WholeFiles[Settings]):
    error_code = "LoadFileInput001"

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.names_in_field))

    def start(self) -> None:
        if not self.settings.names_in_field:
            self.listed = self.settings.files.select().require()

    def run(self) -> Iterator[Output]:
        return self.each_file(self.settings.name_field, self.settings.limit)

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        settings = self.settings
        if file is None or (settings.skip_missing and not file.exists()):
            return self._no_rows(row)
        content = file.read_bytes()
        if settings.skip_empty and not content:
            return self._no_rows(row)
        columns = [self._value(each, content, file) for each in settings.fields]
        if settings.to_result:
            self.add_result_file(file, comment="File was read by a LoadFileInput step")
        return self._described(row, columns, file, 1)

    def _no_rows(self, row: Batch) -> Batch:
        return self._described(row, [Column.of(each.field, []) for each in self.settings.fields], None, 0)

    def _described(self, row: Batch, columns: list[Column], file: File | None, count: int) -> Batch:
        settings = self.settings
        if settings.add_name:
            columns.append(Column.of(Field(settings.added_name, length=250), [str(file)] * count))
        if settings.add_number:
            columns.append(numbered(settings.added_number, self.counts.input + 1, count))
        return beside(row, [*columns, *settings.file_fields.columns(file, count)], count)

    def _value(self, element: Element, content: bytes, file: File) -> Column:
        field = element.field
        encoding = self.settings.encoding
        if field.type == Type.BINARY and field.trim == Trim.NONE and not element.is_size:
            return Column.of(field, [content])
        text = str(len(content)) if element.is_size else charsets.decoded(content, encoding, file)
        try:
            return Column(field, Column.parsed(field.but(encoding=encoding), [text]).stored)
        except BadRows as bad:
            raise KettleError(f"{file}, field [{field.name}]: {bad}") from None
