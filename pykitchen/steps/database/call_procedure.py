"""Call DB procedure: once for each row, or once if the step has no input."""

from collections.abc import Iterator
from enum import Enum

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    ConnectionName,
    Effects,
    Field,
    KeepsWrites,
    KettleError,
    Operator,
    Output,
    Rejected,
    SqlText,
    Tags,
    Type,
    tag,
)
from pykitchen.db.session import Argument, Cells, Row
from pykitchen.toolkit.database.row_by_row import for_each

_FOR_NULL = {Type.INTEGER: 0, Type.NUMBER: 0.0, Type.BOOLEAN: False}
"""Kettle reads these as Java's primitives."""


class Direction(Enum):
    IN = "IN"
    OUT = "OUT"
    INOUT = "INOUT"


class Parameter(Tags):
    name: str = tag("name", "The field that gives or takes its value.")
    direction: Direction = tag("direction", "Which of the two.")
    type: Type = tag("type", "The type of what it returns.")


class Settings(Tags):
    connection: ConnectionName = tag("connection", "The database.")
    procedure: str = tag("procedure", "The procedure or function.", variables=True)
    parameters: tuple[Parameter, ...] = tag("lookup/arg", "Its arguments.")
    result: str = tag("result/name", "The field for a function's result.")
    result_type: Type = tag("result/type", "Its type.")
    autocommit: bool = tag("auto_commit", "Commit each call, instead of all at the end.", default=True)


class CallProcedure(Operator[Settings], KeepsWrites):
    error_code = "DBP001"
    starts_alone = True

    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(statements=[SqlText(s.connection, f"CALL {s.procedure}")])

    def start(self) -> None:
        s = self.settings
        self.session = self.connect(s.connection)
        self.arguments = [
            Argument(p.type, p.direction != Direction.OUT, p.direction != Direction.IN) for p in s.parameters
        ]
        self.returned = [Parameter(name=s.result, direction=Direction.OUT, type=s.result_type)] * bool(s.result)
        self.returned += [p for p in s.parameters if p.direction != Direction.IN]
        if not s.autocommit:
            self.session.begin()

    def process(self, batch: Batch) -> Iterator[Output]:
        given = batch.select(p.name for p in self.settings.parameters if p.direction != Direction.OUT)
        self.counts.read += not self.copy.has_input
        answers, failures = for_each(self, self.session, self.session.parameters(given), self._call)
        try:
            called = self._with_returned(batch.take(list(answers)), list(self.session.batches(answers.values())))
        except BadRows as bad:  # the engine would repeat the calls
            raise KettleError(f"{self.settings.procedure} returned a value of another type: {bad}") from None
        yield called
        yield Rejected(batch, failures)

    def keep_written(self) -> None:
        self.session.commit()

    def _with_returned(self, called: Batch, results: list[Batch]) -> Batch:
        for number, parameter in enumerate(self.returned):
            parts = [result[number].to(parameter.type) for result in results]
            values = pl.concat(parts) if parts else pl.Series(dtype=parameter.type.dtype)
            values = values.fill_null(_FOR_NULL[parameter.type]) if parameter.type in _FOR_NULL else values
            column = Column(Field(parameter.name, parameter.type), values)
            if parameter.direction == Direction.OUT:
                called = called.add(column)
            else:
                field = called.fields.named(parameter.name).but(lazy=False)
                called = called.replace(parameter.name, Column(field, column.to(field.type)))
        return called

    def finish(self) -> tuple[()]:
        self.session.commit()
        return ()

    def _call(self, row: Row) -> Cells:
        s = self.settings
        fields, rows = self.session.call(s.procedure, self.arguments, s.result_type if s.result else None, row)
        if not self.returned:
            return Cells((), ())
        if len(fields) < len(self.returned) or not rows:
            raise KettleError(f"{s.procedure} does not return the {len(self.returned)} value(s) that the step lists")
        return Cells(fields, rows[:1])
