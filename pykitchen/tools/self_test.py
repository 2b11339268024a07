"""Sends each type of value through each kind of write on a user's own server, and reads it back.

The steps themselves do the work, in one scratch table with a random name.
"""

import secrets
from collections.abc import Iterator
from contextlib import closing, nullcontext, suppress
from datetime import datetime
from decimal import Decimal
from typing import Any, NamedTuple
from xml.sax.saxutils import escape

from pykitchen import storage
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level, Log, error_summaries
from pykitchen.core.redaction import redacted
from pykitchen.core.stop import Stop
from pykitchen.db import dialects
from pykitchen.db.errors import DatabaseError
from pykitchen.engine.execution import Call, Run
from pykitchen.engine.result import Result
from pykitchen.model import xml
from pykitchen.model.connection import Connection
from pykitchen.model.definitions import Transformation
from pykitchen.runner import prepare
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type
from pykitchen.values.python import from_python, python_values

Rows = dict[int, Any]
"""Values by their key."""


class Sample(NamedTuple):
    label: str
    field: Field
    first: Any
    second: Any


class Fault(NamedTuple):
    sample: str
    write: str
    message: str


class _Write(NamedTuple):
    label: str
    step: str
    settings: str
    rows: Rows
    leaves: Rows
    has_error_hop: bool = False
    fails: bool = False


_NAME = "self-test"
_KEY = Field("id", Type.INTEGER, 9, 0)
_TEXT = Field("val", Type.STRING, 60)
_FRACTIONS = Field("val", Type.TIMESTAMP, 3)
SAMPLES = (
    Sample("Integer", Field("val", Type.INTEGER, 18, 0), -999_999_999_999_999_999, 0),
    Sample("Number", Field("val", Type.NUMBER, 12, 3), -123456789.125, 0.1),
    Sample("BigNumber", Field("val", Type.BIGNUMBER, 18, 6), Decimal("-123456789.000001"), Decimal("1.5")),
    Sample("String", _TEXT, ' it\'s "50%" of a\\b; -- ? :1', "two\nlines\tand a tab"),
    Sample("String beyond ASCII", _TEXT, "Köln, São João", "茶 Привет €"),
    Sample("Date", Field("val", Type.DATE), datetime(1969, 12, 31, 23, 59, 59), datetime(2024, 2, 29)),
    Sample("Timestamp", _FRACTIONS, datetime(2024, 2, 29, 13, 14, 15, 250_000), datetime(2040, 1, 2, 3, 4, 5)),
    Sample("Boolean", Field("val", Type.BOOLEAN), True, False),
    Sample("Binary", Field("val", Type.BINARY), bytes(range(256)), b"\0"),
)

_FLOW = """
    <transformation>
      <step><name>given</name><type>RowsFromResult</type></step>
      <step><name>tested</name><type>{type}</type>{settings}</step>
      <step><name>result</name><type>RowsToResult</type></step>
      <step><name>refused</name><type>Dummy</type></step>
      <order>
        <hop><from>given</from><to>tested</to><enabled>{has_input}</enabled></hop>
        <hop><from>tested</from><to>result</to></hop>
        <hop><from>tested</from><to>refused</to><enabled>{has_error_hop}</enabled></hop>
      </order>
      <step_error_handling>
        <error>
          <source_step>tested</source_step><target_step>refused</target_step><is_enabled>{has_error_hop}</is_enabled>
        </error>
      </step_error_handling>
    </transformation>"""


def _writes(table: str, first: Any, second: Any) -> Iterator[_Write]:
    target = f"<table>{table}</table>"
    batches = f"{target}<commit>100</commit><use_batch>Y</use_batch>"
    key = "<key><name>id</name><field>id</field><condition>=</condition></key>"
    values = "".join(f"<value><name>{name}</name><rename>{name}</rename></value>" for name in ("id", "val"))
    keyed = f"<commit>100</commit><lookup>{target}{key}{values}</lookup>"

    held = {1: first, 2: second, 3: None}
    yield _Write("Table output in batches", "TableOutput", batches, held, held)
    held = held | {4: first}
    yield _Write("Table output row by row", "TableOutput", f"{target}<commit>1</commit>", {4: first}, held)
    held = held | {5: second, 6: None}
    yield _Write("a refused row", "TableOutput", batches, {5: second, 1: second, 6: None}, held, has_error_hop=True)
    yield _Write("a rollback", "TableOutput", f"{target}<commit>100</commit>", {7: first, 1: first}, held, fails=True)
    merged = {1: second, 2: second, 3: first, 7: first}
    held = held | merged
    yield _Write("Insert / update", "InsertUpdate", keyed, merged, held)
    updated = {1: None, 2: first}
    held = held | updated
    yield _Write("Update", "Update", keyed, updated, held)
    held = {number: value for number, value in held.items() if number != 2}
    yield _Write("Delete", "Delete", keyed, {2: None}, held)
    yield _Write("truncating", "TableOutput", f"{batches}<truncate>Y</truncate>", {8: second}, {8: second})


