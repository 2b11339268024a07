"""Oracle, through python-oracledb."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from typing import Any

import oracledb
import polars as pl

from pykitchen.core.errors import KettleError
from pykitchen.core.zones import offset_text, zone
from pykitchen.db import options
from pykitchen.db.bound_session import BoundSession
from pykitchen.db.cached import cached_property
from pykitchen.db.link import Savepoint
from pykitchen.db.listings import Listings
from pykitchen.db.oracle import login, nls, values
from pykitchen.db.oracle.catalogue import OracleReader
from pykitchen.db.oracle.names import OracleNames
from pykitchen.db.oracle.zones import InUtc
from pykitchen.db.session import Argument, Cells, Row
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_MOST_DESCRIBED = 256
_LOST = re.compile(r"ORA-(00028|00060|01013|01089|01653|02091|03113|03114|03135|04031|30036)|DPY-(1001|4011|4024)")


class Oracle(OracleNames, BoundSession):
    driver_error = oracledb.Error
    probe = "SELECT 1 FROM dual"
    savepoints = Savepoint(release="")
    snapshot = "SET TRANSACTION READ ONLY"
    catalogue_reader = OracleReader
    errors_abort = False
    numbering_lock = ("LOCK TABLE {} IN EXCLUSIVE MODE", "")
    statement_a_row = False
    """An array is one statement to a statement trigger."""
    numbers_nulls = True
    listings = Listings(
        catalogs="",
        schemas="SELECT '', username FROM all_users",
        tables="SELECT owner, table_name FROM all_tables",
        views="SELECT owner, view_name FROM all_views",
        procedures="SELECT DISTINCT owner, nvl(procedure_name, object_name) FROM all_procedures",
        synonyms="SELECT owner, synonym_name FROM all_synonyms",
        primary_keys=(
            "SELECT k.owner, k.table_name, k.column_name FROM all_constraints c JOIN all_cons_columns k"
            " ON k.owner = c.owner AND k.constraint_name = c.constraint_name"
            " WHERE c.constraint_type = 'P' ORDER BY k.position"
        ),
        default_schema="SELECT user FROM dual",
    )

    @classmethod
    def check(cls, connection: Connection) -> None:
        login.check(connection)

    def _connect(self) -> Any:
        login.choose_mode(self.connection)
        driver = oracledb.connect(**login.arguments(self.connection))
        driver.autocommit = True
        driver.outputtypehandler = values.fetched_as
        driver.call_timeout = int(options.seconds(self.connection, "oracle.jdbc.ReadTimeout") or 0)
        return driver

    def _configure(self) -> None:
        """The driver cannot fetch a time whose zone has a name, even UTC, so an offset is given where it is exact."""
        offset = zone().fixed_offset
        self.execute(f"ALTER SESSION SET TIME_ZONE = '{zone().rules if offset is None else offset_text(offset, ':')}'")
        if level := options.isolation(self.connection):
            self.execute(f"ALTER SESSION SET ISOLATION_LEVEL = {level}")
        nls.follow_locale(self)

    def _keep(self) -> bool:
        self.driver.autocommit = True
        return True

    def _begin(self) -> None:
        self.driver.autocommit = False

    def _cancel(self) -> None:
        self.driver.cancel()

    def _message(self, error: Exception) -> str:
        said = " ".join(line for line in str(error).splitlines() if not line.startswith("Help: "))
        return f"{said}. {login.THICK_MODE_REMEDY}" if "thin mode" in said else said

    def _is_lost(self, error: Exception) -> bool:
        return bool(_LOST.search(str(error)))

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        may_overflow = field.type == Type.INTEGER and field.length == 38
        if may_overflow and any(cell and not -(2**63) <= cell < 2**63 for cell in cells):
            raise KettleError(
                f"The column [{field.name}] holds a number that is too large for an Integer. "
                'Set "Strict NUMBER(38) interpretation" in the connection to read it as a BigNumber.'
            )
        return super()._column(field, values.as_texts(cells) if field.type == Type.STRING else cells)

    def _cursor(self) -> Any:
        cursor = self.driver.cursor()
        cursor.arraysize = 1000
        return cursor

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        in_utc = self._in_utc(sql, len(parameters))
        if in_utc is None:
            yield from super()._cells(sql, parameters, limit)
            return
        for cells in super()._cells(in_utc.sql, parameters, limit):
            yield Cells(cells.fields, list(map(in_utc.instants, cells.rows)))

    def _in_utc(self, sql: str, markers: int) -> InUtc | None:
        """Only a query is described first: Oracle runs DDL when it parses it."""
        if sql not in self._described and self.syntax.first_word(sql) in ("SELECT", "WITH"):
            if len(self._described) >= _MOST_DESCRIBED:
                self._described.clear()
            with closing(self.driver.cursor()) as cursor:
                cursor.parse(self._marked(sql, markers) if markers else sql)
                in_utc = InUtc.of(sql, cursor.description or ())
                if in_utc:
                    try:
                        cursor.parse(self._marked(in_utc.sql, markers) if markers else in_utc.sql)
                    except oracledb.DatabaseError as error:
                        raise KettleError(f"{in_utc.remedy} {self._message(error)}") from None
            self._described[sql] = in_utc
        return self._described.get(sql)

    @cached_property
    def _described(self) -> dict[str, InUtc | None]:
        return {}

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        if parameters:
            cursor.setinputsizes(*values.sizes([parameters]))
            cursor.execute(self._marked(sql, len(parameters)), parameters)
        else:
            cursor.execute(sql)

    def rewritten_inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send | None:
        """The JDBC driver sends a batch as an array too."""
        return self.inserts(table, columns, batch)

    def _send_many(self, cursor: Any, sql: str, rows: Sequence[Row]) -> None:
        cursor.setinputsizes(*values.sizes(rows))
        cursor.executemany(self._marked(sql, len(rows[0])), list(rows))

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        made = cursor.var(int)
        self._send(cursor, f"{sql} RETURNING {key.sql} INTO ?", (*row, made))
        return made.getvalue()[0]

    def _fields(self, description: Sequence[Any], rows: Sequence[Row]) -> list[Field]:
        return [values.field(column, self.connection) for column in description]

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        sql = f"SELECT {self.qualified(schema, sequence)}.nextval FROM dual CONNECT BY level <= ?"
        return self.fetch(sql, (count,))[0].to(Type.INTEGER)

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        call = f"{procedure}({', '.join('?' * len(arguments))})" if arguments else procedure
        if result:
            call = f"? := {call}"
            arguments = [Argument(result, given=False, returned=True), *arguments]
        with self.using(), closing(self.driver.cursor()) as cursor:
            row = tuple(values.call_values(cursor, arguments, iter(given)))
            self._send(cursor, f"BEGIN {call}; END;", row)
            cells = [holder.getvalue() for argument, holder in zip(arguments, row, strict=True) if argument.returned]
        kinds = [argument.type for argument in arguments if argument.returned]
        return Cells([Field("value", Type.BIGNUMBER if kind == Type.INTEGER else kind) for kind in kinds], [cells])
