"""Add XML: fields of each row as one element."""

from dataclasses import dataclass, field

import polars as pl

from pykitchen.api import NOTHING, Batch, Column, Field, Operator, Tags, always, tag
from pykitchen.formats.xml import markup
from pykitchen.values import text
from pykitchen.values.exact import each, without

_IN_TEXT = {"&": "&amp;", "<": "&lt;", ">": "&gt;", "\r": "&#13;"}
_IN_ATTRIBUTE = _IN_TEXT | {'"': "&quot;", "\n": "&#10;", "\t": "&#9;"}
_KEYS = {"name": "FIELD_NAME", "element": "ELEMENT_NAME", "mask": "FORMAT", "type": "TYPE", "length": "LENGTH"}
_KEYS |= {"precision": "PRECISION"} | {sign: f"{sign.upper()}_SYMBOL" for sign in ("currency", "decimal", "grouping")}


class Part(markup.Written, inject={name: f"OUTPUT_{key}" for name, key in _KEYS.items()}):
    if_null: str = tag("nullif", "The text for null.", inject="OUTPUT_NULL_STRING")
    is_attribute: bool = tag("attribute", "It is an attribute.", inject="OUTPUT_ATTRIBUTE")
    parent: str = tag("attributeParentName", "Of this earlier element.", inject="OUTPUT_ATTRIBUTE_PARENT_NAME")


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
        head = markup.joined([f"<{self.name}", *(f' {n}="' + self.attributes[n] + '"' for n in names)], len(self))
        rest = (">" + self.content + f"</{self.name}>").set((self.content == "").fill_null(False), "/>")
        return head + rest

    def __len__(self) -> int:
        return len(self.content)


class AddXml(Operator[Settings]):
    effects = always(NOTHING)

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        root = _Element(markup.checked(s.root), pl.Series())
        children: list[_Element | pl.Series] = []
        for part in s.parts:
            values = markup.escaped(
                self._texts(batch, part), _IN_ATTRIBUTE if part.is_attribute else _IN_TEXT, part.name
            )
            if not part.is_attribute:
                children.append(values if part.xml_name == s.root else _Element(part.xml_name, values))
                continue
            for child in children:
                if isinstance(child, _Element) and child.name == part.parent:
                    child.set(part.xml_name, values)
                    values = without(values, child.content.is_not_null())
            root.set(part.xml_name, values)
        root.content = markup.joined((c.texts() if isinstance(c, _Element) else c for c in children), len(batch))
        texts = markup.declaration(s.encoding) * (not s.omit_header) + root.texts()
        if not (charset := text.charset(s.encoding or "UTF-8")).startswith("utf"):
            texts = each(texts, lambda value: markup.within(value, charset), pl.String)
        return batch.add(Column(Field(s.result), texts))

    def _texts(self, batch: Batch, part: Part) -> pl.Series:
        column = batch[part.name].settled()
        if column.field.type.is_numeric:
            own = part.field.but(type=column.field.type, mask=part.mask or "#,##0.###")
            column = Column(own, column.stored)
        elif column.field.type.is_temporal and part.mask:
            column = column.but(mask=part.mask)
        texts = without(column.texts(), column.nulled().is_null())
        return texts if self.settings.omit_nulls else texts.fill_null(part.if_null)
