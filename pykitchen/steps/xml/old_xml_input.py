"""XML input, the deprecated one: a row for each repeating element, with values at positions below it.

>>> write("items.xml", '<shop><item id="7"><name>nut</name></item></shop>')
>>> number = {"name": "id", "positions": {"position": "A=id"}}
>>> name = {"name": "name", "positions": {"position": "E=name"}}
>>> place = {"file": {"name": "items.xml"}, "positions": {"position": ["shop", "item"]}}
>>> show(step("XMLInput", **place, fields={"field": [number, name]}))
id | name
7 | nut
"""

import sys
from collections.abc import Iterator, Sequence
from typing import NamedTuple, Self

import polars as pl
from lxml import etree

from pykitchen.api import Batch, Column, Effects, Field, File, KettleError, Step, Tags, tag
from pykitchen.formats.field_format import FieldFormat
from pykitchen.formats.text import typed
from pykitchen.formats.xml import documents
from pykitchen.model.xml import Node
from pykitchen.toolkit.files.selection import FileList
from pykitchen.toolkit.files.whole_files import numbered

Element = etree._Element


class Position(NamedTuple):
    """`E=name/2` is the second element of that name, `A=name` an attribute, and `R=` the text of the element so far."""

    kind: str
    name: str
    number: int

    @classmethod
    def read(cls, code: str) -> Self:
        kind, equals, rest = code.partition("=")
        name, _, number = rest.strip().partition("/")
        kind = kind.strip().upper()
        if not equals or kind not in ("E", "A", "R"):
            raise KettleError(f"The position [{code}] must begin with E=, A= or R=")
        return cls(kind, name, max(int(number), 1) if number.isdecimal() else 1)


class PositionedField(FieldFormat):
    way: tuple[str, ...] = tag("positions/position", "The way from the repeating element to its value.")
    repeat: bool = tag("repeat", "An empty value takes that of the row before.", default=True)


class Settings(Tags):
    no_effect = ("file_base_uri", "ignore_entities", "namespace_aware")

    files: FileList = tag("file", "The files.")
    way: tuple[str, ...] = tag(
        "positions/position", "The elements from the root to the one that repeats.", code="input_position"
    )
    fields: tuple[PositionedField, ...] = tag("fields/field", "The fields.")
    skip: int = tag("skip", "The elements to pass over in each file.")
    limit: int = tag("limit", "Stop one row before this many, as Kettle does.")
    add_name: bool = tag("include", "Add the file's name.")
    added_name: str = tag("include_field", "The field for it.")
    add_number: bool = tag("rownum", "Add the row's number.")
    added_number: str = tag("rownum_field", "The field for it.")
    stored_as = {"fields/field/positions": "field_position_code"}

    @classmethod
    def from_repository(cls, node: Node) -> Node:
        """A field's positions are stored as one text."""

        def parted(field: Node) -> Node:
            positions = filter(None, field.get("positions").split(","))
            return field.but(Node("positions", children=tuple(Node("position", each) for each in positions)))

        return node.but(Node("fields", children=tuple(map(parted, node.all("fields/field")))))


class OldXmlInput(Step[Settings]):
    files: list[File]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(reads_files=settings.files.names)

    def start(self) -> None:
        if not self.settings.way:
            raise KettleError("The step does not name the element that repeats")
        self.files = self.settings.files.at_least_one()

    def run(self) -> Iterator[Batch]:
        settings = self.settings
        repeats = typed.Repeats(each.repeat for each in settings.fields)
        most = max(settings.limit - 1, 1) if settings.limit > 0 else sys.maxsize
        for file in self.files:
            items = self._items(file)
            self.add_result_file(file, comment="File was read by an XML input step")
            items = items[: most - self.counts.input]
            columns, failures = typed.parse([each.field for each in settings.fields], list(self._texts(items)))
            if failures:
                raise KettleError(f"{file}, field [{failures[0].field}]: {failures[0].message}")
            yield self._counted(Batch.of(repeats.filled(columns), len(items)), file)
            if self.counts.input >= most:
                return

    def _items(self, file: File) -> list[Element]:
        root = documents.parse(file, comments=False).getroot()
        first, *others = self.settings.way
        found = _named([root], first)
        if found and not others:  # the positions then start above the root
            found = [etree.Element("document")]
            found[0].append(root)
        for name in others:
            found = _named(found[0].findall("*"), name) if found else []
        return found[max(self.settings.skip, 0) :]

    def _texts(self, items: Sequence[Element]) -> Iterator[pl.Series]:
        for field in self.settings.fields:
            way = [Position.read(code) for code in field.way]
            yield pl.Series([_value(item, way) for item in items], dtype=pl.String)

    def _counted(self, batch: Batch, file: File) -> Batch:
        settings = self.settings
        if settings.add_name:
            batch = batch.add(Column.of(Field(settings.added_name, length=100), [str(file)] * len(batch)))
        if settings.add_number:
            batch = batch.add(numbered(settings.added_number, self.counts.input + 1, len(batch)))
        self.counts.input += len(batch)
        return batch


def _named(elements: Sequence[Element], name: str) -> list[Element]:
    return [each for each in elements if documents.written_name(each).lower() == name.lower()]


def _value(element: Element, way: Sequence[Position]) -> str | None:
    for position in way:
        if position.kind == "E":
            found = _named(element.findall("*"), position.name)
            if len(found) < position.number:
                return None
            element = found[position.number - 1]
            continue
        value = _attribute(element, position.name) if position.kind == "A" else element.text
        if value is not None:
            return value
    return element.text if way and way[-1].kind == "E" else None


def _attribute(element: Element, name: str) -> str | None:
    prefix, _, local = name.rpartition(":")
    namespaces = {"xml": "http://www.w3.org/XML/1998/namespace", **element.nsmap}
    return element.get(f"{{{namespaces.get(prefix)}}}{local}" if prefix else local)
