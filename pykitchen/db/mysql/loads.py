"""Inserts into MySQL by LOAD DATA LOCAL, which takes the server a third less time than INSERT.

It turns errors into warnings. So it is tried only where it can be undone without a trace, and a load that warns of
anything is undone and left to INSERT.
"""

import functools
import io
import re
from collections.abc import Sequence
from typing import NamedTuple

import polars as pl

from pykitchen.db.cached import cached_property
from pykitchen.db.catalogue import name_of
from pykitchen.db.errors import DatabaseError
from pykitchen.db.inserts import Inserts
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.mysql import driver, login, server
from pykitchen.db.row_texts import RowTexts, tabbed_lines
from pykitchen.db.sql_moments import moment_texts
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send, Traces
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Type

MANY_ROWS = 2000
"""Fewer gain too little for its two further round trips."""

_TEXTS = {"char", "varchar", "tinytext", "text", "mediumtext", "longtext"}
_INTEGERS = {"tinyint", "smallint", "mediumint", "int", "bigint"}
_MOMENTS = {"date", "datetime", "timestamp"}
_READS_AS_LITERAL = {
    Type.STRING: {*_TEXTS, *_INTEGERS, *_MOMENTS, "decimal", "enum"},
    Type.INTEGER: {*_TEXTS, *_INTEGERS, "decimal"},
    Type.NUMBER: {"decimal", "double"},
    Type.BIGNUMBER: {"decimal"},
    Type.BOOLEAN: _INTEGERS,
    Type.DATE: _MOMENTS,
    Type.TIMESTAMP: _MOMENTS,
}
_NEEDED = {
    "character_set_client": "utf8mb4",
    "character_set_connection": "utf8mb4",
    "local_infile": "ON",
    "unique_checks": "ON",  # or else MariaDB may be unable to undo a part of a transaction
}
_TELLING_MODES = re.compile("NO_BACKSLASH_ESCAPES|EMPTY_STRING_IS_NULL")
_CLOCK = re.compile(r"(?i)current_timestamp(\(\))?")


class _Definition(NamedTuple):
    """A column, as SHOW COLUMNS tells it."""

    name: str
    type: str
    nullable: str
    key: str
    default: str | None
    extra: str

    @property
    def is_computed(self) -> bool:
        return bool(re.search(r"(VIRTUAL|STORED|PERSISTENT)\b", self.extra))

    @property
    def may_be_left_out(self) -> bool:
        """Whether it then gets a null, a constant or the time."""
        if self.default is None:
            return self.nullable == "YES"
        is_expression = "DEFAULT_GENERATED" in self.extra or bool(re.search('[(`"@]', self.default))
        return not is_expression or bool(_CLOCK.fullmatch(self.default))

    def takes(self, column: Column) -> bool:
        """Whether a load stores what the literals would, or else warns."""
        kind = column.field.type
        values = column.values
        if self.nullable != "YES" and values.has_nulls():  # a TIMESTAMP would silently get the time
            return False
        if kind == Type.NUMBER and (1 / values == float("-inf")).any():  # as a literal, zero loses its sign
            return False
        return re.split(r"\W", self.type)[0] in _READS_AS_LITERAL.get(kind, ())


class Loader:
    """For some columns of a table. It stays from batch to batch."""

    def __init__(self, session: LiteralSession, table: Table, columns: Sequence[TableColumn]) -> None:
        self._session = session
        self._table = table
        self._columns = columns
        self._is_in_use = False
        """Runs have been long, so the short ones between them are loaded too, and a batch is encoded only once."""
        self._has_warned = False

    def inserts(self, batch: Batch) -> Send:
        lines = functools.cache(lambda: self._lines(batch))
        statements = functools.cache(lambda: LiteralSession.inserts(self._session, self._table, self._columns, batch))
        if not self._is_in_use or lines() is None:
            statements()  # now, while the server is still busy with the batch before

        def send(rows: range) -> None:
            is_worth_it = self._is_in_use or (len(rows) >= MANY_ROWS and not self._has_warned)
            ready = lines() if is_worth_it else None
            if ready is None or not self._load(ready[rows], len(rows)):
                statements()(rows)

        return send

    def _lines(self, batch: Batch) -> RowTexts | None:
        """None unless the batch may be loaded."""
        session = self._session
        inserts = Inserts(session, self._table, self._columns)
        if session.autocommit or not inserts.merge(batch) or inserts.traces(batch) != Traces.NONE:
            return None
        values = list(map(session.storable, batch.columns))
        if not self._definitions or not all(map(_Definition.takes, self._definitions, values)):
            return None
        return tabbed_lines(list(map(self._texts, values)), [column.field.type for column in values])

    def _texts(self, column: Column) -> pl.Series:
        if column.field.type.is_temporal:
            return moment_texts(column, zone=login.wall_clock_zone(self._session.connection))
        if column.field.type == Type.BOOLEAN:
            return column.values.cast(pl.Int8)
        return column.values

    def _load(self, lines: bytes, count: int) -> bool:
        """False if it is undone."""
        session = self._session
        names = ", ".join(column.sql for column in self._columns)
        sql = f"LOAD DATA LOCAL INFILE 'rows' INTO TABLE {self._table.sql} CHARACTER SET utf8mb4 ({names})"
        with session.lock:
            session.execute_text("SAVEPOINT pykitchen_load")
            try:
                with session.using():
                    loaded = driver.load(session.driver, sql, io.BytesIO(lines + b"\n"))
                self._has_warned = loaded.warnings > 0 or loaded.rows != count
            except DatabaseError:
                self._has_warned = True
            if self._has_warned:
                session.execute_text("ROLLBACK TO SAVEPOINT pykitchen_load")
        self._is_in_use = not self._has_warned
        return self._is_in_use

    @cached_property
    def _definitions(self) -> list[_Definition]:
        """Those of the columns. Empty if the server or the table rules a load out."""
        session = self._session
        if not login.sends_files(session.connection) or not _allows_loads(session) or not self._is_innodb():
            return []
        listed = session.fetch(f"SHOW COLUMNS FROM {self._table.sql}")
        rows = zip(*(column.values.cast(pl.String).to_list() for column in listed.columns), strict=True)
        by_name = {row[0].lower(): _Definition(*row) for row in rows}
        names = list(map(name_of, self._columns))
        if len(set(names) & set(by_name)) != len(names) or any(each.is_computed for each in by_name.values()):
            return []
        if not all(definition.may_be_left_out for name, definition in by_name.items() if name not in names):
            return []
        return [by_name[name] for name in names]

    def _is_innodb(self) -> bool:
        """NDB and ColumnStore commit a load by themselves."""
        session = self._session
        with session.using():
            ((_, definition),) = driver.bare_rows(session.driver, f"SHOW CREATE TABLE {self._table.sql}", 2)
        return ") ENGINE=INNODB" in session.syntax.code((definition or b"").decode(errors="replace"))


def _allows_loads(session: LiteralSession) -> bool:
    """Galera may commit in the middle of one, and a log of statements would pass the file on to replicas."""
    with session.using():
        if not server.is_genuine(session.driver):
            return False
        told = server.variables(session.driver, [*_NEEDED, "binlog_format", "log_bin", "sql_mode", "wsrep_on"])
    logs_statements = told.get("log_bin") == "ON" and told.get("binlog_format") != "ROW"
    mode = told.get("sql_mode", "")
    if logs_statements or told.get("wsrep_on") == "ON" or _TELLING_MODES.search(mode) or "STRICT_" not in mode:
        return False
    return all(told.get(name) == value for name, value in _NEEDED.items())
