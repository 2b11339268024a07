"""Keyed SQL for PostgreSQL: rows travel as one array a column."""

from collections.abc import Sequence
from typing import Any

import polars as pl
import psycopg2.extensions

from pykitchen.db.errors import DatabaseError
from pykitchen.db.keyed.dialect import Answers
from pykitchen.db.keyed.fidelity import TEXTS
from pykitchen.db.keyed.joining import JoiningDialect, Source, with_numbers
from pykitchen.db.keyed.statements import Statement
from pykitchen.db.postgresql import reads
from pykitchen.db.postgresql.session import PostgreSQL
from pykitchen.db.postgresql.values import cast_for, texts
from pykitchen.db.session import Row, generated
from pykitchen.db.sql_text import filled
from pykitchen.db.sql_values import enclosed
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_IN_ARRAY = {"\\": "\\\\\\\\", '"': '\\\\"', "'": "''", "\0": "\\000"}
_GIVEN = "(SELECT * FROM unnest({arrays}) u({names}) LIMIT (SELECT NULL::int8)) given_rows"
"""The planner prices each index probe as a disk read, and would scan the table for each batch.

Under a limit that it cannot know, it reckons with a tenth of the rows.
"""


class PostgreSQLDialect(JoiningDialect):
    session: PostgreSQL
    update = "UPDATE {table} t SET {sets} FROM {source} WHERE {on}"
    delete = "DELETE FROM {table} t USING {source} WHERE {on}"
    views_named = """
        SELECT rtrim(pg_get_viewdef(oid), ';') FROM pg_class WHERE relkind = 'v' AND lower(relname) IN ({names})
        AND relnamespace <> (SELECT oid FROM pg_namespace WHERE nspname = 'information_schema')"""

    def _known_cells(self, sql: str, parameters: Row, fields: Sequence[Field], limit: int) -> Sequence[Sequence[Any]]:
        with self.session.using(), self.session.driver.cursor() as cursor:
            psycopg2.extensions.register_type(reads.AS_TEXT, cursor)
            cursor.execute(filled(self.session.syntax, sql, parameters))
            return list(cursor.fetchmany(limit or cursor.rowcount))

    def _fetch(self, sql: str, fields: Sequence[Field]) -> Batch:
        with self.session.using():
            return Batch.concat(list(reads.read_known(self.session, sql, fields)))

    def insert_numbered(self, statement: Statement, parameters: Row) -> int:
        keys = self._cells(f"{statement.sql} RETURNING {statement.table.columns[0].sql}", parameters)
        return generated(statement.table, [key for (key,) in keys], 1)[0]

    def set_based(self, statement: Statement, batch: Batch) -> Send | None:
        """A single UPDATE refuses a value that does not fit even if it matches no row. A join would not see it."""
        checks = self._checks(statement, batch)
        if checks and not self._passes(";".join(checks)):
            return None
        return super().set_based(statement, batch)

    def _passes(self, sql: str) -> bool:
        with self.session.using():  # sends the writes that are held back, whose refusal must not be caught here
            try:
                with self.session.attempt():
                    self._cells(sql, ())
            except DatabaseError:
                return False
        return True

    def _checks(self, statement: Statement, batch: Batch) -> list[str]:
        """Queries that convert the values that are the hardest to store. Planning an UPDATE does that."""
        checks = []
        for column, given in zip(statement.columns, batch.columns, strict=False):
            values = self.session.storable(given)
            storage = self.catalogue(statement.table).storage_of(column)
            if values.field.type == Type.STRING and storage.kind not in TEXTS:
                checks += self._parsing(statement.table, column, values)
            elif storage.kind in TEXTS and storage.size:
                lengths = texts(values).str.strip_chars_end(" ").str.len_chars()
                checks += self._planning(statement.table, column, values, [lengths.arg_max()])
            elif values.field.type.is_numeric:
                numbers = values.values.cast(pl.Float64).fill_nan(float("inf"))
                checks += self._planning(statement.table, column, values, [numbers.arg_min(), numbers.arg_max()])
        return checks

    def _planning(self, table: Table, column: TableColumn, values: Column, rows: Sequence[int | None]) -> list[str]:
        chosen = Column(values.field, values.values.gather([row for row in rows if row is not None]))
        literals = self.session.literals(chosen)
        return [f"EXPLAIN UPDATE {table.sql} SET {column.sql} = {literal} WHERE false" for literal in literals]

    def _parsing(self, table: Table, column: TableColumn, texts: Column) -> list[str]:
        """For a column that holds no text, any of them may be unreadable."""
        source = self.source(table, Batch.of([texts]), [column])
        if source is None:
            return []
        return [f"SELECT count({source.references[0]}) FROM {part}" for part in source.sql(range(len(texts.values)))]

    def source(
        self, table: Table, batch: Batch, columns: Sequence[TableColumn | None], assigned: int = 0
    ) -> Source | None:
        if not (storage := self.catalogue(table).storage):
            return None
        return self._arrays(batch, [storage[column.field.name.lower()].cast if column else "" for column in columns])

    def _arrays(self, batch: Batch, inferred: Sequence[str]) -> Source | None:
        """`inferred` are the types that the server gives to values without one."""
        references = []
        casts = []
        elements = []
        for n, (column, fallback) in enumerate(zip(map(self.session.storable, batch.columns), inferred, strict=True)):
            cast = cast_for(column.field.type, self.session.connection)
            if not cast and not fallback:
                return None
            references.append(f"given_rows.c{n}" if cast else f"given_rows.c{n}::{fallback}")
            casts.append(cast or "::text")
            kind = column.field.type
            quote = "" if kind.is_numeric else '"'
            escapes = {} if kind.is_numeric or kind.is_temporal else _IN_ARRAY
            elements.append(enclosed(texts(column), quote, quote, escapes))

        def sql(rows: range) -> list[str]:
            contents = (texts[rows.start : rows.stop].str.join(",").item() for texts in elements)
            arrays = ", ".join(f"E'{{{content}}}'{cast}[]" for content, cast in zip(contents, casts, strict=True))
            return [_GIVEN.format(arrays=arrays, names=", ".join(f"c{n}" for n in range(len(casts))))]

        return Source(references, sql)

    def answers(
        self, sql: str, given: Batch, fields: Sequence[Field], limit: int, columns: Sequence[TableColumn] = ()
    ) -> Answers | None:
        inferred = [column.type for column in columns] or [""] * len(given.fields)
        source = self._arrays(with_numbers(given), [*(name and self.session.delimited(name) for name in inferred), ""])
        if source is None:
            return self._united(self.limited(sql, limit), given, fields)
        *references, number = source.references
        query = filled(self.session.syntax, sql, tuple(references))
        each = f"SELECT * FROM (\n{query}\n) q LIMIT {limit or 'ALL'} OFFSET 0"
        (keys,) = source.sql(range(len(given)))
        return Answers.numbered(fields, self.session.fetch(f"SELECT {number}, q.* FROM {keys}, LATERAL ({each}) q"))
