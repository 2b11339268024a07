"""What SQLite's catalogue says about the effects of writing to a table."""

import re

from pykitchen.db.catalogue import Catalogue, Kind, Storage, name_of
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.fields import Type


class SQLiteReader(CatalogueReader):
    def catalogue(self, table: Table) -> Catalogue:
        name = self._names(table)[1] if "." not in self.session.syntax.code(table.sql) else ""
        parts = self._ask("SELECT type, sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE", name)
        kinds, code = {kind for kind, _ in parts}, self.session.syntax.code(" ".join(sql or "" for _, sql in parts))
        references = bool(self._ask("PRAGMA foreign_keys")[0][0])
        plain = "table" in kinds and "trigger" not in kinds and not re.search(r"\b(CONFLICT|VIRTUAL|AS)\b", code)
        declared = {
            row[0]: row[1:] for row in self._ask("SELECT lower(name), type, pk FROM pragma_table_info(?)", name)
        }
        unique = [[column for column, (_, place) in declared.items() if place]]
        for index, partial in self._ask('SELECT name, partial FROM pragma_index_list(?) WHERE "unique"', name):
            columns = self._ask("SELECT coalesce(lower(name), '*') FROM pragma_index_info(?)", index)
            unique.append([column for (column,) in columns] + ["*"] * (partial or "COLLATE" in code))
        return Catalogue(
            {
                name_of(column): _storage(column, "COLLATE" in code, *declared[name_of(column)])
                for column in table.columns
                if name_of(column) in declared
            },
            isolated=plain and not references,
            triggers=not plain,
            unique=unique,
        )


def _storage(column: TableColumn, collated: bool, declared: str, key_place: int) -> Storage:
    """The declared type gives the column's affinity."""
    kind, declared = column.field.type, declared.upper()
    if "INT" in declared:
        return Storage(Kind.DECIMAL, 0, generated=bool(key_place) and declared == "INTEGER")
    if re.search("CHAR|CLOB|TEXT", declared):
        return Storage(Kind.TEXT if collated else Kind.EXACT_TEXT)
    kinds = {Type.NUMBER: Kind.DOUBLE, Type.DATE: Kind.MILLISECONDS, Type.BOOLEAN: Kind.BOOLEAN}
    return Storage(kinds.get(kind, Kind.OTHER))