def faults(connection: Connection) -> list[Fault]:
    """For each sample, the first write that does not leave the table as it should."""
    found = []
    with closing(dialects.connect(connection, Stop())) as session:
        table = f"pykitchen_{secrets.token_hex(8)}"
        name = session.qualified("", table)
        columns = f"{session.quote('id')} INTEGER NOT NULL PRIMARY KEY, {session.quote('val')}"
        for sample in SAMPLES:
            kind = session.column_types.faithful(sample.field, connection.flag("SUPPORTS_BOOLEAN_DATA_TYPE"))
            try:
                session.execute(f"CREATE TABLE {name} ({columns} {kind})")
            except DatabaseError as error:
                found.append(Fault(sample.label, "CREATE TABLE", redacted(str(error))))
                continue
            try:
                found += _Trial(connection, table, f"SELECT * FROM {name}", sample).faults()
            finally:
                session.execute(f"DROP TABLE {name}")
    return found


class _Trial:
    def __init__(self, connection: Connection, table: str, query: str, sample: Sample) -> None:
        self._connection = _as_node(connection)
        self._table = table
        self._query = query
        self._sample = sample

    def faults(self) -> list[Fault]:
        """The writes build on each other, so none is tried after one that went wrong."""
        for write in _writes(self._table, self._sample.first, self._sample.second):
            try:
                self._try(write)
            except KettleError as error:
                return [Fault(self._sample.label, write.label, redacted(describe(error)))]
        return []

    def _try(self, write: _Write) -> None:
        with suppress(KettleError) if write.fails else nullcontext():
            self._run(write.step, write.settings, write.rows, write.has_error_hop)
        read = self._run("TableInput", f"<sql>{escape(self._query)}</sql>", {})
        keys, values = map(self._as_written, read.columns, (_KEY, self._sample.field))
        found = dict(sorted(zip(keys, values, strict=True), key=lambda row: row[0]))
        if found != write.leaves:
            raise KettleError(f"The table should hold {write.leaves}, but holds {found}")

    @staticmethod
    def _as_written(column: Column, field: Field) -> list[Any]:
        return python_values(Column(field, column.to(field.type)))

    def _run(self, step: str, settings: str, rows: Rows, has_error_hop: bool = False) -> Batch:
        settings += f"<connection>{escape(self._connection.get('name'))}</connection>"
        text = _FLOW.format(type=step, settings=settings, has_input=_flag(rows), has_error_hop=_flag(has_error_hop))
        root = xml.parse(text.encode(), _NAME)
        root = root._replace(children=(*root.children, self._connection))
        given = Batch.of([from_python(_KEY, list(rows)), from_python(self._sample.field, list(rows.values()))])
        errors: list[str] = []
        log = Log(_NAME, Level.Error, (lambda lines, _: errors.extend(error_summaries(lines)),))
        call = Call(Run(keeps_log_tables=False), log, Stop(), previous=Result(rows=given))
        result = prepare(Transformation(storage.locate(_NAME), root), call).execute()
        if not result.ok:
            raise KettleError(errors[0] if errors else "The step failed")
        return result.rows


def _flag(value: object) -> str:
    return "Y" if value else "N"


def _as_node(connection: Connection) -> xml.Node:
    kind = {"type": connection.type, "access": connection.access}
    address = {"server": connection.host, "port": connection.port, "database": connection.database}
    login = {"username": connection.user, "password": str(connection.password)}
    node = xml.branch("connection", name=connection.name, **kind, **address, **login)
    attributes = [xml.branch("attribute", code=each.code, attribute=each.value) for each in connection.attributes]
    return node._replace(children=(*node.children, xml.Node("attributes", children=tuple(attributes))))
