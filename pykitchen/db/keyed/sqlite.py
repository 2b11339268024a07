"""Keyed SQL for SQLite. A statement costs no round trip there, so only Python's work is saved."""

import itertools
import re
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import polars as pl

from pykitchen.db.keyed import cells
from pykitchen.db.keyed.catalogue import Catalogue, Kind, Storage, name_of
from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.session import Row
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field, Type


class SQLiteDialect(Dialect):
    errors_abort = False
    has_limit = True
    has_sequences = False
    numbered_unknown_key = 1
    views_named = "SELECT sql FROM sqlite_master WHERE type = 'view' AND lower(name) IN ({names})"

    def _read_catalogue(self, table: Table) -> Catalogue:
        name = self._names(table)[1] if "." not in self.code(table.sql) else ""
        parts = self._ask("SELECT type, sql FROM sqlite_master WHERE tbl_name = ? COLLATE NOCASE", name)
        kinds, code = {kind for kind, _ in parts}, self.code(" ".join(sql or "" for _, sql in parts))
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

    def twins(self, table: Table, column: TableColumn, texts: pl.Series) -> pl.Series | None:
        """Its collations are BINARY, NOCASE and RTRIM."""
        return texts.str.to_lowercase().str.strip_chars_end(" ")

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        asked, found, sql = [], [], self.limited(sql, limit)
        with self.session.using(), closing(self.session.driver.cursor()) as cursor:
            for number, parameters in enumerate(self.session.parameters(given)):
                self.session._send(cursor, sql, parameters)
                for row in itertools.islice(cursor, limit or None):
                    asked.append(number)
                    found.append(row)
        rows = cells.read(fields, found)
        return None if rows is None else Answers.of(fields, asked, rows)

    def _cells(self, sql: str, parameters: Row, limit: int = 0) -> Sequence[Sequence[Any]]:
        """Without the work of finding the result's types."""
        with self.session.using(), closing(self.session.driver.cursor()) as cursor:
            self.session._send(cursor, sql, parameters)
            return list(itertools.islice(cursor, limit or None))


def _storage(column: TableColumn, collated: bool, declared: str, key_place: int) -> Storage:
    """The declared type gives the column's affinity."""
    kind, declared = column.field.type, declared.upper()
    if "INT" in declared:
        return Storage(Kind.DECIMAL, 0, generated=bool(key_place) and declared == "INTEGER")
    if re.search("CHAR|CLOB|TEXT", declared):
        return Storage(Kind.TEXT if collated else Kind.EXACT_TEXT)
    kinds = {Type.NUMBER: Kind.DOUBLE, Type.DATE: Kind.MILLISECONDS, Type.BOOLEAN: Kind.BOOLEAN}
    return Storage(kinds.get(kind, Kind.OTHER))
