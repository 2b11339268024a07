"""Hive, Impala and Spark, through PyHive. Results are taken column by column, as the protocol carries them."""

import re
from collections.abc import Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from typing import Any

import polars as pl

from pykitchen.db.hive import avro
from pykitchen.db.hive.names import HiveNames, string_literals
from pykitchen.db.hive.transport import HiveError, Route, Wire, request, translated
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.row_texts import side_by_side
from pykitchen.db.session import FETCH_ROWS, Row, insert_into
from pykitchen.db.sql_fields import date_field, decimal_field, integer_field, timestamp_field
from pykitchen.db.sql_moments import moment_texts
from pykitchen.db.sql_values import from_text
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import Send
from pykitchen.model.connection import Connection
from pykitchen.net import calls
from pykitchen.values import sizes
from pykitchen.values.batch import NO_ROWS, Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, SqlType, Type

_INTEGER_SIZES = {"TINYINT": 1, "SMALLINT": 2, "INT": 4, "BIGINT": 8}
_SERVER_FAULT = re.compile(
    r"QuotaExceeded|quota of \S+ is exceeded|No space left|SafeModeException|in safe mode|OutOfMemoryError"
    r"|Invalid (?:Session|Operation)Handle|(?:Connect|EOF|Socket\w*|NoRouteToHost|Lock|Standby|BlockMissing)Exception"
    r"|Connection refused|could only be (?:written|replicated) to|acquir\w+ locks|ExecutorLostFailure"
    r"|cancelled (?:part of|because|as part)|return code -?\d+ from|Memory limit exceeded|Rejected query"
)
"""The protocol has one code for all errors. These are the words of those for which no row is to blame."""
_SECONDS_TO_TIDY = 5
_BITS = pl.Series([[bool(byte >> bit & 1) for bit in range(8)] for byte in range(256)], dtype=pl.Array(pl.Boolean, 8))


