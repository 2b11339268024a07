"""A database session. A dialect is a subclass that states how its database differs."""

import itertools
from collections.abc import Callable, Generator, Iterable, Iterator, Sequence
from contextlib import AbstractContextManager, closing, nullcontext
from typing import Any, ClassVar, NamedTuple, TypeVar

import polars as pl

from pykitchen.core import system
from pykitchen.core.errors import Failure, KettleError
from pykitchen.core.stop import Stop
from pykitchen.db.catalogue import INERT, Catalogue, Insertion
from pykitchen.db.catalogue_reader import CatalogueReader
from pykitchen.db.errors import DatabaseError
from pykitchen.db.link import Link
from pykitchen.db.listings import Listings
from pykitchen.db.sql_values import to_its_precision
from pykitchen.db.table import Table, TableColumn
from pykitchen.db.writes import InTurn, Send, Traces, Writes
from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.python import from_python, python_values

Row = tuple[Any, ...]
"""The values for a statement's `?` markers, as `Session.parameters` makes them."""
Call = tuple[str, Row]
"""A statement and its values."""
T = TypeVar("T")
R = TypeVar("R")

FETCH_ROWS = 10_000


class Cells(NamedTuple):
    """Rows as the driver gives them. Converting costs little more for many than for one, so they are gathered."""

    fields: Sequence[Field]
    rows: Sequence[Sequence[Any]]


class Argument(NamedTuple):
    """Of a stored procedure."""

    type: Type
    given: bool
    returned: bool


