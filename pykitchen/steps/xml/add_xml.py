"""Add XML: fields of each row as one element.

>>> parts = {"field": [{"name": "id", "attribute": True}, {"name": "item"}]}
>>> add = step("AddXML", valueName="xml", xml_repeat_element="line", file={"omitXMLheader": True}, fields=parts)
>>> show(grid("id, item", [("1", "nut")]), add)
id | item | xml
1 | nut | <line id="1"><item>nut</item></line>
"""

from dataclasses import dataclass, field

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Tags, always, tag
from pykitchen.formats.xml import markup
from pykitchen.values import text
from pykitchen.values.exact import each, without

_IN_TEXT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_IN_ATTRIBUTE = _IN_TEXT | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_KEYS = {
    "name": "OUTPUT_FIELD_NAME",
    "element": "OUTPUT_ELEMENT_NAME",
    "mask": "OUTPUT_FORMAT",
    "type": "OUTPUT_TYPE",
    "length": "OUTPUT_LENGTH",
    "precision": "OUTPUT_PRECISION",
    "currency": "OUTPUT_CURRENCY_SYMBOL",
    "decimal": "OUTPUT_DECIMAL_SYMBOL",
    "grouping": "OUTPUT_GROUPING_SYMBOL",
}


class Part(markup.Written, inject=_KEYS):
    if_null: str = tag("nullif", "The text for null.", inject="OUTPUT_NULL_STRING")
    is_attribute: bool = tag("attribute", "It is an attribute.", inject="OUTPUT_ATTRIBUTE")
    parent: str = tag(
        "attributeParentName",
        "Of this earlier element.",
        inject="OUTPUT_ATTRIBUTE_PARENT_NAME",
        code="field_attributeName",
    )


class Settings(Tags):
    result: str = tag("valueName", "The field to add.", inject="VALUE_NAME")
    root: str = tag("xml_repeat_element", "The element. A field of this name gives its text.", inject="ROOT_NODE")
    parts: tuple[Part, ...] = tag("fields/field", "The fields to write.")
    encoding: str = tag("encoding", "The charset that the declaration names.", inject="ENCODING")
    omit_header: bool = tag("file/omitXMLheader", "Write no declaration.", inject="OMIT_XML_HEADER")
    omit_nulls: bool = tag("file/omitNullValues", "Leave out what is null.", inject="OMIT_NULL_VALUES")


@dataclass
class _Element:
    """One element of each row."""

    name: str
    content: pl.Series
    """Null where the element is left out."""
    attributes: dict[str, pl.Series] = field(default_factory=dict)

    def set(self, name: str, values: pl.Series) -> None:
        self.attributes[name] = values.fill_null(self.attributes[name]) if name in self.attributes else values

    def texts(self) -> pl.Series:
        names = sorted(self.attributes, key=lambda name: (not name.startswith("xmlns"), name))
        attributes = [f' {name}="' + self.attributes[name] + '"' for name in names]
        head = markup.joined([f"<{self.name}", *attributes], len(self.content))
        is_empty = (self.content == "").fill_null(False)
        rest = (">" + self.content + f"</{self.name}>").set(is_empty, "/>")
        return head + rest


class AddXml(Operator[Settings]):
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        texts = self._root(batch).texts()
        if not settings.omit_header:
            texts = markup.declaration(settings.encoding) + texts
        charset = text.charset(settings.encoding or "UTF-8")
        if not charset.startswith("utf"):
            texts = each(texts, lambda value: markup.within(value, charset), pl.String)
        return batch.add(Column(Field(settings.result), texts))

    def _root(self, batch: Batch) -> _Element:
        root = _Element(markup.checked(self.settings.root), pl.Series())
        children: list[_Element | pl.Series] = []
        for part in self.settings.parts:
            entities = _IN_ATTRIBUTE if part.is_attribute else _IN_TEXT
            values = markup.escaped(self._texts(batch, part), entities, part.name)
            if not part.is_attribute:
                children.append(values if part.xml_name == root.name else _Element(part.xml_name, values))
                continue
            for child in children:
                if isinstance(child, _Element) and child.name == part.parent:
                    child.set(part.xml_name, values)
                    values = without(values, child.content.is_not_null())
            root.set(part.xml_name, values)  # in the rows where no child has taken it
        contents = (child.texts() if isinstance(child, _Element) else child for child in children)
        root.content = markup.joined(contents, len(batch))
        return root

    def _texts(self, batch: Batch, part: Part) -> pl.Series:
        column = batch[part.name].settled()
        if column.field.type.is_numeric:
            own = part.field.but(type=column.field.type, mask=part.mask or "#,##0.###")
            column = Column(own, column.stored)
        elif column.field.type.is_temporal and part.mask:
            column = column.but(mask=part.mask)
        texts = without(column.texts(), column.nulled().is_null())
        return texts if self.settings.omit_nulls else texts.fill_null(part.if_null)
