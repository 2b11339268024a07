"""Amazon Redshift: PostgreSQL's protocol, without COPY through the connection, savepoints, sequences or a reset."""

from collections.abc import Iterator
from contextlib import closing
from dataclasses import replace

import polars as pl

from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.postgresql import reads, values
from pykitchen.db.postgresql.session import PostgreSQL
from pykitchen.db.redshift.names import RedshiftNames
from pykitchen.db.session import Row, Session
from pykitchen.db.sql_values import enclosed
from pykitchen.db.table import Table
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type


class Redshift(RedshiftNames, PostgreSQL):
    numbering_lock = ("LOCK TABLE {}", "")
    savepoints = None
    can_reset = False
    inserts = LiteralSession.inserts
    query_each = Session.query_each
    pipelines = False

    def _describe(self, schema: str, name: str) -> Table:
        """There are no triggers, and generated keys have gaps anyway."""
        return replace(Session._describe(self, schema, name), inert=True)

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        """Through a cursor of the server's, which has to live in a transaction."""
        sql = self.bound(sql, parameters)
        statements = self.syntax.statements(sql)
        own_transaction = self.driver.autocommit
        if len(statements) != 1 or self.syntax.first_word(sql) not in ("SELECT", "WITH"):
            yield from map(self.batch, self._cells(sql, (), limit))
            return
        if own_transaction:
            self.driver.autocommit = False
        try:
            with closing(reads.cells(self, statements[0], limit, "pykitchen")) as parts:
                yield from map(self.batch, parts)
        finally:
            if own_transaction and not self.driver.closed:
                self.driver.commit()
                self.driver.autocommit = True

    def literals(self, column: Column) -> pl.Series:
        """Without casts: Redshift's `varchar` cuts at 256 bytes and its `numeric` has no decimals."""
        kind = column.field.type
        texts = values.texts(column, zoned=False)
        if kind.is_numeric or kind == Type.BOOLEAN:
            return enclosed(texts, " ", "")  # `a-?` must not become a comment
        return enclosed(texts, "'", "'", {"\\": "\\\\", "'": "''"})
