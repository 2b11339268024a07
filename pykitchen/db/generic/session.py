"""Any database that has a SQLAlchemy dialect, through the driver beneath that."""

import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any

import polars as pl
import sqlalchemy

from pykitchen.core.errors import Unsupported
from pykitchen.db import options
from pykitchen.db.bound_session import BoundSession
from pykitchen.db.first_rows import typed_by_first_rows
from pykitchen.db.generic.names import GenericNames
from pykitchen.db.link import Savepoint
from pykitchen.db.objects import field_by_value
from pykitchen.db.session import Cells, Row
from pykitchen.db.sql_text import Syntax, filled
from pykitchen.model.connection import Connection
from pykitchen.values.fields import Field, Type

_MARKERS = {"qmark": "?", "format": "%s", "pyformat": "%s", "numeric": ":{}", "named": ":p{}", "numeric_dollar": "${}"}
_SYNTAXES = {
    **dict.fromkeys(("mysql", "mariadb"), Syntax(backslash_escapes=True, hash_comments=True)),
    **dict.fromkeys(("mssql", "sqlite"), Syntax(bracket_names=True)),
    "postgresql": Syntax(dollar_quotes=True),
}
_SAVEPOINTS = {
    "mssql": Savepoint("SAVE TRANSACTION pykitchen", "ROLLBACK TRANSACTION pykitchen", release=""),
    "oracle": Savepoint(release=""),
    **dict.fromkeys(("db2", "ibm_db_sa"), Savepoint("SAVEPOINT pykitchen ON ROLLBACK RETAIN CURSORS", release="")),
    **dict.fromkeys(("firebird", "informix", "mariadb", "mysql", "postgresql", "sqlite", "vertica"), Savepoint()),
}
"""Elsewhere, a refused row ends the step if the transaction holds earlier rows."""
_LISTINGS = {"tables": "get_table_names", "views": "get_view_names"}


