"""YAML input: a row for each document, or for each item of a document that is a list.

>>> write("items.yaml", "- {item: nut, count: 3}\\n- {item: bolt, count: 2}")
>>> item = {"name": "item", "path": "item", "type": "String"}
>>> count = {"name": "count", "path": "count", "type": "Integer"}
>>> show(step("YamlInput", file={"name": "items.yaml"}, fields={"field": [item, count]}))
item | count
nut | 3
bolt | 2
"""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Any

import yaml

from pykitchen.api import Column, Field, File, KettleError, Type, tag
from pykitchen.formats.json import columns
from pykitchen.formats.json.reading import MOST_DEPTH, TOO_DEEP
from pykitchen.formats.json.writing import as_text
from pykitchen.formats.text import charsets
from pykitchen.toolkit.files.documents import DocumentField, DocumentInput, DocumentTags, Source, Values
from pykitchen.values.python import from_python

MOST_EXPANSION = 1_000_000
"""The values that the aliases of one text may stand for."""

_Loader: Any = getattr(yaml, "CSafeLoader", yaml.SafeLoader)


class KeyField(DocumentField):
    no_effect = ("repeat",)

    key: str = tag("path", "Its key; blank for the whole document.", variables=True)


class Settings(DocumentTags):
    no_effect = ("validating", "encoding")

    fields: tuple[KeyField, ...] = tag("fields/field", "The fields to add.")


class YamlInput(DocumentInput[Settings]):
    error_code = "YamlInput001"

    def count(self, rows: int) -> None:
        self.counts.output += rows

    def cells(self, source: Source) -> Iterator[Sequence[Sequence[Any]]]:
        if isinstance(source, File) and not self.opened(source):
            return
        origin = source if isinstance(source, File) else "The text"
        text = charsets.decoded(source.read_bytes(), "UTF-8", source) if isinstance(source, File) else source or ""
        try:
            _check_size(text, origin)
            for document in yaml.load_all(text, _Loader):
                yield self._of_document(document)
        except (yaml.YAMLError, ValueError) as error:
            reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
            raise KettleError(f"{origin} is not YAML that can be read: {reason}") from None

    def _of_document(self, document: Any) -> list[list[Any]]:
        keys = [field.key for field in self.settings.fields]
        if isinstance(document, list):
            items = document
            if keys and not any(isinstance(item, dict) and keys[0] in item for item in items):
                keys[0] = ""  # the first field takes whole items
        else:
            items = [] if document is None else [document]
        return [_cells(items, key) for key in keys] or [items]

    def column(self, field: DocumentField, cells: Values) -> Column:
        if field.type == Type.BINARY and all(cell is None or isinstance(cell, bytes) for cell in cells):
            return Column.of(field.field, cells)
        if not field.type.is_temporal:
            plain = [cell if isinstance(cell, int | float) else _text(cell) for cell in cells]
            return columns.column(field.field, plain)
        written = columns.column(field.field, [None if isinstance(cell, date) else _text(cell) for cell in cells])
        typed = from_python(field.field, [_instant(cell) if isinstance(cell, date) else None for cell in cells])
        return Column(field.field, typed.stored.fill_null(written.stored))


def _check_size(text: str, origin: object) -> None:
    """Refuses deep nesting, and aliases that multiply or contain themselves, before anything is built."""
    opened: list[tuple[str | None, int]] = []
    """The anchor of each open collection, and the count at its start."""
    sizes: dict[str | None, int] = {}
    count = 0
    for written, event in enumerate(yaml.parse(text, _Loader), 1):
        count += sizes.get(event.anchor, 1) if isinstance(event, yaml.AliasEvent) else 1
        if isinstance(event, yaml.CollectionStartEvent):
            opened.append((event.anchor, count))
            sizes[event.anchor] = 2 * MOST_EXPANSION
        elif isinstance(event, yaml.CollectionEndEvent):
            anchor, before = opened.pop()
            sizes[anchor] = count - before
        if len(opened) > MOST_DEPTH:
            raise KettleError(f"{origin} {TOO_DEEP}")
        if count - written > MOST_EXPANSION:
            raise KettleError(f"{origin} has aliases that stand for more than {MOST_EXPANSION:,} values")


def _cells(items: list[Any], key: str) -> list[Any]:
    if not key:
        return items
    return [item.get(key) if isinstance(item, dict) else None for item in items]


def _instant(moment: date) -> datetime:
    """YAML's times are in UTC unless they say otherwise."""
    whole = moment if isinstance(moment, datetime) else datetime.combine(moment, time())
    return whole if whole.tzinfo else whole.replace(tzinfo=UTC)


def _text(value: Any, inner: bool = False) -> str | None:
    if isinstance(value, dict):
        return "{" + ",".join(f"{key}:  {_text(item, True) or ''}" for key, item in value.items()) + "}"
    if isinstance(value, list) and inner:
        return "[" + ", ".join(_text(item, True) or "null" for item in value) + "]"
    if isinstance(value, list):
        return yaml.safe_dump(value, default_flow_style=None, allow_unicode=True, sort_keys=False)
    if isinstance(value, date):
        return str(from_python(Field("", Type.DATE), [_instant(value)]).java_texts()[0])
    return value.decode("iso-8859-1") if isinstance(value, bytes) else as_text(value)
