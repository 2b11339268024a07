"""YAML input: a row for each document, or for each item of a document that is a list."""

from collections.abc import Iterator, Sequence
from datetime import UTC, date, datetime, time
from typing import Any

import yaml

from pykitchen.api import Column, Effects, Field, File, KettleError, Type, named, tag
from pykitchen.formats.json import columns
from pykitchen.formats.json.reading import MOST_DEPTH, TOO_DEEP
from pykitchen.formats.json.writing import as_text
from pykitchen.formats.text import charsets
from pykitchen.toolkit.files.documents import DocumentField, DocumentInput, DocumentTags, Source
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

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(reads_files=named(unknown=s.is_file or s.is_url) if s.in_field else s.files.names)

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
                items = document if isinstance(document, list) else [] if document is None else [document]
                keys = [field.key for field in self.settings.fields]
                if keys and items is document and not any(isinstance(each, dict) and keys[0] in each for each in items):
                    keys[0] = ""  # the first field takes whole items
                yield [[_at(item, key) for item in items] for key in keys] or [items]
        except (yaml.YAMLError, ValueError) as error:
            reason = " ".join(str(error).replace('in "<unicode string>", ', "at ").split())
            raise KettleError(f"{origin} is not YAML that can be read: {reason}") from None

    def column(self, field: DocumentField, cells: Sequence[Any]) -> Column:
        if field.type == Type.BINARY and all(cell is None or isinstance(cell, bytes) for cell in cells):
            return Column.of(field.field, cells)
        if not field.type.is_temporal:
            return columns.column(field.field, [c if isinstance(c, int | float) else _text(c) for c in cells])
        written = columns.column(field.field, [None if isinstance(cell, date) else _text(cell) for cell in cells])
        typed = from_python(field.field, [_instant(cell) if isinstance(cell, date) else None for cell in cells])
        return Column(field.field, typed.stored.fill_null(written.stored))


def _check_size(text: str, origin: object) -> None:
    """Refuses deep nesting, and aliases that multiply or contain themselves, before anything is built."""
    opened, sizes, count = list[tuple[str | None, int]](), dict[str | None, int](), 0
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


def _at(item: Any, key: str) -> Any:
    return item if not key else item.get(key) if isinstance(item, dict) else None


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
