"""XML input stream: a row for each tag, attribute and text of documents of any size."""

import codecs
from collections.abc import Iterator
from typing import Any

import polars as pl

from pykitchen.api import Batch, Column, Field, File, Step, Tags, Type, locate, tag
from pykitchen.steps.files import charsets
from pykitchen.steps.files.selection import names_in
from pykitchen.steps.xml import documents
from pykitchen.steps.xml.events import Event, Events, Kind
from pykitchen.values import text
from pykitchen.values.batch import ONE_ROW

_CHUNK = 1 << 17
_ENOUGH = 10_000
_DESCRIPTIONS = {kind.value: kind.name for kind in Kind}


class Settings(Tags):
    no_effect = tuple(
        f"xml{name}Field"
        for name in ("ElementID", "ParentElementID", "ElementLevel", "Path", "ParentPath", "DataName", "DataValue")
    )

    file: str = tag("filename", "The file, or the incoming field that names it.", variables=True)
    in_field: bool = tag("sourceFromInput", "Incoming rows hold the XML.")
    source: str = tag("sourceFieldName", "The field that does.")
    to_result: bool = tag("addResultFile", "Add the files to the result.")
    skip: int = tag("nrRowsToSkip", "Rows to pass over in each document.", variables=True)
    limit: int = tag("rowLimit", "Stop at this row of a document.", variables=True)
    length: int = tag("defaultStringLen", "The length of the name and value fields.", default=1024, variables=True)
    encoding: str = tag("encoding", "The charset.", default="UTF-8", variables=True)
    prefixes: bool = tag("enableNamespaces", "Keep prefixes, and give rows for namespaces.")
    trim: bool = tag("enableTrim", "Trim texts, and pass over blank ones.")
    add_file: bool = tag("includeFilenameField", "Add the file's name.")
    file_field: str = tag("filenameField", "The field for it.", default="xml_filename", variables=True)
    add_number: bool = tag("includeRowNumberField", "Add the row's number.")
    number_field: str = tag("rowNumberField", "The field for it.", default="xml_row_number", variables=True)
    add_code: bool = tag("includeDataTypeNumericField", "Add the kind of event as a number.")
    code_field: str = tag("dataTypeNumericField", "The field for it.", default="xml_data_type_numeric", variables=True)
    add_kind: bool = tag("includeDataTypeDescriptionField", "Add it as a word.")
    kind_field: str = tag(
        "dataTypeDescriptionField", "The field for it.", default="xml_data_type_description", variables=True
    )
    add_line: bool = tag("includeXmlLocationLineField", "Add the line.")
    line_field: str = tag("xmlLocationLineField", "The field for it.", default="xml_location_line", variables=True)
    add_column: bool = tag("includeXmlLocationColumnField", "Add the column.")
    column_field: str = tag(
        "xmlLocationColumnField", "The field for it.", default="xml_location_column", variables=True
    )
    add_id: bool = tag("includeXmlElementIDField", "Add `xml_element_id`.")
    add_parent_id: bool = tag("includeXmlParentElementIDField", "Add `xml_parent_element_id`.")
    add_level: bool = tag("includeXmlElementLevelField", "Add `xml_element_level`.")
    add_path: bool = tag("includeXmlPathField", "Add `xml_path`.")
    add_parent_path: bool = tag("includeXmlParentPathField", "Add `xml_parent_path`.")
    add_name: bool = tag("includeXmlDataNameField", "Add `xml_data_name`.")
    add_value: bool = tag("includeXmlDataValueField", "Add `xml_data_value`.")


class _Held:
    """Events that wait to become a batch, with their incoming rows, files and numbers."""

    def __init__(self) -> None:
        self.events: list[Event] = []
        self.rows: list[int] = []
        self.files: list[str | None] = []
        self.numbers: list[int] = []


