"""Call DB procedure: once for each row, or once if the step has no input."""

from collections.abc import Iterator, Sequence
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
from pykitchen.db.errors import DatabaseError
from pykitchen.db.session import Argument, Cells, Row, Session
from pykitchen.toolkit.database.row_by_row import gathered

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

    @property
    def argument(self) -> Argument:
        return Argument(self.type, given=self.direction != Direction.OUT, returned=self.direction != Direction.IN)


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

    session: Session
    arguments: list[Argument]
    returned: list[Parameter]

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return Effects(statements=[SqlText(settings.connection, f"CALL {settings.procedure}")])

    def start(self) -> None:
        settings = self.settings
        self.session = self.connect(settings.connection)
        self.arguments = [parameter.argument for parameter in settings.parameters]
        self.returned = [parameter for parameter in settings.parameters if parameter.argument.returned]
        if settings.result:
            self.returned.insert(0, Parameter(name=settings.result, direction=Direction.OUT, type=settings.result_type))
        if not settings.autocommit:
            self.session.begin()

    def process(self, batch: Batch) -> Iterator[Output]:
        given = batch.select(parameter.name for parameter in self.settings.parameters if parameter.argument.given)
        if not self.copy.has_input:
            self.counts.read += 1
        answers, failures = gathered(self, self._calls(self.session.parameters(given)))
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
            if parameter.type in _FOR_NULL:
                values = values.fill_null(_FOR_NULL[parameter.type])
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

    def _calls(self, rows: Sequence[Row]) -> Iterator[Cells | DatabaseError]:
        settings = self.settings
        result = settings.result_type if settings.result else None
        for outcome in self.session.call_each(
            settings.procedure, self.arguments, result, rows, self.copy.has_error_hop
        ):
            yield outcome if isinstance(outcome, DatabaseError) else self._first_row(outcome)

    def _first_row(self, returned: Cells) -> Cells:
        if not self.returned:
            return Cells((), ())
        if len(returned.fields) < len(self.returned) or not returned.rows:
            raise KettleError(
                f"{self.settings.procedure} does not return the {len(self.returned)} value(s) that the step lists"
            )
        return Cells(returned.fields, returned.rows[:1])
