"""What a JDBC driver's metadata say about a database's objects."""

from typing import Any, NamedTuple

from pykitchen.db.bridge import cells

_PLAIN_TYPES = ("TABLE", "BASE TABLE")
_RESTRICTING = ("1", "3")
"""JDBC's rules for foreign keys that change no row."""


class Place(NamedTuple):
    """A table, as the database spells it."""

    schema: str | None
    name: str
    type: str

    @property
    def is_table(self) -> bool:
        return self.type in _PLAIN_TYPES


class Objects:
    """Its methods are called inside the session's `using`."""

    def __init__(self, metadata: Any) -> None:
        self._metadata = metadata

    def listing(self, kind: str) -> list[tuple[str, ...]]:
        """As `Listings` describes them."""
        if kind in ("catalogs", "schemas"):
            return [("", name) for (name,) in cells.texts(getattr(self._metadata, kind)())]
        if kind == "procedures":
            return list(map(tuple, cells.texts(self._metadata.procedures())))
        if kind == "primary_keys":
            return [(*table, column) for table in self.listing("tables") for column in self._primary_key(*table)]
        types = {"tables": _PLAIN_TYPES, "views": ["VIEW"], "synonyms": ["SYNONYM"]}[kind]
        return [(schema, name) for schema, name, _ in cells.texts(self._metadata.tables(None, "%", types))]

    def named(self, schema: str, name: str) -> list[Place]:
        """Without a schema, that in the session's own, or else all with this name."""
        listed = cells.texts(self._metadata.tables(schema or None, name, None))
        places = [Place(owner or None, found, kind) for owner, found, kind in listed if found.lower() == name.lower()]
        own = str(self._metadata.schema()) if len(places) > 1 and not schema else schema
        return [place for place in places if place.schema == own] or places

    def columns(self, place: Place) -> tuple[set[str], set[str]]:
        """Those that the database numbers, and those that it computes."""
        numbered = set()
        computed = set()
        for table, name, default, is_numbered, is_computed in cells.texts(self._metadata.columns(*place[:2])):
            if table != place.name:
                continue
            if is_numbered == "YES" or "next" in default.lower():
                numbered.add(name.lower())
            elif is_computed == "YES":
                computed.add(name.lower())
        return numbered, computed

    def unique_indexes(self, place: Place, plain_columns: set[str]) -> list[set[str]]:
        indexes: dict[str, set[str]] = {}
        for index, column, condition in cells.texts(self._metadata.uniqueIndexes(*place[:2])):
            if index or column:  # other rows hold statistics
                is_plain = column.lower() in plain_columns and not condition
                indexes.setdefault(index, set()).add(column.lower() if is_plain else "*")
        return list(indexes.values())

    def has_dependent_rows(self, place: Place) -> bool:
        """Whether a foreign key leads back to the table, or passes its writes on."""
        keys = cells.texts(self._metadata.referringKeys(*place[:2]))
        return any(table == place.name or not set(rules) <= set(_RESTRICTING) for table, *rules in keys)

    def _primary_key(self, schema: str, table: str) -> list[str]:
        columns = cells.texts(self._metadata.primaryKey(schema or None, table))
        return [name for name, _ in sorted(columns, key=lambda column: int(column[1] or 0))]
