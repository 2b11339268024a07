"""Property input: the entries of Java properties files or INI files."""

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

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(*s.files.names, unknown=s.names_in_field))

    def run(self) -> Iterator[Output]:
        s = self.settings
        self.above: dict[int, Column] = {}
        if not s.names_in_field:
            self.listed = s.files.select().require()
            if not self.listed:
                raise KettleError(f"No file was found at: {', '.join(s.files.names)}")
        return self.each_file(s.name_field, s.limit)

    def rows_of(self, file: File | None, row: Batch) -> Batch:
        s = self.settings
        bad_bytes = BadBytes(tolerant=s.section.isascii())
        entries = pl.DataFrame(
            self._entries(file, bad_bytes) if file else [],
            dict.fromkeys(("section", "key", "value"), pl.String),
            orient="row",
        )
        texts = [entries["value" if each.column.lower() == "value" else "key"] for each in s.fields]
        fields = [each.field for each in s.fields]
        parsed, failures = typed.parse(fields, texts)
        failures += bad_bytes.failures(fields, texts)
        if s.add_section:
            failures += bad_bytes.failures([Field(s.added_section)], [entries["section"]])
        if failures:
            row_number, message, field, *_ = failures[0]
            raise KettleError(f"{file}, key [{entries['key'][row_number]}], field [{field}]: {message}")
        columns, count = [column.but(trim=Trim.NONE) for column in parsed], len(entries)
        for position, each in enumerate(s.fields):
            if each.repeat and count:
                columns[position] = self.above[position] = typed.repeat_down(
                    columns[position], self.above.get(position)
                )
        added = [
            (s.add_name, Column.of(Field(s.added_name, length=500), [str(file)] * count)),
            (s.add_number, numbered(s.added_number, 0 if s.number_by_file else self.counts.input + 1, count)),
            (s.add_section, Column(Field(s.added_section, length=500), entries["section"])),
        ]
        columns += [column for wanted, column in added if wanted and column.field.name]
        return beside(row, [*columns, *s.file_fields.columns(file, count)], count)

    def _entries(self, file: File, bad_bytes: BadBytes) -> list[tuple[str | None, str, str | None]]:
        s, content = self.settings, file.read_bytes()
        if s.to_result:
            self.add_result_file(file, comment="File was read by a Property Input step")
        sections: Mapping[str, Mapping[str, str | None]]
        if "ini" in s.kind.lower():
            sections = _ini(charsets.decoded(content, s.encoding, file, bad_bytes), file)
            if s.section and s.section not in sections:
                raise KettleError(f"{file} has no section [{s.section}]")
            sections = {s.section: sections[s.section]} if s.section else sections
        else:
            sections = {"": system.read_properties(content, file)}
        expand = self.variables.expand if s.expand else str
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
