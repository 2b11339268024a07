"""XML input stream: a row for each tag, attribute and text of documents of any size.

>>> write("line.xml", '<line count="3">nut</line>')
>>> wanted = dict(includeDataTypeDescriptionField=True, includeXmlDataNameField=True, includeXmlDataValueField=True)
>>> show(step("XMLInputStream", filename="line.xml", nrRowsToSkip=1, rowLimit=4, **wanted))
xml_data_type_description | xml_data_name | xml_data_value
START_ELEMENT | line | null
ATTRIBUTE | count | 3
CHARACTERS | line | nut
"""

import codecs
from collections.abc import Callable, Iterable, Iterator
from itertools import chain
from operator import itemgetter
from typing import Any, NamedTuple

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, File, Step, Tags, Type, locate, named, tag
from pykitchen.formats.text import charsets
from pykitchen.formats.xml import documents
from pykitchen.formats.xml.events import KINDS, SLOTS, WIDTH, Events
from pykitchen.toolkit.files.selection import names_in
from pykitchen.values import text
from pykitchen.values.batch import ONE_ROW

_CHUNK = 1 << 17
_ENOUGH = 10_000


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


class Run(NamedTuple):
    """Events that follow each other in one document."""

    row: int
    file: str | None
    first: int
    """The number of the first one's row."""
    length: int


class XmlInputStream(Step[Settings]):
    done = False
    """The limit is reached."""

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=named(settings.file, unknown=settings.in_field or not settings.file))

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        for rows in self.read() if self.copy.has_input else [ONE_ROW]:
            sources: list[File | str]
            if settings.in_field:
                sources = rows[settings.source].texts().fill_null("").to_list() if len(rows) else []
            elif rows.fields.find(settings.file) is not None:
                sources = [locate(name) for _, name in names_in([rows], settings.file)]
            else:
                yield from self._batches(Batch.nulls(rows.fields, 1), [locate(settings.file)])
                return
            yield from self._batches(rows, sources)
            if self.done:
                return

    def _batches(self, rows: Batch, sources: list[File | str]) -> Iterator[Batch]:
        held: list[Any] = []
        runs: list[Run] = []
        for row, source in enumerate(sources):
            for events, run in self._runs(row, source):
                held += events
                runs.append(run)
                if self.done or len(held) >= _ENOUGH * WIDTH:
                    yield self._batch(rows, held, runs)
                    held = []
                    runs = []
                if self.done:
                    return
        yield self._batch(rows, held, runs)

    def _runs(self, row: int, source: File | str) -> Iterator[tuple[list[Any], Run]]:
        """One document's events, without those to skip and those behind the limit."""
        settings = self.settings
        reader = Events(
            documents.named(source),
            prefixes=settings.prefixes,
            trim=settings.trim,
            texts=settings.add_value,
            locations=settings.add_line or settings.add_column,
        )
        file_name = str(source) if isinstance(source, File) else None
        counted_before = self.counts.input
        seen = 0
        for events in reader.read([source] if isinstance(source, str) else self._texts(source)):
            self.stop.check()
            start = max(settings.skip - seen, 0)
            end = settings.limit - seen if settings.limit > 0 else len(events) // WIDTH
            kept = events[start * WIDTH : end * WIDTH]
            run = Run(row, file_name, first=seen + start + 1, length=len(kept) // WIDTH)
            seen += len(events) // WIDTH
            self.counts.input = counted_before + reader.count
            self.done = 0 < settings.limit <= seen
            yield kept, run

    def _texts(self, file: File) -> Iterator[str]:
        if self.settings.to_result:
            self.add_result_file(file, comment="File was read by an XML input stream step")
        with file.read() as stream:
            chunk, charset = charsets.without_mark(stream.read(_CHUNK), self.settings.encoding)
            decode = codecs.getincrementaldecoder(charset)(text.bad_character_rule()).decode
            line = 1
            while chunk:
                following = stream.read(_CHUNK)
                try:
                    content = decode(chunk, not following)
                except UnicodeDecodeError as error:
                    raise charsets.undecodable(error, charset, file, line) from None
                yield content
                chunk = following
                line += content.count("\n")

    def _batch(self, rows: Batch, events: list[Any], runs: list[Run]) -> Batch:
        settings = self.settings

        def slot(name: str) -> list[Any]:
            return events[SLOTS.index(name) :: WIDTH]

        def spread(values: Callable[[Run], Iterable[Any]]) -> Iterator[Any]:
            return chain.from_iterable(map(values, runs))

        def number(name: str) -> Field:
            return Field(name, Type.INTEGER, 10, 0)

        kinds = slot("kind")
        locations = slot("location")
        file_names = spread(lambda run: [run.file] * run.length)
        row_numbers = spread(lambda run: range(run.first, run.first + run.length))
        offered: list[tuple[bool, Field, Iterable[Any]]] = [
            (settings.add_file, Field(settings.file_field, length=256), file_names),
            (settings.add_number, number(settings.number_field), row_numbers),
            (settings.add_code, number(settings.code_field), kinds),
            (settings.add_kind, Field(settings.kind_field, length=25), map(KINDS.get, kinds)),
            (settings.add_line, number(settings.line_field), map(itemgetter(0), locations)),
            (settings.add_column, number(settings.column_field), map(itemgetter(1), locations)),
            (settings.add_id, number("xml_element_id"), slot("id")),
            (settings.add_parent_id, number("xml_parent_element_id"), slot("parent_id")),
            (settings.add_level, number("xml_element_level"), slot("level")),
            (settings.add_path, Field("xml_path", length=1024), slot("path")),
            (settings.add_parent_path, Field("xml_parent_path", length=1024), slot("parent_path")),
            (settings.add_name, Field("xml_data_name", length=settings.length), slot("name")),
            (settings.add_value, Field("xml_data_value", length=settings.length), slot("value")),
        ]
        positions = pl.Series(list(spread(lambda run: [run.row] * run.length)), dtype=pl.UInt32)
        return rows.take(positions).add(*(Column.of(field, cells) for wanted, field, cells in offered if wanted))