class Session(Link):
    _tables: dict[tuple[str, str], Table]
    _catalogues: dict[str, Catalogue]
    _insertions: dict[str, Insertion]

    listings: ClassVar[Listings] = Listings()
    catalogue_reader: ClassVar[type[CatalogueReader]] = CatalogueReader
    reads_block_writers: ClassVar[bool] = False
    """An open read would hold up other sessions' commits, so it has to be drained at once."""
    has_transactions: bool = True
    errors_end_transaction: bool = False
    """Kettle then gives up batches for savepoints in a step with an error hop, which shows in its error codes."""
    errors_abort: bool = True
    """A refused statement may spoil the transaction, so going on after one takes a savepoint."""
    statement_a_row: ClassVar[bool] = True
    """The server sees a statement for each row of `inserts`."""
    pipelines: ClassVar[bool] = False
    """`in_turn` sends many statements to a round trip."""
    returns_many_keys: ClassVar[bool] = False
    """`inserts_with_keys` puts many rows in a statement."""
    numbering_lock: ClassVar[tuple[str, str] | None] = None
    """The statements that keep others from numbering the rows of the table `{}`, and that let them again."""
    numbers_nulls: ClassVar[bool] = False
    """A column that the database numbers gets a key for a null or a zero too."""
    snapshot: ClassVar[str] = ""
    """The statement after which a transaction sees no later commits, and only reads."""

    @property
    def keeps_at_once(self) -> bool:
        return self.autocommit or not self.has_transactions

    def _serve(self, stop: Stop) -> None:
        super()._serve(stop)
        self._tables = {}
        self._catalogues = {}
        self._insertions = {}

    # What a dialect defines: `_bindable`, and either `_cells` with `_column`, or `_read`

    def _bindable(self, column: Column) -> list[Any]:
        """The column's values as `_send` takes them."""
        raise NotImplementedError

    def _send(self, cursor: Any, sql: str, parameters: Row) -> None:
        cursor.execute(sql, parameters)

    def _cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        """A query's result, in at least one part."""
        for batch in self._read(sql, parameters, limit):
            yield Cells(batch.fields, list(zip(*map(python_values, batch.columns), strict=True)))

    def _column(self, field: Field, cells: Sequence[Any]) -> Column:
        return from_python(field, cells)

    def _read(self, sql: str, parameters: Row, limit: int) -> Iterator[Batch]:
        """At least one batch."""
        for cells in self._cells(sql, parameters, limit):
            yield self.batch(cells)

    def _describe(self, schema: str, name: str) -> Table:
        sql = self.qualified(schema, name)
        with self._harmlessly():  # a step may get over a missing table
            fields = self.fields_of(sql)
        return Table(sql, tuple(TableColumn(self.delimited(field.name), field, "") for field in fields))

    def next_values(self, schema: str, sequence: str, count: int) -> pl.Series:
        """The next numbers of a sequence."""
        raise self._lacks("sequences")

    def call(self, procedure: str, arguments: Sequence[Argument], result: Type | None, given: Row) -> Cells:
        """Call a procedure. Gives one row: its result if it has one, then the returned arguments."""
        raise self._lacks("stored procedures")

    def call_each(
        self, procedure: str, arguments: Sequence[Argument], result: Type | None, rows: Sequence[Row], going_on: bool
    ) -> Iterator[Cells | DatabaseError]:
        """`call` for each row, as `each` does it."""
        return self.each(rows, lambda given: self.call(procedure, arguments, result, given), going_on)

    def _lacks(self, feature: str) -> KettleError:
        return KettleError(f"The connection [{self.connection.name}] ({self.connection.type}) offers no {feature}")

    # Tables

    def table(self, schema: str, name: str) -> Table:
        if not name:
            raise KettleError("No table is named")
        if (schema, name) not in self._tables:
            self._tables[schema, name] = self._look(lambda: self._describe(schema, name))
        return self._tables[schema, name]

    def reader(self) -> CatalogueReader:
        return self.catalogue_reader(self, lambda sql: self.cells(sql).rows)

    def catalogue(self, table: Table) -> Catalogue:
        if table.sql not in self._catalogues:
            self._catalogues[table.sql] = self._told(self.reader().catalogue, table) or Catalogue()
        return self._catalogues[table.sql]

    def insertion(self, table: Table) -> Insertion:
        if table.inert:
            return INERT
        if table.sql not in self._insertions:
            self._insertions[table.sql] = self._told(self.reader().insertion, table) or Insertion()
        return self._insertions[table.sql]

    def _told(self, ask: Callable[[Table], T], table: Table) -> T | None:
        """None if the server will not tell, for its age or the user's privileges."""

        def attempted() -> T:
            with self._harmlessly():
                return ask(table)

        try:
            return self._look(attempted)
        except DatabaseError:
            return None

    def _harmlessly(self) -> AbstractContextManager[None]:
        """Around a query whose failure must leave the transaction as it is."""
        return self.attempt() if self.errors_abort else nullcontext()

    def _look(self, look: Callable[[], T]) -> T:
        with self.lock:
            is_first = not self.has_work
            seen = look()
            if is_first:  # looking has taken a lock, which a TRUNCATE elsewhere would wait for
                self.leave()
            return seen

    def column(self, table: Table, name: str) -> TableColumn:
        """For a name that is typed into a step."""
        return table.column(*self.spellings(name))

    def columns(self, table: Table, names: Sequence[str]) -> list[TableColumn]:
        return [self.column(table, name) for name in names]

    def fields_of(self, table_sql: str) -> Sequence[Field]:
        return self.fetch(f"SELECT * FROM {table_sql} WHERE 1 = 0").fields

    def visible_fields(self, schema: str, name: str) -> Sequence[Field] | None:
        """The fields of a table or view as it is now; None if it is missing or may not be read."""
        try:
            with self.attempt():
                return self.fields_of(self.qualified(schema, name)) if name else None
        except DatabaseError:
            return None

    def has_column(self, fields: Sequence[Field], name: str) -> bool:
        """Whether Kettle would find the column. It quotes reserved words, so their case may count."""
        if self._folded("Aa") == "Aa":
            return self.spellings(name)[0].lower() in (field.name.lower() for field in fields)
        return self.spellings(name)[-1 if self.is_reserved(name) else 0] in (field.name for field in fields)

    def listing(self, kind: str) -> list[tuple[str, ...]]:
        """The rows of one of the queries that `Listings` names."""
        sql = getattr(self.listings, kind)
        return [tuple(value or "" for value in row) for row in self.fetch(sql).text_rows()] if sql else []

    def default_schema(self) -> str:
        return next((row[0] for row in self.listing("default_schema")), "")

    # Statements

    def begin_snapshot(self, table: str) -> bool:
        """Whether from now until `leave`, reads of this table and its like see the database as at one moment."""
        if self.snapshot:
            self.begin()
            self.execute(self.snapshot)
        return bool(self.snapshot)

    def parameters(self, batch: Batch) -> list[Row]:
        """Each row's values, typed as Kettle binds them."""
        columns = [self._bindable(self.storable(column)) for column in batch.columns]
        return rows_of(columns, len(batch))

    def as_given(self, batch: Batch) -> list[Row]:
        """As `parameters`, for values that a user's code sets on a JDBC statement: none is trimmed or made null."""
        return rows_of([self._bindable(column) for column in batch.columns], len(batch))

    def integer_parameter(self, number: int) -> Any:
        """As `parameters` would make it."""
        return number

    def text_parameters(self, *texts: str) -> Row:
        return self.parameters(Batch.of(Column.of(Field("text"), [text]) for text in texts))[0] if texts else ()

    def storable(self, column: Column) -> Column:
        """A column as Kettle binds it: trimmed or rounded, empty text as null, Booleans as the connection has them."""
        column = column.settled()
        if column.field.zone and not self._tells_zone(column.field):
            column = column.but(zone="")
        if column.field.type == Type.BOOLEAN and not self.connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE"):
            return Column(Field(column.field.name), column.but(length=1).texts())
        if column.field.type == Type.STRING:
            return Column(column.field, Column(column.field, column.texts()).nulled())
        return to_its_precision(column) if column.field.type == Type.NUMBER else column

    def _tells_zone(self, field: Field) -> bool:
        """Whether the database gets the wall-clock time of the field's own zone, and not that of ours."""
        return field.type == Type.DATE and not system.switch("KETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE")

    def execute(self, sql: str, parameters: Row = ()) -> int:
        """Run one statement. Gives the rows that it touched or returned."""
        with self.using(), closing(self.driver.cursor()) as cursor:
            self._send(cursor, sql, parameters)
            return max(int(cursor.rowcount), 0)

    def execute_each(self, calls: Sequence[Call], going_on: bool) -> Iterator[int | DatabaseError]:
        """`execute` for each, as `each` does it."""
        return self.each(calls, lambda call: self.execute(*call), going_on)

    def each(self, items: Iterable[T], ask: Callable[[T], R], going_on: bool) -> Iterator[R | DatabaseError]:
        """The answer or the refusal for each item. Behind a refusal, nothing is done until more is taken."""
        guard = self.attempt if going_on and not self.autocommit else nullcontext
        for item in items:
            try:
                with guard():
                    answer = ask(item)
            except DatabaseError as error:
                yield error
            else:
                yield answer

    def expect(self, sql: str, with_parameters: bool) -> None:
        """The calling step will run this query. A JDBC driver may give a prepared statement's values otherwise."""

    def query(self, sql: str, parameters: Row = (), limit: int = 0) -> Generator[Batch, None, None]:
        """The result, in at least one batch. The session is busy until the iterator is exhausted or closed."""
        with self.using():
            yield from self._read(sql, parameters, limit)

    def count(self, sql: str, parameters: Row = ()) -> int:
        """Run a query for the number of its rows."""
        with self.using():
            return sum(len(part.rows) for part in self._cells(sql, parameters, 0))

    def query_each(self, sql: str, rows: Sequence[Row], limit: int = 0) -> Generator[Batch, None, None]:
        """The results for several rows of parameters, one after another, in few batches."""
        with self.using():
            yield from self.batches(part for row in rows for part in self._checked_cells(sql, row, limit))

    def _checked_cells(self, sql: str, parameters: Row, limit: int) -> Iterator[Cells]:
        self.stop.check()
        return self._cells(sql, parameters, limit)

    def fetch(self, sql: str, parameters: Row = (), limit: int = 0) -> Batch:
        """The whole result."""
        return Batch.concat(list(self.query(sql, parameters, limit)))

    def cells(self, sql: str, parameters: Row = (), limit: int = 0) -> Cells:
        """The whole result, for `batch` or `batches` to convert."""
        with self.using():
            first, *rest = self._cells(sql, parameters, limit)
        if not rest:
            return first
        return Cells(first.fields, [row for part in (first, *rest) for row in part.rows])

    def cells_each(self, queries: Sequence[str], like: Sequence[Field], limit: int) -> Iterator[Cells | DatabaseError]:
        """`cells` for each query, as `each` does it. Rows only count if their fields have the types of `like`."""
        return self.each(queries, lambda sql: self.cells(sql, limit=limit), going_on=True)

    def batch(self, cells: Cells) -> Batch:
        fields, rows = cells
        return Batch.of(self._column(field, [row[n] for row in rows]) for n, field in enumerate(fields))

    def batches(self, parts: Iterable[Cells]) -> Iterator[Batch]:
        """Results of one layout, converted together."""
        for fields, alike in itertools.groupby(parts, lambda part: part.fields):
            rows = itertools.chain.from_iterable(part.rows for part in alike)
            for some in sizes.gathered_from(rows, FETCH_ROWS):
                yield self.batch(Cells(fields, some))

    def in_turn(self, call: Callable[[int], Call]) -> InTurn:
        """For the statement that `call` gives for each row."""
        return self.one_by_one(lambda rows: self.execute(*call(rows.start)))

    def guarded(self, going_on: bool) -> AbstractContextManager[None]:
        """Around one statement, if this step is `going_on` after a refusal or another shares the transaction."""
        matters = not self.autocommit and (going_on or not self.is_alone)
        return self._harmlessly() if matters else nullcontext()

    def one_by_one(self, send: Send) -> InTurn:
        """A round trip for each row."""

        def in_turn(rows: range, going_on: bool) -> Failure | None:
            for row in rows:
                try:
                    with self.guarded(going_on):
                        send(range(row, row + 1))
                except DatabaseError as error:
                    return Failure(row, str(error))
            return None

        return in_turn

    def rewritten_inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send | None:
        """The statements of many rows that the JDBC driver makes of a batch, if with these options it does."""
        return None

    def insert_writes(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, *, merges: bool, batched: bool, traces: Traces
    ) -> Writes | None:
        """All the ways to insert a batch, if the dialect does not leave them to `Inserts`."""
        return None

    def inserts(self, table: Table, columns: Sequence[TableColumn], batch: Batch) -> Send:
        """Make a batch ready for inserting into these columns."""
        rows = self.parameters(batch)
        sql = insert_one(table, columns)

        def send(some: range) -> None:
            with self.using(), closing(self.driver.cursor()) as cursor:
                self._send_many(cursor, sql, rows[some.start : some.stop])

        return send

    def _send_many(self, cursor: Any, sql: str, rows: Sequence[Row]) -> None:
        cursor.executemany(sql, rows)

    def inserts_with_keys(
        self, table: Table, columns: Sequence[TableColumn], batch: Batch, key: TableColumn | None = None
    ) -> Callable[[range], Sequence[int | None]]:
        """Like `inserts`, but sending gives the key that the database made for each row, if it made one.

        Where the database has to be told its column, that is `key`, or else the table's first, as for JDBC.
        """
        rows = self.parameters(batch)
        sql = insert_one(table, columns)

        def send(some: range) -> list[int | None]:
            with self.using(), closing(self.driver.cursor()) as cursor:
                keys = [self._insert_for_key(cursor, key or table.columns[0], sql, rows[n]) for n in some]
            return [None if made is None else int(made) for made in keys]

        return send

    def _insert_for_key(self, cursor: Any, key: TableColumn, sql: str, row: Row) -> Any:
        self._send(cursor, sql, row)
        return getattr(cursor, "lastrowid", None) or None

    def truncate(self, table: Table) -> None:
        """Inside a transformation's own transaction it deletes, which every database can undo."""
        statement = "DELETE FROM {}" if self.shared else self.truncation
        self.execute(statement.format(table.sql))


def rows_of(columns: Sequence[Sequence[Any]], height: int) -> list[Row]:
    return list(zip(*columns, strict=True)) if columns else [()] * height


def fetched(cursor: Any, limit: int) -> Iterator[Sequence[Row]]:
    """A cursor's rows, in at least one part."""
    return sizes.gathered(cursor.fetchmany, FETCH_ROWS, limit)


def generated(table: Table, keys: Sequence[Any], count: int) -> list[int]:
    try:
        if len(keys) == count:
            return [int(key) for key in keys]
    except (TypeError, ValueError):
        pass
    raise KettleError(f"Generated keys are asked for, but the table {table.sql} does not give a number for each row")


def insert_into(table: Table, columns: Sequence[TableColumn]) -> str:
    return f"INSERT INTO {table.sql} ({', '.join(column.sql for column in columns)}) VALUES"


def insert_one(table: Table, columns: Sequence[TableColumn]) -> str:
    return f"{insert_into(table, columns)} ({', '.join('?' * len(columns))})"