class Generic(GenericNames, BoundSession):
    driver_error: type[Exception] = sqlalchemy.exc.SQLAlchemyError
    _engine: sqlalchemy.Engine
    _dialect: sqlalchemy.Dialect
    _depth = 0
    """How many blocks of `using` are open."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        cls._new_engine(connection)

    @classmethod
    def url(cls, connection: Connection) -> sqlalchemy.URL:
        return sqlalchemy.make_url(connection.attribute("SQLALCHEMY_URL"))

    @classmethod
    def _without_driver(cls, connection: Connection, error: Exception) -> Unsupported:
        return Unsupported(
            f"{options.override_setting(connection)} names {cls.url(connection).drivername}, whose SQLAlchemy dialect "
            f"and driver have to be installed beside pykitchen ({error})"
        )

    @classmethod
    def _new_engine(cls, connection: Connection) -> sqlalchemy.Engine:
        url = cls.url(connection)
        threads = {"check_same_thread": False} if url.get_backend_name() == "sqlite" else {}
        try:
            return sqlalchemy.create_engine(url, poolclass=sqlalchemy.NullPool, connect_args=threads)
        except (ImportError, sqlalchemy.exc.ArgumentError) as error:
            raise cls._without_driver(connection, error) from None

    def _connect(self) -> Any:
        self._engine = self._new_engine(self.connection)
        dialect = self._engine.dialect
        self._dialect = dialect
        self.driver_error = dialect.loaded_dbapi.Error
        self.quotes = dialect.identifier_preparer.initial_quote, dialect.identifier_preparer.final_quote
        self.syntax = _SYNTAXES.get(dialect.name, Syntax())
        self.savepoints = _SAVEPOINTS.get(dialect.name)
        raw = self._engine.raw_connection()
        raw.detach()
        return raw.dbapi_connection

    @contextmanager
    def using(self) -> Iterator[None]:
        """DB-API has no autocommit mode, so each statement is committed here."""
        with super().using():
            ends = self.autocommit and not self.has_work and not self._depth
            self._depth += 1
            try:
                yield
            except BaseException:
                if ends:
                    with suppress(self.driver_error):
                        self._abort()
                raise
            finally:
                self._depth -= 1
            if ends:
                self._commit()

    def _begin(self) -> None:
        """The driver is always in a transaction."""

    def _commit(self) -> None:
        """Through the dialect, which knows whether its driver minds that no transaction is open."""
        self._dialect.do_commit(self.driver)

    def _abort(self) -> None:
        self._dialect.do_rollback(self.driver)

    def _cancel(self) -> None:
        """DB-API has no way either, but drivers agree on two names."""
        (getattr(self.driver, "cancel", None) or self.driver.interrupt)()

    def _is_lost(self, error: Exception) -> bool:
        return bool(self._dialect.is_disconnect(error, self.driver, None))  # type: ignore[arg-type]

    def _folded(self, name: str) -> str:
        """SQLAlchemy spells a name that ignores case in lower case."""
        if getattr(self._dialect, "requires_name_normalize", False):
            return name.upper()
        return name.lower() if self._dialect.name == "postgresql" else name

    def quote(self, name: str) -> str:
        """A plain name goes without quotes, so that the database folds it in its own way."""
        reserved = self._dialect.identifier_preparer.reserved_words
        if re.fullmatch(r"[A-Za-z]\w*", name, re.ASCII) and name.lower() not in reserved and not self._is_exact(name):
            return self.spellings(name)[-1]
        return super().quote(name)

    def _marked(self, sql: str, count: int) -> str:
        marker = _MARKERS[self._dialect.paramstyle]
        sql = sql.replace("%", "%%") if marker == "%s" else sql
        return filled(self.syntax, sql, tuple(marker.format(number) for number in range(1, count + 1)))

    def _bound(self, row: Row) -> Any:
        return {f"p{n}": value for n, value in enumerate(row, 1)} if self._dialect.paramstyle == "named" else row

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        if parameters:
            cursor.execute(self._marked(sql, len(parameters)), self._bound(parameters))
        else:
            cursor.execute(sql)

    def _send_many(self, cursor: Any, sql: str, rows: Sequence[Row]) -> None:
        cursor.executemany(self._marked(sql, len(rows[0])), list(map(self._bound, rows)))

    def _typed(self, description: Sequence[Any], parts: Iterator[Sequence[Row]]) -> Iterator[Cells]:
        return typed_by_first_rows(parts, lambda rows: self._fields(description, rows))

    def _fields(self, description: Sequence[Any], rows: Sequence[Row]) -> list[Field]:
        def declared(code: object) -> Type:
            kinds = {"NUMBER": Type.BIGNUMBER, "DATETIME": Type.TIMESTAMP, "BINARY": Type.BINARY}
            module = self._dialect.loaded_dbapi
            return next((kind for name, kind in kinds.items() if getattr(module, name, self) == code), Type.STRING)

        return [
            field_by_value(column[0], [row[n] for row in rows], self.connection, declared(column[1]))
            for n, column in enumerate(description)
        ]

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        if not self._dialect.supports_sequences:
            raise self._lacks("sequences")
        query = sqlalchemy.select(sqlalchemy.Sequence(sequence.lower(), schema=schema.lower() or None).next_value())
        sql = str(query.compile(dialect=self._dialect))
        return pl.Series([int(self.cells(sql).rows[0][0]) for _ in range(count)], dtype=pl.Int64)

    def listing(self, kind: str) -> list[tuple[str, ...]]:
        if kind == "default_schema":
            return []
        if kind not in ("schemas", *_LISTINGS):
            raise self._lacks(f"list of {kind.replace('_', ' ')}")
        inspector = sqlalchemy.inspect(self._engine)
        schemas = [name for name in inspector.get_schema_names() if name.lower() != "information_schema"]
        if kind == "schemas":
            return [("", schema) for schema in schemas]
        return [(schema, name) for schema in schemas for name in getattr(inspector, _LISTINGS[kind])(schema)]
