"""What SQLite's catalogue says about the effects of writing to a table."""

import re
from collections.abc import Iterator

from pykitchen.db.catalogue import Catalogue, Kind, Storage, name_of
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.fields import Type


class SQLiteReader(CatalogueReader):
    def catalogue(self, table: Table) -> Catalogue:
        name = self._names(table)[1] if "." not in self.session.syntax.code(table.sql) else ""
        parts = self._ask("SELECT type, sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE", name)
        kinds = {kind for kind, _ in parts}
        code = self.session.syntax.code(" ".join(sql or "" for _, sql in parts))
        references = bool(self._ask("PRAGMA foreign_keys")[0][0])
        plain = "table" in kinds and "trigger" not in kinds and not re.search(r"\b(CONFLICT|VIRTUAL|AS)\b", code)
        is_collated = "COLLATE" in code
        described = self._ask("SELECT lower(name), type, pk FROM pragma_table_info(?)", name)
        declared = {column: (kind, key_place) for column, kind, key_place in described}
        primary_key = [column for column, _, key_place in described if key_place]
        storage = {
            name_of(column): _storage(column, is_collated, *declared[name_of(column)])
            for column in table.columns
            if name_of(column) in declared
        }
        unique = [primary_key, *self._unique_indexes(name, is_collated)]
        return Catalogue(storage, isolated=plain and not references, triggers=not plain, unique=unique)

    def _unique_indexes(self, table: str, is_collated: bool) -> Iterator[list[str]]:
        for index, partial in self._ask('SELECT name, partial FROM pragma_index_list(?) WHERE "unique"', table):
            rows = self._ask("SELECT coalesce(lower(name), '*') FROM pragma_index_info(?)", index)
            columns = [column for (column,) in rows]
            yield [*columns, "*"] if partial or is_collated else columns


def _storage(column: TableColumn, collated: bool, declared: str, key_place: int) -> Storage:
    """The declared type gives the column's affinity."""
    kind = column.field.type
    declared = declared.upper()
    if "INT" in declared:
        return Storage(Kind.DECIMAL, 0, generated=bool(key_place) and declared == "INTEGER")
    if re.search("CHAR|CLOB|TEXT", declared):
        return Storage(Kind.TEXT if collated else Kind.EXACT_TEXT)
    kinds = {Type.NUMBER: Kind.DOUBLE, Type.DATE: Kind.MILLISECONDS, Type.BOOLEAN: Kind.BOOLEAN}
    return Storage(kinds.get(kind, Kind.OTHER))
