"""Any database, through the user's own JDBC driver. The loops over rows are in `java/`."""

import functools
import itertools
import operator
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import Any, TypeVar

import polars as pl

from pykitchen.core.errors import Failure, KettleError
from pykitchen.db.bridge import cells, forms
from pykitchen.db.bridge.catalogue import BridgeReader
from pykitchen.db.bridge.fields import FieldMapping, SqlColumn
from pykitchen.db.bridge.link import JavaLink
from pykitchen.db.bridge.statements import Parameters, Run, Statements, refusal
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import FETCH_ROWS, Argument, Call, Cells, Row, Session, insert_one
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import InTurn, Send, Traces, Writes
from pykitchen.jvm import columns
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

T = TypeVar("T")

_FETCH_CHARACTERS = 4 << 20
_STREAMED_ROWS = 1000
_ROW_BY_ROW = -(2**31)
"""The fetch size that makes MySQL's own driver stream."""
_DESCRIPTION = [Type.STRING, Type.STRING, Type.INTEGER, Type.STRING, *[Type.INTEGER] * 3, Type.BOOLEAN]
"""The types of a `SqlColumn`."""


class Bridge(JavaLink, Session):
    catalogue_reader = BridgeReader
    statement_a_row = False
    """To a statement trigger, a batch may be one statement."""
    pipelines = True
    returns_many_keys = True
    numbers_nulls = True
    _column_quote: str

    def _configure(self) -> None:
        super()._configure()
        self.errors_end_transaction = self.kind.takes_savepoints
        self._column_quote = str(self.metadata.quote())

    def _lacks(self, feature: str) -> KettleError:
        return KettleError(f"The connection [{self.connection.name}] ({self.kind.type}) offers no {feature}")

    # Values

    def storable(self, column: Column) -> Column:
        if column.field.type == Type.NUMBER and not self.kind.rounds_numbers:
            return column.settled()
        return super().storable(column)

    def _bindable(self, column: Column) -> list[Any]:
        return cells.bound(column, forms.for_binding(column.field, self.kind))

    def integer_parameter(self, number: int) -> str:
        return f"INTEGER\t{number}"

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return Column.of(field, cells)

    def crossed(self, batch: Batch) -> Parameters:
        """The batch's rows, as values for markers."""
        return Parameters.of_batch(self, Batch.of(map(self.storable, batch.columns), len(batch)))

    # Tables

    def _describe(self, schema: str, name: str) -> Table:
        sql = self.qualified(schema, name)
        with self._harmlessly():
            described = self._columns_of(sql)
        fields = self._fields(described)
        return Table(sql, tuple(map(self._table_column, described, fields)))

    def _table_column(self, described: SqlColumn, field: Field) -> TableColumn:
        """Hive puts the table's name before the column's. A driver that tells no quote sign gets Kettle's spelling."""
        name = field.name.rpartition(".")[2] if self.kind.qualifying == "dotted" else field.name
        sign = self._column_quote
        sql = sign + name.replace(sign, sign * 2) + sign if len(sign) == 1 else self.quote(name)
        return TableColumn(sql, field.but(name=name), described.type_name, self.kind.casts_null_tests)

    def _columns_of(self, table_sql: str) -> list[SqlColumn]:
        with self.using(), self._reading(f"SELECT * FROM {table_sql} WHERE 1 = 0", [()], 0) as (_, described):
            return described

    def fields_of(self, table_sql: str) -> Sequence[Field]:
        return self._fields(self._columns_of(table_sql))

    def listing(self, kind: str) -> list[tuple[str, ...]]:
        if kind == "default_schema":
            return [(self.connection.user.upper(),)] if self.kind.lists_own_schema else []
        with self.using():
            return self.objects.listing(kind)

    # Queries

    def query_each(self, sql: str, rows: Sequence[Row], limit: int = 0) -> Generator[Batch, None, None]:
        with self.using():
            yield from self._streamed(sql, rows, limit)

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        return self._streamed(sql, [parameters], limit)

    def _streamed(self, sql: str, rows: Sequence[Row], limit: int) -> Iterator[Batch]:
        """Table input, which reads in this way, gives MySQL's texts no length."""
        with self._reading(sql, rows, limit, streams=True) as (reading, described):
            fields = self._fields(described, with_lengths=self.kind.columns != "mysql")
            for part in self._parts(reading, fields):
                yield columns.unpacked(part, fields)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        with self._reading(sql, [parameters], limit) as (reading, described):
            fields = self._fields(described)
            for part in self._parts(reading, fields):
                yield Cells(fields, cells.values(part, [field.type for field in fields]))

    def cells_each(self, queries: Sequence[str], like: Sequence[Field], limit: int) -> Iterator[Cells | DatabaseError]:
        parameters = Parameters.of_rows(self, [()] * len(queries))
        texts = self.java.jpype.JString[:](queries)
        arguments = texts, forms.for_reading(like, self.kind), max(limit, 0), self.kind.has_row_limit
        for run in parameters.runs(parameters.rows, True, lambda turns: turns.askEach(*arguments)):
            results = self._results(run, like)
            for row in run.rows:
                if run.failure and run.failure.row == row:
                    yield DatabaseError(run.failure.message)
                else:
                    yield results.get(row) or Cells(like, ())

    def _results(self, run: Run, like: Sequence[Field]) -> dict[int, Cells]:
        """By row, those of `Turns.askEach` that are not empty."""
        results = {}
        fields = like
        answers = cells.values(run.answers, [Type.INTEGER, Type.BINARY, *(field.type for field in like)])
        for row, group in itertools.groupby(answers, operator.itemgetter(0)):
            found = list(group)
            if description := found[0][1]:
                fields = self._fields(_described(description))
            results[row] = Cells(fields, [answer[2:] for answer in found])
        return results

    def count(self, sql: str, parameters: Row = ()) -> int:
        with self.using(), self._reading(sql, [parameters], 0, streams=True) as (reading, _):
            return int(reading.count())

    @contextmanager
    def _reading(
        self, sql: str, rows: Sequence[Row], limit: int, streams: bool = False
    ) -> Iterator[tuple[Any, list[SqlColumn]]]:
        """A `Reading` whose first query has run, and the columns of its result."""
        parameters = Parameters.of_rows(self, rows).crossed
        with closing(self.helper("Reading")(self.driver, sql, parameters, max(limit, 0))) as reading:
            fetch_size = self._fetch_size() if streams else 0
            in_transaction = streams and self.product.streaming == "transaction"
            yield reading, _described(bytes(reading.open(self.kind.has_row_limit, fetch_size, in_transaction)))

    def _fetch_size(self) -> int:
        """0 leaves it to the driver."""
        streaming = self.product.streaming
        if not streaming or (streaming == "row" and not self.connection.flag("STREAM_RESULTS", True)):
            return 0
        return _ROW_BY_ROW if self.driver_class.startswith("com.mysql.") else _STREAMED_ROWS

    def _parts(self, reading: Any, fields: Sequence[Field]) -> Iterator[bytes]:
        """At least one."""
        names = forms.for_reading(fields, self.kind)
        yield bytes(reading.read(names, FETCH_ROWS, _FETCH_CHARACTERS))
        while not reading.isOver():
            if part := bytes(reading.read(names, FETCH_ROWS, _FETCH_CHARACTERS)):
                yield part

    def _fields(self, described: Sequence[SqlColumn], with_lengths: bool = True) -> list[Field]:
        mapping = FieldMapping(self.connection, self.kind, with_lengths)
        return [mapping.field(column, position) for position, column in enumerate(described)]

    def asked(
        self, sql: str, parameters: Parameters, fields: Sequence[Field], limit: int, going_on: bool
    ) -> Iterator[Run]:
        """Run a query whose fields are known, for each row."""
        arguments = sql, forms.for_reading(fields, self.kind), limit, self.kind.has_row_limit
        return parameters.runs(parameters.rows, going_on, lambda turns: turns.ask(*arguments))

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        if not self.kind.next_value:
            raise self._lacks("sequences")
        name = self.qualified(schema, sequence)
        sql = self.kind.next_value.format(sequence=name, literal=self.string_literal(name))
        runs = self.asked(sql, Parameters.of_rows(self, [()] * count), [Field("value", Type.INTEGER)], 1, False)
        numbers = [number for (number,) in _all_answers(runs, [Type.INTEGER], range(count))]
        if len(numbers) < count:
            raise DatabaseError(self.reported(f"The sequence {name} gives no value"))
        return pl.Series(numbers, dtype=pl.Int64)

    # Statements

    def execute(self, sql: str, parameters: Row = ()) -> int:
        return _only(self.execute_each([(sql, parameters)], going_on=False))

    def execute_each(self, calls: Sequence[Call], going_on: bool) -> Iterator[int | DatabaseError]:
        runs = Statements.of(self, calls).runs(range(len(calls)), going_on)
        for outcome in _outcomes(runs, [Type.INTEGER]):
            yield outcome if isinstance(outcome, DatabaseError) else outcome[0]

    def in_turn(self, call: Callable[[int], Call]) -> InTurn:
        def in_turn(rows: range, going_on: bool) -> Failure | None:
            failure = Statements.of(self, list(map(call, rows))).in_turn(range(len(rows)), going_on)
            return failure and failure._replace(row=rows.start + failure.row)

        return in_turn

    def insert_writes(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, *, merges: bool, batched: bool, traces: Traces
    ) -> Writes:
        """A batch in which rows are refused is searched by us if that leaves no trace, and else by the driver."""
        inserts = Statements(self.crossed(batch), [insert_one(table, columns)])
        asks_driver = batched and traces and self.has_batches and self.kind.tells_refused_rows
        in_turn = inserts.as_batch if asks_driver else inserts.in_turn
        return Writes(in_turn, inserts.together if merges or batched else None, traces)

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        return Statements(self.crossed(batch), [insert_one(table, columns)]).together

    def inserts_with_keys(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, key: TableColumn | None = None
    ) -> Callable[[range], Sequence[int | None]]:
        """A statement that cannot even be prepared fails here, so that no row is blamed for it."""
        sql = insert_one(table, columns)
        self._look(lambda: self._expect_keys(sql))
        return functools.partial(self.keys_of, sql, self.crossed(batch), key or table.columns[0])

    def _expect_keys(self, sql: str) -> None:
        with self.using():
            self.driver.expectKeys(sql)

    def keys_of(self, sql: str, parameters: Parameters, key: TableColumn, rows: range) -> list[int | None]:
        """Insert rows, for the keys that the database gives them."""
        runs = parameters.runs(rows, False, lambda turns: turns.insert(sql, key.field.name))
        return [made for (made,) in _all_answers(runs, [Type.INTEGER], rows)]

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        return _only(self.call_each(procedure, arguments, result, [given], going_on=False))

    def call_each(
        self, procedure: str, arguments: Sequence[Argument], result: Type | None, rows: Sequence[Row], going_on: bool
    ) -> Iterator[Cells | DatabaseError]:
        listed = f"({', '.join('?' * len(arguments))})" if arguments else ""
        sql = f"{{ {'? = ' if result else ''}call {procedure} {listed}}}"
        marked = [Argument(result, given=False, returned=True), *arguments] if result else arguments
        given = [place for place, argument in enumerate(marked, 1) if argument.given]
        returned = [place for place, argument in enumerate(marked, 1) if argument.returned]
        fields = [Field("value", argument.type) for argument in marked if argument.returned]
        names = " ".join(forms.plain(field, self.kind) for field in fields)
        parameters = Parameters.of_rows(self, rows)
        runs = parameters.runs(parameters.rows, going_on, lambda turns: turns.call(sql, given, returned, names))
        for outcome in _outcomes(runs, [field.type for field in fields]):
            yield outcome if isinstance(outcome, DatabaseError) else Cells(fields, [outcome])


@functools.lru_cache(maxsize=64)
def _described(data: bytes) -> list[SqlColumn]:
    return [SqlColumn(*row) for row in cells.values(data, _DESCRIPTION)]


def _outcomes(runs: Iterator[Run], types: Sequence[Type]) -> Iterator[Row | DatabaseError]:
    """For statements that have one answer each."""
    for run in runs:
        yield from (row[1:] for row in cells.values(run.answers, [Type.INTEGER, *types]))
        if run.failure:
            yield DatabaseError(run.failure.message)


def _all_answers(runs: Iterator[Run], types: Sequence[Type], rows: range) -> list[Row]:
    answers = []
    for run in runs:
        if run.failure:
            raise refusal(run.failure, rows)
        answers += [row[1:] for row in cells.values(run.answers, [Type.INTEGER, *types])]
    return answers


def _only(outcomes: Iterator[T | DatabaseError]) -> T:
    outcome = next(outcomes)
    if isinstance(outcome, DatabaseError):
        raise outcome
    return outcome
