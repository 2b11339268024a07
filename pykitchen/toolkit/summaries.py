"""What Group by and Memory group by share: their list of aggregates."""

import math
from enum import Enum

import polars as pl

from pykitchen.api import Batch, Column, Field, Fields, KettleError, Tags, Type, tag
from pykitchen.core.variables import Variables, is_true
from pykitchen.rows import aggregates


class Function(Enum):
    NONE = "-"
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MEDIAN = "MEDIAN"
    PERCENTILE = "PERCENTILE"
    NEAREST_RANK = "PERCENTILE_NEAREST_RANK"
    MIN = "MIN"
    MAX = "MAX"
    COUNT_VALUES = "COUNT_ALL"
    COUNT_ROWS = "COUNT_ANY"
    COUNT_DISTINCT = "COUNT_DISTINCT"
    CONCAT_COMMA = "CONCAT_COMMA"
    CONCAT = "CONCAT_STRING"
    FIRST = "FIRST"
    LAST = "LAST"
    FIRST_OR_NULL = "FIRST_INCL_NULL"
    LAST_OR_NULL = "LAST_INCL_NULL"
    RUNNING_SUM = "CUM_SUM"
    RUNNING_AVERAGE = "CUM_AVG"
    DEVIATION = "STD_DEV"
    SAMPLE_DEVIATION = "STD_DEV_SAMPLE"


COUNTS = (Function.COUNT_VALUES, Function.COUNT_ROWS, Function.COUNT_DISTINCT)
PICKS = (Function.MIN, Function.MAX, Function.FIRST, Function.LAST, Function.FIRST_OR_NULL, Function.LAST_OR_NULL)
RUNNING = (Function.RUNNING_SUM, Function.RUNNING_AVERAGE)


class Wanted(Tags):
    name: str = tag("aggregate", "The field to add.", inject="AGGREGATEFIELD|AGG_FIELDNAME", code="aggregate_name")
    subject: str = tag(
        "subject", "The field to aggregate.", inject="SUBJECTFIELD|AGG_SUBJECT", code="aggregate_subject"
    )
    function: Function = tag("type", "The aggregate.", inject="AGGREGATETYPE|AGG_TYPE", code="aggregate_type")
    argument: str = tag(
        "valuefield",
        "The separator or the percentage.",
        variables=True,
        inject="VALUEFIELD|AGG_VALUE",
        code="aggregate_value_field",
    )


class GroupSettings(Tags):
    keys: tuple[str, ...] = tag("group/field/name", "The fields to group by.", inject="GROUPFIELD|GROUP_FIELDNAME")
    wanted: tuple[Wanted, ...] = tag("fields/field", "The aggregates.")
    always: bool | None = tag(
        "give_back_row",
        "Give a row for no input; by default, if one counts.",
        inject="ALWAYSGIVINGBACKONEROW|ALLWAYS_PASS_A_ROW",
    )

    @property
    def fields(self) -> list[str]:
        """The keys and the subjects."""
        return [*self.keys, *(each.subject for each in self.wanted)]

    @property
    def always_a_row(self) -> bool:
        return any(each.function in COUNTS for each in self.wanted) if self.always is None else self.always


