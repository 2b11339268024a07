"""Oracle, through python-oracledb in its thin mode."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing
from datetime import datetime
from decimal import Decimal
from typing import Any

import oracledb
import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import KettleError
from pykitchen.core.zones import offset_text, zone
from pykitchen.db import options
from pykitchen.db.bound_session import BoundSession
from pykitchen.db.cached import cached_property
from pykitchen.db.catalog import Catalog
from pykitchen.db.oracle.catalogue import OracleReader
from pykitchen.db.oracle.escapes import ESCAPES
from pykitchen.db.oracle.zones import InUtc
from pykitchen.db.session import Argument, Cells, Row
from pykitchen.db.sql_text import Syntax
from pykitchen.db.sql_values import UNLIMITED, decimal_field, timestamp_field
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

_REFUSED = rf"{options.SECURITY}|^oracle\.(net|jdbc)\.|^javax\.|internal_logon|fixedString|defaultNChar"
_HARMLESS = """
    oracle.net.CONNECT_TIMEOUT oracle.jdbc.ReadTimeout oracle.net.tns_admin
    oracle.jdbc.defaultLobPrefetchSize oracle.jdbc.fanEnabled oracle.jdbc.FreeMemoryOnEnterImplicitCache
    oracle.jdbc.implicitStatementCacheSize oracle.jdbc.maxCachedBufferSize oracle.jdbc.TcpNoDelay
    oracle.jdbc.timezoneAsRegion oracle.jdbc.useFetchSizeWithLongColumn oracle.net.disableOob oracle.net.keepAlive
    oracle.net.READ_TIMEOUT
    """.split()  # noqa: SIM905
"""The first three are honoured, and the others only tune the JDBC driver."""
_MOST_DESCRIBED = 256
_LOST = re.compile(r"ORA-(00028|00060|01013|01089|01653|02091|03113|03114|03135|04031|30036)|DPY-(1001|4011|4024)")
_FETCHED_AS = {
    oracledb.DB_TYPE_CLOB: oracledb.DB_TYPE_LONG,
    oracledb.DB_TYPE_NCLOB: oracledb.DB_TYPE_LONG_NVARCHAR,
    oracledb.DB_TYPE_BLOB: oracledb.DB_TYPE_LONG_RAW,
    oracledb.DB_TYPE_NUMBER: Decimal,
}
_TYPES = {
    **dict.fromkeys((oracledb.DB_TYPE_BINARY_DOUBLE, oracledb.DB_TYPE_BINARY_FLOAT), Type.NUMBER),
    **dict.fromkeys((oracledb.DB_TYPE_RAW, oracledb.DB_TYPE_LONG_RAW, oracledb.DB_TYPE_BLOB), Type.BINARY),
    **dict.fromkeys((oracledb.DB_TYPE_DATE, oracledb.DB_TYPE_TIMESTAMP), Type.TIMESTAMP),
    **dict.fromkeys((oracledb.DB_TYPE_TIMESTAMP_TZ, oracledb.DB_TYPE_TIMESTAMP_LTZ), Type.TIMESTAMP),
    oracledb.DB_TYPE_BOOLEAN: Type.BOOLEAN,
}
_RETURNED_AS = {Type.INTEGER: Decimal, Type.NUMBER: float, Type.BIGNUMBER: Decimal, Type.BOOLEAN: bool}
_RETURNED_AS |= {Type.DATE: datetime, Type.TIMESTAMP: datetime, Type.BINARY: bytes}


class Oracle(BoundSession):
    syntax = Syntax(q_quotes=True)
    escapes = ESCAPES
    driver_error = oracledb.Error
    probe = "SELECT 1 FROM dual"
    savepoints = ("SAVEPOINT pykitchen", "ROLLBACK TO SAVEPOINT pykitchen", "")
    catalogue_reader = OracleReader
    errors_abort = False
    statement_a_row = False
    """An array is one statement to a statement trigger."""
    numbers_nulls = True
    catalog = Catalog(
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
        options.refuse_like(connection, _REFUSED, _HARMLESS)

    def _connect(self) -> Any:
        driver = oracledb.connect(**arguments(self.connection))
        driver.autocommit = True
        driver.outputtypehandler = _fetched_as
        driver.call_timeout = int(options.seconds(self.connection, "oracle.jdbc.ReadTimeout") or 0)
        return driver

    def _configure(self) -> None:
        """The driver cannot fetch a time whose zone has a name, even UTC, so an offset is given where it is exact."""
        offset = zone().fixed_offset
        self.execute(f"ALTER SESSION SET TIME_ZONE = '{zone().rules if offset is None else offset_text(offset, ':')}'")
        if level := options.isolation(self.connection):
            self.execute(f"ALTER SESSION SET ISOLATION_LEVEL = {level}")

    def _keep(self) -> bool:
        self.driver.autocommit = True
        return True

    def _begin(self) -> None:
        self.driver.autocommit = False

    def _cancel(self) -> None:
        self.driver.cancel()

    def _message(self, error: Exception) -> str:
        return " ".join(line for line in str(error).splitlines() if not line.startswith("Help: "))

    def _is_lost(self, error: Exception) -> bool:
        return bool(_LOST.search(str(error)))

    def _folded(self, name: str) -> str:
        return name.upper()

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        if (field.type, field.length) == (Type.INTEGER, 38) and any(n and not -(2**63) <= n < 2**63 for n in cells):
            raise KettleError(
                f"The column [{field.name}] holds a number that is too large for an Integer. "
                'Set "Strict NUMBER(38) interpretation" in the connection to read it as a BigNumber.'
            )
        return super()._column(field, cells)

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
            cursor.setinputsizes(*_sizes([parameters]))
            cursor.execute(self._marked(sql, len(parameters)), parameters)
        else:
            cursor.execute(sql)

    def rewritten_inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send | None:
        """The JDBC driver sends a batch as an array too."""
        return self.inserts(table, columns, batch)

    def _send_many(self, cursor: Any, sql: str, rows: Sequence[Row]) -> None:
        cursor.setinputsizes(*_sizes(rows))
        cursor.executemany(self._marked(sql, len(rows[0])), list(rows))

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        made = cursor.var(int)
        self._send(cursor, f"{sql} RETURNING {key.sql} INTO ?", (*row, made))
        return made.getvalue()[0]

    def _fields(self, description: Sequence[Any], rows: Sequence[Row]) -> list[Field]:
        return [field(column, self.connection) for column in description]

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        sql = f"SELECT {self.qualified(schema, sequence)}.nextval FROM dual CONNECT BY level <= ?"
        return self.fetch(sql, (count,))[0].to(Type.INTEGER)

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        listed = f"({', '.join('?' * len(arguments))})" * bool(arguments)
        everything = [Argument(result, given=False, returned=True), *arguments] if result else arguments
        with self.using(), closing(self.driver.cursor()) as cursor:
            row = tuple(_call_values(cursor, everything, iter(given)))
            self._send(cursor, f"BEGIN {'? := ' * bool(result)}{procedure}{listed}; END;", row)
            returned = [(a.type, value.getvalue()) for a, value in zip(everything, row, strict=True) if a.returned]
        fields = [Field("value", Type.BIGNUMBER if kind == Type.INTEGER else kind) for kind, _ in returned]
        return Cells(fields, [[value for _, value in returned]])


def arguments(connection: Connection) -> dict[str, Any]:
    """The database is a SID, `:SID` or `/service`. Without a host it is a descriptor, an address or a TNS name."""
    host, database, port = connection.host.strip(), connection.database.strip(), options.port(connection, 1521)
    if not host and (address := re.fullmatch(r"([^:/()]+):(\d+)(:[^:/]+)", database)):
        host, port, database = address[1], int(address[2]), address[3]
    if not host or database.startswith("("):
        place: dict[str, Any] = {"dsn": database}
    else:
        place = {"host": host, "port": port, "service_name" if database[:1] == "/" else "sid": database.lstrip("/:")}
    user, *role = re.split(r"(?i)\s+as\s+(sysdba|sysoper)\s*$", connection.user)
    if role:
        place["mode"] = getattr(oracledb, f"AUTH_MODE_{role[0].upper()}")
    if folder := connection.option("oracle.net.tns_admin") or system.setting("oracle.net.tns_admin"):
        place["config_dir"] = folder
    wait = options.seconds(connection, "oracle.net.CONNECT_TIMEOUT", 0.001) or options.seconds(
        connection, "loginTimeout"
    )
    login = {"user": user, "password": str(connection.password), "tcp_connect_timeout": wait or options.LOGIN_SECONDS}
    return place | login | {"expire_time": 1}


def field(column: Any, connection: Connection) -> Field:
    """For one column of a cursor's description. Oracle's DATE has a time, so JDBC calls it a timestamp."""
    name, code, size, _, digits, scale, _ = column
    kind = _TYPES.get(code, Type.STRING)
    if code is oracledb.DB_TYPE_NUMBER:
        if (digits, scale) == (38, 0) and not connection.flag("STRICT_NUMBER_38_INTERPRETATION"):
            return Field(name, Type.INTEGER, digits, 0)  # what a column declared as INTEGER is
        floating = not digits or scale == -127
        return decimal_field(name, None, 0) if floating else decimal_field(name, digits - min(scale, 0), max(scale, 0))
    if kind == Type.TIMESTAMP:
        return timestamp_field(name, scale or 0, connection)
    return Field(name, kind, size or UNLIMITED) if kind == Type.STRING else Field(name, kind)


def _fetched_as(cursor: Any, column: Any) -> Any:
    """Large objects come with their rows, no number passes through a double, and JSON stays text."""
    is_whole = column.type_code is oracledb.DB_TYPE_NUMBER and column.precision and column.scale == 0
    kind = None if is_whole else _FETCHED_AS.get(column.type_code, str if column.is_json else None)
    return cursor.var(kind, arraysize=cursor.arraysize) if kind else None


def _sizes(rows: Sequence[Row]) -> list[Any]:
    """A datetime is bound as a DATE, which keeps indexes of use, unless that would drop a fraction of a second."""
    return [oracledb.DB_TYPE_TIMESTAMP if _has_fractions(values) else None for values in zip(*rows, strict=True)]


def _has_fractions(values: Row) -> bool:
    first = next((value for value in values if value is not None), None)
    return isinstance(first, datetime) and any(value.microsecond for value in values if value)


def _call_values(cursor: Any, arguments: Sequence[Argument], given: Iterator[Any]) -> Iterator[Any]:
    for argument in arguments:
        value = next(given) if argument.given else None
        if argument.returned:
            kind = _RETURNED_AS.get(argument.type, str)
            holder = cursor.var(
                oracledb.DB_TYPE_TIMESTAMP if kind is datetime else kind, 32767 * (kind in (str, bytes))
            )
            holder.setvalue(0, value)
            value = holder
        yield value