class XmlInputStream(Step[Settings]):
    def run(self) -> Iterator[Batch]:
        s = self.settings
        for rows in self.read() if self.copy.has_input else [ONE_ROW]:
            named_by_rows = rows.fields.find(s.file) is not None
            if not (s.in_field or named_by_rows):
                yield from self._batches(
                    rows.slice(0, 1) if len(rows) else Batch.nulls(rows.fields, 1), [locate(s.file)]
                )
                return
            if s.in_field:
                sources = rows[s.source].texts().fill_null("").to_list() if len(rows) else []
            else:
                sources = [locate(name) for _, name in names_in([rows], s.file)]
            self.done = False
            yield from self._batches(rows, sources)
            if self.done:
                return

    def _batches(self, rows: Batch, sources: list[File | str]) -> Iterator[Batch]:
        s, held = self.settings, _Held()
        for row, source in enumerate(sources):
            reader, before, counted = Events(documents.named(source), s.prefixes, s.trim), 0, self.counts.input
            for events in reader.read([source] if isinstance(source, str) else self._texts(source)):
                self.stop.check()
                if not s.add_value:
                    events = [event for event in events if event[0] not in (Kind.CHARACTERS, Kind.CDATA)]
                start = max(s.skip - before, 0)
                wanted = events[start : s.limit - before if s.limit > 0 else None]
                held.events += wanted
                held.rows += [row] * len(wanted)
                held.files += [None if isinstance(source, str) else str(source)] * len(wanted)
                held.numbers += range(before + start + 1, before + start + len(wanted) + 1)
                before, self.counts.input = before + len(events), counted + reader.count
                self.done = 0 < s.limit <= before
                if self.done or len(held.events) >= _ENOUGH:
                    yield self._batch(rows, held)
                    held = _Held()
                if self.done:
                    return
        yield self._batch(rows, held)

    def _texts(self, file: File) -> Iterator[str]:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by an XML input stream step")
        with file.read() as stream:
            chunk, charset = charsets.without_mark(stream.read(_CHUNK), self.settings.encoding)
            decode, line = codecs.getincrementaldecoder(charset)(text.bad_character_rule()).decode, 1
            while chunk:
                following = stream.read(_CHUNK)
                try:
                    content = decode(chunk, not following)
                except UnicodeDecodeError as error:
                    raise charsets.undecodable(error, charset, file, line) from None
                yield content
                chunk, line = following, line + content.count("\n")

    def _batch(self, rows: Batch, held: _Held) -> Batch:
        s = self.settings
        kinds, lines, columns, places, names, values = zip(*held.events, strict=True) if held.events else [()] * 6
        ids, parent_ids, levels, paths, parent_paths, _ = zip(*places, strict=True) if places else [()] * 6

        def number(name: str) -> Field:
            return Field(name, Type.INTEGER, 10, 0)

        offered: list[tuple[bool, Field, Any]] = [
            (s.add_file, Field(s.file_field, length=256), held.files),
            (s.add_number, number(s.number_field), held.numbers),
            (s.add_code, number(s.code_field), map(int, kinds)),
            (s.add_kind, Field(s.kind_field, length=25), map(_DESCRIPTIONS.get, kinds)),
            (s.add_line, number(s.line_field), lines),
            (s.add_column, number(s.column_field), columns),
            (s.add_id, number("xml_element_id"), ids),
            (s.add_parent_id, number("xml_parent_element_id"), parent_ids),
            (s.add_level, number("xml_element_level"), levels),
            (s.add_path, Field("xml_path", length=1024), paths),
            (s.add_parent_path, Field("xml_parent_path", length=1024), parent_paths),
            (s.add_name, Field("xml_data_name", length=s.length), names),
            (s.add_value, Field("xml_data_value", length=s.length), values),
        ]
        added = (Column.of(field, cells) for wanted, field, cells in offered if wanted)
        return rows.take(pl.Series(held.rows, dtype=pl.UInt32)).add(*added)