class Summary:
    """One aggregate, bound to the incoming fields."""

    def __init__(
        self, wanted: Wanted, fields: Fields, variables: Variables, sums_as_number: bool = False, as_read: bool = False
    ) -> None:
        """With `as_read`, a value that is picked from a lazy field stays lazy."""
        self.function = wanted.function
        self.name = wanted.name
        self.position = None if self.function == Function.COUNT_ROWS else fields.position(wanted.subject)
        found = fields.find(wanted.subject)
        self.subject = Field(wanted.name, Type.INTEGER) if found is None else fields[found]
        self.kind = self._kind(sums_as_number)
        self.nulls_are_zero = is_true(variables.get("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO"))
        self.lazy = as_read and self.subject.lazy and self.function in PICKS and not self.nulls_are_zero
        null_is_least = is_true(variables.get("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"))
        self.aggregate = self._aggregate(wanted.argument, null_is_least)

    @property
    def field_with_mask(self) -> Field:
        """The result with the subject's mask and nothing else of it."""
        size = (10, 0) if self.function in COUNTS else (-1, -1)
        field = Field(self.name, self.kind, *size, mask=self.subject.mask)
        return field.but(source=self.subject.source, lazy=True) if self.lazy else field

    @property
    def field_with_length(self) -> Field:
        """The result with the subject's length. One that is a value of the subject has all its metadata."""
        if self.function in PICKS:
            return self.subject.but(name=self.name, lazy=self.lazy)
        size = (-1, 0) if self.function in COUNTS else (self.subject.length, self.subject.precision)
        return Field(self.name, self.kind, *size)

    def rows(self, batch: Batch) -> pl.DataFrame:
        if self.position is None or self.function in RUNNING:
            nulls = pl.Series(dtype=self.kind.dtype).clear(len(batch))
            return self.aggregate.rows(Column(self.subject.but(lazy=False), nulls))
        column = batch[self.position]
        return self.aggregate.rows(column if self.lazy else column.settled())

    def take(self, end: int) -> pl.Series:
        values = self.aggregate.take(end)
        if self.function in (Function.COUNT_VALUES, Function.COUNT_ROWS):
            return values.fill_null(0)
        if self.function in (Function.MEDIAN, Function.PERCENTILE):
            return values.fill_null(math.nan)
        if self.function in (Function.CONCAT, Function.CONCAT_COMMA):
            return values.fill_null("")
        return zero_filled(values, self.kind) if self.nulls_are_zero else values

    def _kind(self, sums_as_number: bool) -> Type:
        if self.function in COUNTS:
            return Type.INTEGER
        if self.function in (Function.CONCAT, Function.CONCAT_COMMA):
            return Type.STRING
        sums = (
            self.function in (Function.SUM, Function.AVERAGE, *RUNNING)
            and self.subject.type.is_numeric
            and not sums_as_number
        )
        return self.subject.type if sums or self.function in PICKS else Type.NUMBER

    def _aggregate(self, argument: str, null_is_least: bool) -> aggregates.Aggregate:
        function = self.function
        match function:
            case Function.SUM | Function.AVERAGE:
                return aggregates.Sum(self.kind, average=function == Function.AVERAGE)
            case Function.MEDIAN:
                return aggregates.Percentile(50)
            case Function.PERCENTILE | Function.NEAREST_RANK:
                return aggregates.Percentile(self._percentage(argument), nearest_rank=function == Function.NEAREST_RANK)
            case Function.MIN | Function.MAX:
                return aggregates.Extreme(
                    greatest=function == Function.MAX, null_wins=function == Function.MIN and null_is_least
                )
            case Function.COUNT_VALUES | Function.COUNT_ROWS:
                return aggregates.Count(nulls=function == Function.COUNT_ROWS)
            case Function.COUNT_DISTINCT:
                return aggregates.CountDistinct()
            case Function.CONCAT | Function.CONCAT_COMMA:
                return aggregates.Concatenation(argument if function == Function.CONCAT else ", ")
            case Function.DEVIATION | Function.SAMPLE_DEVIATION:
                return aggregates.Deviation(of_sample=function == Function.SAMPLE_DEVIATION)
            case Function.NONE:
                raise KettleError(f"No type of aggregate is chosen for [{self.name}]")
        return aggregates.Pick(
            last=function in (Function.LAST, Function.LAST_OR_NULL),
            nulls=function in (Function.FIRST_OR_NULL, Function.LAST_OR_NULL),
        )

    def _percentage(self, text: str) -> float:
        try:
            if 0 < float(text) <= 100:
                return float(text)
        except ValueError:
            pass
        raise KettleError(f"The percentage for [{self.name}] is [{text}]; it must be above 0 and at most 100")


def zero_filled(values: pl.Series, kind: Type) -> pl.Series:
    """A type that has no zero keeps its nulls."""
    zeros: dict[Type, int | str] = {Type.INTEGER: 0, Type.NUMBER: 0, Type.BIGNUMBER: "0", Type.STRING: ""}
    return values.fill_null(zeros[kind]) if kind in zeros else values


def with_stand_ins(fields: Fields, settings: GroupSettings) -> Fields:
    """The fields of an input without rows, with those added that it failed to announce."""
    names = dict.fromkeys(settings.fields)
    return Fields([*fields, *(Field(name) for name in names if fields.find(name) is None)])
