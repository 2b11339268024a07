"""Keyed SQL for SQLite. A statement costs no round trip there, so only Python's work is saved."""

import itertools
from collections.abc import Sequence
from contextlib import closing
from typing import Any

import polars as pl

from pykitchen.db.keyed import cells
from pykitchen.db.keyed.dialect import Answers, Dialect
from pykitchen.db.session import Row
from pykitchen.db.table import Table, TableColumn
from pykitchen.values.batch import Batch
from pykitchen.values.fields import Field


class SQLiteDialect(Dialect):
    has_limit = True
    has_sequences = False
    numbered_unknown_key = 1
    views_named = "SELECT sql FROM sqlite_master WHERE type = 'view' AND lower(name) IN ({names})"

    def twins(self, table: Table, column: TableColumn, texts: pl.Series) -> pl.Series | None:
        """Its collations are BINARY, NOCASE and RTRIM."""
        return texts.str.to_lowercase().str.strip_chars_end(" ")

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        asked = []
        found = []
        sql = self.limited(sql, limit)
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