class Hive(HiveNames, LiteralSession):
    """There are no transactions: each statement takes effect whole or not at all."""

    driver_error = HiveError
    has_transactions = False
    savepoints = None
    route: Route
    wire: Wire
    client: Any
    _operation: Any = None
    _breach: HiveError | None = None
    """Why the wire is given up. Thrift would take a late answer for that to the next request."""

    @classmethod
    def check(cls, connection: Connection) -> None:
        Route.of(connection).check()

    # The protocol

    def _connect(self) -> Any:
        from pyhive import hive

        route = Route.of(self.connection)
        self.route = route
        self.wire = route.transport()
        self.wire.wait_at_most(calls.timeout())
        login = {"username": route.user, "database": route.database, "configuration": route.configuration}
        with translated(self.wire, "Check the address, the login and the options auth, ssl and transportMode."):
            driver = calls.awaited(lambda: hive.connect(thrift_transport=self.wire.transport, **login), self.stop)
        self.client = self.wire.client()
        return driver

    def _call(self, method: str, *arguments: Any, **options: Any) -> Any:
        if self._breach:
            raise self._breach
        try:
            with translated(self.wire):
                answer = request(self.client, method, *arguments, **options)
        except HiveError as error:
            self._breach = error
            raise
        if answer.status.statusCode not in (0, 1):  # success, with or without remarks
            message = answer.status.errorMessage
            raise HiveError(message or "The server no longer knows the session", lost=not message)
        return answer

    @contextmanager
    def _running(self, sql: str) -> Iterator[Any]:
        """Yields the handle of a statement that has finished. It is polled, so it may run for any time."""
        from TCLIService.ttypes import TOperationState as State

        sql = sql.rstrip().removesuffix(";")
        self._operation = self._call("ExecuteStatement", self.driver.sessionHandle, sql, runAsync=True).operationHandle
        try:
            unfinished = (State.INITIALIZED_STATE, State.PENDING_STATE, State.RUNNING_STATE)
            pause = 0.005
            while (status := self._call("GetOperationStatus", self._operation)).operationState in unfinished:
                pause = min(pause * 2, 1)
                self.stop.sleep(pause)
            if status.operationState != State.FINISHED_STATE:
                message = status.errorMessage or "The statement was cancelled on the server"
                raise HiveError(message, lost=status.operationState != State.ERROR_STATE)
            yield self._operation
        finally:
            with suppress(HiveError):
                self._call("CloseOperation", self._operation)
                self._operation = None

    def _cancel(self) -> None:
        """`close` then ends the statement on the server."""
        self._breach = HiveError("The statement was stopped", lost=True)
        self.wire.hang_up()

    def _message(self, error: Exception) -> str:
        """Without the Java stack and the query plan."""
        text = re.split(r"\n\s+at |;\n", str(error))[0]
        return re.sub(r"^(?:Error running query: |(?:\w+\.)+\w*Exception: )+", "", text).strip()[:1000]

    def _is_lost(self, error: Exception) -> bool:
        return isinstance(error, HiveError) and (error.lost or bool(_SERVER_FAULT.search(str(error))))

    def close(self) -> None:
        """Also over a new wire: the server may not notice that the old one is gone, and run the statement on."""
        with self.lock, suppress(HiveError):
            with closing(self.wire), suppress(HiveError):
                self.wire.wait_at_most(min(_SECONDS_TO_TIDY, calls.timeout()))
                self._call("CloseSession", self.driver.sessionHandle)
                return
            if self._breach:
                with closing(self.route.transport()) as wire, translated(wire):
                    wire.wait_at_most(min(_SECONDS_TO_TIDY, calls.timeout()))
                    wire.transport.open()
                    if self._operation:
                        request(wire.client(), "CancelOperation", self._operation)
                    request(wire.client(), "CloseSession", self.driver.sessionHandle)

    # Statements

    def execute(self, sql: str, parameters: Row = ()) -> int:
        return self.execute_text(self.bound(sql, parameters))

    def execute_text(self, sql: str) -> int:
        """The protocol does not tell how many rows were touched."""
        avro.check(sql, lambda table: self.fetch(f"DESCRIBE FORMATTED {table}").text_rows())
        with self.using(), self._running(sql):
            return 0

    def begin(self) -> None:
        pass

    def _begin(self) -> None:
        pass

    def truncate(self, table: Table) -> None:
        self.execute(self.truncation.format(table.sql))

    def _describe(self, schema: str, name: str) -> Table:
        sql = self.qualified(schema, name)
        with self.using(), self._running(f"SELECT * FROM {sql} LIMIT 0") as operation:
            return Table(sql, tuple(self._columns(operation)), inert=True)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        """Rows that a statement has stored are not sent again when a later statement of the same run fails."""
        literals = list(map(self._stored, map(self.storable, batch.columns), columns))
        tuples = side_by_side(literals, ",", "(", ")")
        stored = 0

        def send(rows: range) -> None:
            nonlocal stored
            start = max(rows.start, stored)
            for values in self.joined(tuples[start : rows.stop], ",\n") if start < rows.stop else ():
                self.execute_text(f"{insert_into(table, columns)} {values}")
                start += values.count("\n") + 1
                stored = start

        return send

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        raise self._lacks("generated keys")

    # Values

    def storable(self, column: Column) -> Column:
        """Hive has Booleans, whatever the connection says."""
        return column.settled() if column.field.type == Type.BOOLEAN else super().storable(column)

    def _tells_zone(self, field: Field) -> bool:
        return False

    def literals(self, column: Column) -> pl.Series:
        """As Kettle's driver writes them, which leaves out the time of a Date."""
        return self._literals(column.but(precision=1) if column.field.type == Type.DATE else column)

    def _stored(self, column: Column, target: TableColumn) -> pl.Series:
        texts = self._literals(column) if target.type == "TIMESTAMP" else self.literals(column)
        strict = not self.connection.type.startswith("HIVE") and target.type in ("DATE", "TIMESTAMP")
        return "CAST(" + texts + f" AS {target.type})" if strict else texts

    def _literals(self, column: Column) -> pl.Series:
        kind = column.field.type
        if kind == Type.BINARY:
            texts = "unhex('" + column.values.bin.encode("hex") + "')"
        elif kind.is_temporal:
            texts = "'" + moment_texts(column, 9) + "'"
        elif kind == Type.BIGNUMBER:
            texts = column.values
        elif kind.is_numeric or kind == Type.BOOLEAN:
            texts = column.java_texts().str.replace("^(NaN|-?Infinity)$", "CAST('${1}' AS DOUBLE)")
        else:
            texts = string_literals(column.values)
        return texts.fill_null("NULL")

    # Results

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        with self._running(self.bound(sql, parameters)) as operation:
            fields = [column.field for column in self._columns(operation)] if operation.hasResultSet else []
            count = 0
            fitting = sizes.ROWS_AT_ONCE
            while fields and not 0 < limit <= count:
                most = min(fitting, limit - count) if limit > 0 else fitting
                answer = self._call("FetchResults", operation, maxRows=most)
                batch = Batch.of(map(_column, fields, answer.results.columns or ()))
                if len(batch):
                    count += len(batch)
                    fitting = min(sizes.fitting(len(batch), batch.bytes), FETCH_ROWS)
                    yield batch
                elif not answer.hasMoreRows:  # Hive always says False, and Impala may send no rows yet
                    break
            if not count:
                yield Batch.nulls(fields) if fields else NO_ROWS

    def _columns(self, operation: Any) -> list[TableColumn]:
        from TCLIService.ttypes import TTypeId

        columns = []
        for described in self._call("GetResultSetMetadata", operation).schema.columns or ():
            entry = described.typeDesc.types[0].primitiveEntry
            kind = TTypeId._VALUES_TO_NAMES.get(entry and entry.type, "").removesuffix("_TYPE")
            sizes = entry.typeQualifiers.qualifiers if entry and entry.typeQualifiers else {}
            field = self._field(described.columnName, kind, {name: size.i32Value for name, size in sizes.items()})
            columns.append(TableColumn(self.delimited(field.name), field, kind))
        return columns

    def _field(self, label: str, kind: str, sizes: dict[str, int]) -> Field:
        name = re.sub(r"^\w+\.(?=[^.]+$)", "", label)  # Hive calls a column `table.name`
        if kind in _INTEGER_SIZES:
            return integer_field(name, _INTEGER_SIZES[kind])
        if kind == "DECIMAL":
            return decimal_field(name, sizes.get("precision"), sizes.get("scale", 0))
        if kind == "TIMESTAMP":
            return timestamp_field(name, 9, self.connection)
        kinds = {"FLOAT": Type.NUMBER, "DOUBLE": Type.NUMBER, "BOOLEAN": Type.BOOLEAN, "BINARY": Type.BINARY}
        return date_field(name, SqlType.DATE) if kind == "DATE" else Field(name, kinds.get(kind, Type.STRING))


def _column(field: Field, sent: Any) -> Column:
    cells = next(filter(None, vars(sent).values()))
    is_text = cells is sent.stringVal
    values = pl.Series(cells.values, dtype=pl.String if is_text else field.dtype)
    if any(cells.nulls):
        bitmap = cells.nulls.ljust(len(values) // 8 + 1, b"\0")  # trailing zeros may be left out
        values = values.scatter(_BITS.gather(list(bitmap)).explode().head(len(values)).arg_true(), None)
    return from_text(field, values) if is_text else Column(field, values)
