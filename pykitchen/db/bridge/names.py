"""How Kettle spells SQL for a connection that goes through the bridge."""

import re
from collections.abc import Mapping
from typing import Any

from pykitchen.db import databases
from pykitchen.db.bridge import kinds
from pykitchen.db.bridge.route import Route
from pykitchen.db.column_types import ColumnTypes
from pykitchen.db.names import Names
from pykitchen.model.connection import Connection
from pykitchen.values.fields import Field, Type

_UNKNOWN = "UNKNOWN"
"""What Kettle suggests where it has no type."""
_PLAIN = re.compile(r"[\w$#:]+")
_PART = r"""(?:"[^"]+"|`[^`]+`|\[[^\]]+\]|[\w$#]+)"""
_QUOTED = re.compile(rf"""(?=.*["`\[]){_PART}(?:\.{_PART})*""")
"""A name in which the user has set the quotes."""


class _StatedTypes(ColumnTypes):
    """Those of a type's entry in `column_types.toml`."""

    def __init__(self, stated: Mapping[str, Any]) -> None:
        self._stated = stated
        self.fine_moment = self.fine_moment if stated["Timestamp"] == _UNKNOWN else stated["Timestamp"]

    def faithful(self, field: Field, has_booleans: bool) -> str:
        suggested = super().faithful(field, has_booleans)
        return "VARBINARY(1000)" if suggested == _UNKNOWN else suggested

    def of(self, field: Field, has_booleans: bool) -> str:
        forms = self._stated.get(_category(field, has_booleans), self._stated["String"])
        if isinstance(forms, str):
            return forms
        form = [form for least, form in forms.items() if int(least) <= max(field.length, -1)][-1]
        return str(form).format(length=field.length, scale=field.precision, digits=field.length + field.precision)


def _category(field: Field, has_booleans: bool) -> str:
    if field.type == Type.BOOLEAN and not has_booleans:
        return "flag"
    if field.type not in (Type.NUMBER, Type.BIGNUMBER):
        return str(field.type.value)
    if field.precision == 0:
        return f"{field.type.value} whole"
    return f"{field.type.value} {'with' if field.precision > 0 else 'without'} scale"


class BridgeNames(Names):
    """Names get quotes only where Kettle sets them, so the database folds the others in its own way."""

    def __init__(self, connection: Connection) -> None:
        self.route = Route.of(connection)
        kind = self.route.kind
        self.kind = kind
        native = _native_names(self.route)
        self.syntax = native.syntax
        self.date_function = native.date_function
        self.system_prefixes = native.system_prefixes
        self.quotes = kind.quote, kind.quote
        self.reserved = frozenset((kind.entry_in("reserved_words.toml") or "").split())
        self.reserved_case = str.lower if kind.reserved_in_lower_case else str.upper
        self.truncation = kind.truncation
        stated = kind.entry_in("column_types.toml")
        self.column_types = _StatedTypes(stated) if stated else native.column_types
        super().__init__(connection)

    def quote(self, name: str) -> str:
        spelled = self._forced(name)
        if _QUOTED.fullmatch(spelled):
            return spelled
        if _PLAIN.fullmatch(name) and not self.is_reserved(name) and not self._is_exact(name):
            return spelled
        return self.delimited(self.spellings(name)[-1])

    def qualified(self, schema: str, name: str) -> str:
        schema = schema or self.connection.attribute("PREFERRED_SCHEMA_NAME")
        qualifying = self.kind.qualifying
        if qualifying == "none":
            return self.quote(name)
        if qualifying == "quoted" and schema:
            return self._combined(self._always_quoted, schema, name)
        if qualifying == "dotted" and not schema and re.fullmatch(r"\w+\.\w+", name):
            schema, name = name.split(".")
        return super().qualified(schema, name)

    def readable(self, name: str, schema: str | None = None) -> str:
        return self.quote(name) if schema is None else self.qualified(schema, name)

    def _always_quoted(self, name: str) -> str:
        quoted = self.quote(name)
        return self.delimited(quoted) if _PLAIN.fullmatch(quoted) else quoted


def _native_names(route: Route) -> type[Names]:
    """Those of the same database, if it has a folder of its own: its literals and comments are the same."""
    kind = kinds.of_url(route.url) or route.kind
    database = databases.of_type(kind.type)
    found: type[Names] = database.load(database.names) if database and database.names else Names
    return found
