"""The parameters and results of SOAP calls, and the types that Kettle gives them."""

import base64
from collections.abc import Callable, Sequence
from datetime import date, datetime, time
from decimal import Decimal
from typing import Any
from xml.sax.saxutils import escape

from lxml import etree

from pykitchen.api import Column, Field, KettleError, Tags, Type, tag
from pykitchen.formats.xml import documents
from pykitchen.values.python import from_python

_READERS: dict[str, tuple[Type, Callable[[str], Any]]] = {
    "string": (Type.STRING, str),
    "int": (Type.INTEGER, int),
    "integer": (Type.INTEGER, int),
    "short": (Type.INTEGER, int),
    "double": (Type.NUMBER, float),
    "decimal": (Type.BIGNUMBER, Decimal),
    "boolean": (Type.BOOLEAN, lambda text: text.strip().lower() in ("true", "1")),
    "date": (Type.DATE, lambda text: date.fromisoformat(text.strip()[:10])),
    "time": (Type.DATE, lambda text: time.fromisoformat(text.strip()[:8])),
    "datetime": (Type.DATE, lambda text: datetime.fromisoformat(text.strip())),
    "base64binary": (Type.BINARY, base64.b64decode),
}
"""For Kettle any other type is complex, even `long` and `float`: its value is XML."""
_MASKS = {"date": "yyyy-MM-dd", "time": "HH:mm:ss", "datetime": "yyyy-MM-dd'T'HH:mm:ss"}


class Parameter(Tags):
    field: str = tag("name", "The field.")
    name: str = tag("wsName", "Its name in the service.")
    type: str = tag("xsdType", "Its type there.")

    @property
    def is_complex(self) -> bool:
        return self.type.lower() not in _READERS

    def contents(self, column: Column) -> list[str | None]:
        """The values, as what stands between the tags."""
        return [None if text is None else self._content(text.strip()) for text in self._texts(column)]

    def _texts(self, column: Column) -> list[str | None]:
        column = Column(column.field.but(lazy=False), column.nulled())
        kind = column.field.type
        if self.type == "boolean":
            return Column(Field("", Type.BOOLEAN), column.to(Type.BOOLEAN)).java_texts().to_list()
        if self.type in _MASKS or (self.type == "dateTime" and kind.is_temporal and not column.field.mask):
            return Column(Field("", Type.DATE, mask=_MASKS[self.type.lower()]), column.to(Type.DATE)).texts().to_list()
        if self.type == "base64Binary" and kind == Type.BINARY:
            return [None if value is None else base64.b64encode(value).decode() for value in column.values]
        texts = column.texts()
        return (texts.str.replace_all(",", ".") if kind == Type.NUMBER else texts).to_list()

    def _content(self, text: str) -> str:
        """Kettle escapes nothing, so users escape by themselves. That is kept, but only a complex type is markup."""
        if "<" not in text and "&" not in text:
            return text
        try:
            parsed = documents.parse(f'<a xmlns:ns="ns" xmlns:xsi="xsi">{text}</a>').getroot()
        except KettleError:
            return escape(text)
        return text if self.is_complex or not len(parsed) else escape(text)

    def value(self, element: etree._Element) -> Any:
        if self.is_complex:
            return as_text(element)
        kind, read = _READERS[self.type.lower()]
        text = documents.text_in(element)
        try:
            return read(text) if text.strip() or kind == Type.STRING else None
        except (ValueError, ArithmeticError):
            raise KettleError(f"The service gave [{text}] for [{self.name}], which is no {self.type}") from None

    def column(self, values: Sequence[Any]) -> Column:
        return from_python(
            Field(self.field, Type.STRING if self.is_complex else _READERS[self.type.lower()][0]), values
        )


def as_text(element: etree._Element) -> str:
    """An element alone, with a line for each of its children."""
    etree.indent(element, space="   ")
    return etree.tostring(element, encoding="unicode", with_tail=False) + "\n"
