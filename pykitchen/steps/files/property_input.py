"""Property input: the entries of Java properties files or INI files.

>>> write("app.properties", "colour=red")
>>> parts = [{"name": "setting", "column": "key"}, {"name": "choice", "column": "value"}]
>>> show(step("PropertyInput", file={"name": "app.properties"}, fields={"field": parts}))
setting | choice
colour | red
"""

import configparser
import re
from collections.abc import Iterator, Mapping

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, File, KettleError, Output, Tags, Trim, named, tag
from pykitchen.core import system
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import charsets, typed
from pykitchen.toolkit.files.selection import FileFields, FileList, beside
from pykitchen.toolkit.files.whole_files import WholeFiles, numbered
from pykitchen.values.bad_bytes import BadBytes

_NO_SECTION = "?"
_ENTRY = {"section": pl.String, "key": pl.String, "value": pl.String}


class PropertyField(FieldFormat):
    name: str = tag("name", "The field's name.", variables=True)
    column: str = tag("column", "What it holds: the key or the value.")
    repeat: bool = tag("repeat", "An empty value takes that of the row above.")


class Settings(Tags):
    files: FileList = tag("file", "The files.")
    names_in_field: bool = tag("filefield", "Rows name the files instead.")
    name_field: str = tag("filename_Field", "The field with the name.")
    kind: str = tag("file_type", "`property` or `ini`.")
    encoding: str = tag(
        "encoding", "An INI file's charset. Properties are ISO-8859-1.", default="UTF-8", variables=True
    )
    section: str = tag("section", "The one section to read; blank for all.", variables=True)
    expand: bool = tag("resolvevaluevariable", "Replace the variables in the values.")
    to_result: bool = tag("isaddresult", "Add the files to the result.", default=True)
    fields: tuple[PropertyField, ...] = tag("fields/field", "The fields to add.")
    limit: int = tag("limit", "Stop after this many rows.")
    add_name: bool = tag("include", "Add the file's name.")
    added_name: str = tag("include_field", "The field for it.", variables=True)
    add_number: bool = tag("rownum", "Add the row's number.")
    added_number: str = tag("rownum_field", "The field for it.", variables=True)
    number_by_file: bool = tag("resetrownumber", "It starts at 0 in each file.")
    add_section: bool = tag("ini_section", "Add the section's name.")
    added_section: str = tag("ini_section_field", "The field for it.", variables=True)
    file_fields: FileFields = tag(".", "Fields that describe the file.")


class PropertyInput(WholeFiles[Settings]):
    error_code = "PropertyInput001"
    repeats: typed.Repeats

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(*settings.files.names, unknown=settings.names_in_field))

    def run(self) -> Iterator[Output]:
        settings = self.settings
        self.repeats = typed.Repeats(each.repeat for each in settings.fields)
        if not settings.names_in_field:
            self.listed = settings.files.at_least_one()
        return self.each_file(settings.name_field, settings.limit)

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        settings = self.settings
        bad_bytes = BadBytes(tolerant=settings.section.isascii())
        entries = pl.DataFrame(self._entries(file, bad_bytes) if file else [], _ENTRY, orient="row")
        count = len(entries)
        columns = self.repeats.filled(self._values(entries, bad_bytes, file))
        if settings.add_name and settings.added_name:
            columns.append(Column.of(Field(settings.added_name, length=500), [str(file)] * count))
        if settings.add_number and settings.added_number:
            first = 0 if settings.number_by_file else self.counts.input + 1
            columns.append(numbered(settings.added_number, first, count))
        if settings.add_section and settings.added_section:
            columns.append(Column(Field(settings.added_section, length=500), entries["section"]))
        return beside(row, [*columns, *settings.file_fields.columns(file, count)], count)

    def _values(self, entries: pl.DataFrame, bad_bytes: BadBytes, file: File | None) -> list[Column]:
        settings = self.settings
        texts = [entries["value" if each.column.lower() == "value" else "key"] for each in settings.fields]
        fields = [each.field for each in settings.fields]
        parsed, failures = typed.parse(fields, texts)
        failures += bad_bytes.failures(fields, texts)
        if settings.add_section:
            failures += bad_bytes.failures([Field(settings.added_section)], [entries["section"]])
        if failures:
            first = failures[0]
            raise KettleError(f"{file}, key [{entries['key'][first.row]}], field [{first.field}]: {first.message}")
        return [column.but(trim=Trim.NONE) for column in parsed]

    def _entries(self, file: File, bad_bytes: BadBytes) -> list[tuple[str | None, str, str | None]]:
        settings = self.settings
        content = file.read_bytes()
        if settings.to_result:
            self.add_result_file(file, comment="File was read by a Property Input step")
        sections: Mapping[str, Mapping[str, str | None]]
        if "ini" in settings.kind.lower():
            sections = _ini(charsets.decoded(content, settings.encoding, file, bad_bytes), file)
            if settings.section:
                if settings.section not in sections:
                    raise KettleError(f"{file} has no section [{settings.section}]")
                sections = {settings.section: sections[settings.section]}
        else:
            sections = {"": system.read_properties(content, file)}
        expand = self.variables.expand if settings.expand else str
        return [
            (self.variables.expand(name) or None, key, value and expand(value))
            for name, section in sections.items()
            for key, value in section.items()
        ]


def _ini(content: str, file: File) -> dict[str, dict[str, str | None]]:
    """As Windows writes them: indenting means nothing. `${section/key}` stands for another entry."""
    parser = configparser.RawConfigParser(allow_no_value=True, strict=False, default_section="\0")
    parser.optionxform = str  # type: ignore[assignment, method-assign]
    try:
        parser.read_file([f"[{_NO_SECTION}]", *(line.strip() for line in re.split("\r\n?|\n", content))])
    except configparser.ParsingError as error:
        number, line = error.errors[0]
        raise KettleError(f"{file}, line {number - 1}: {line} is neither a [section] nor key=value") from None

    def resolved(value: str | None, section: str) -> str | None:
        def other(found: re.Match[str]) -> str:
            return parser.get(found[1] or section, found[2], fallback=None) or found[0]

        return value and re.sub(r"\$\{(?:([^}]*)/)?([^}/]+)\}", other, value)

    return {name: {key: resolved(value, name) for key, value in parser[name].items()} for name in parser.sections()}
