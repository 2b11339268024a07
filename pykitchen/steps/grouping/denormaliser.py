"""Row denormaliser: turns the key and value pairs of each run of rows into fields of one row."""

from collections.abc import Iterator
from enum import Enum

import polars as pl

from pykitchen.api import (
    BadRows,
    Batch,
    Column,
    Effects,
    Field,
    Fields,
    Keeps,
    KettleError,
    Operator,
    Tags,
    Type,
    always,
    tag,
)
from pykitchen.core.variables import is_true
from pykitchen.rows import aggregates
from pykitchen.rows.matching import LastRows, Runs, keys_of
from pykitchen.toolkit.summaries import zero_filled
from pykitchen.values.exact import without


class Function(Enum):
    LAST = "-"
    SUM = "SUM"
    AVERAGE = "AVERAGE"
    MIN = "MIN"
    MAX = "MAX"
    COUNT = "COUNT_ALL"
    CONCAT = "CONCAT_COMMA"


class Target(Tags):
    source: str = tag("field_name", "The field with the value.", required=True, inject="NAME")
    key: str = tag("key_value", "The key of the rows that fill it.", variables=True, inject="KEY_VALUE")
    name: str = tag("target_name", "The field to add.", inject="TARGET_NAME")
    type: Type = tag("target_type", "Its type.", inject="TARGET_TYPE")
    mask: str = tag("target_format", "Its mask, which also reads a date.", inject="TARGET_FORMAT")
    length: int = tag("target_length", "Its length.", default=-1, inject="TARGET_LENGTH")
    precision: int = tag("target_precision", "Its precision.", default=-1, inject="TARGET_PRECISION")
    decimal: str = tag("target_decimal_symbol", "Its decimal sign.", inject="TARGET_DECIMAL")
    grouping: str = tag("target_grouping_symbol", "Its grouping sign.", inject="TARGET_GROUP")
    currency: str = tag("target_currency_symbol", "Its currency sign.", inject="TARGET_CURRENCY")
    null_if: str = tag("target_null_string", "The text that stands for null.")
    function: Function = tag("target_aggregation_type", "What to do if the key repeats.", inject="TARGET_AGGREGATION")

    @property
    def field(self) -> Field:
        kind = Type.STRING if self.type == Type.NONE else self.type
        return Field(
            self.name, kind, self.length, self.precision, self.mask, self.decimal, self.grouping, self.currency
        )

    def values(self, source: Column) -> Column:
        field = self.field
        if self.null_if:
            source = Column(
                source.field, without(source.stored, source.texts().str.to_lowercase() == self.null_if.lower())
            )
        if field.type.is_temporal and self.mask:
            source = source.settled().but(mask=self.mask)
        return source if self.function == Function.COUNT else Column(field, source.to(field.type))


class Settings(Tags):
    key: str = tag("key_field", "The field with the keys.", required=True)
    group: tuple[str, ...] = tag("group/field/name", "The fields that the rows of a run share.")
    targets: tuple[Target, ...] = tag("fields/field", "The fields to add.")


class _Listing(aggregates.Concatenation):
    """As Java joins values: a null after the first value is written out."""

    def rows(self, column: Column) -> pl.DataFrame:
        return column.java_texts().to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        value = pl.col("value")
        return self.joined(
            rows.filter(value.is_not_null().cum_max().over("group")).with_columns(value.fill_null("null"))
        )


class Denormaliser(Operator[Settings]):
    injection_replaces_lists = True
    effects = always(Effects(keeps=Keeps.BATCH))

    def bind(self, fields: Fields) -> None:
        s = self.settings
        used = {fields.position(name) for name in (s.key, *(target.source for target in s.targets))}
        self.kept = [position for position in range(len(fields)) if position not in used]
        self.aggregates = [self._aggregate(target) for target in s.targets]
        self.runs, self.last_rows, self.closed = Runs(), LastRows(), 0

    def process(self, batch: Batch) -> Batch:
        s = self.settings
        shared, keys = keys_of((batch[name] for name in s.group), len(batch)), batch[s.key].unmasked_texts()
        places = {key: (keys == key).arg_true() for key in {target.key for target in s.targets}}
        places[""] = keys.is_null().arg_true().clear()
        prepared = [
            self._rows(batch, places[t.key], t, each) for t, each in zip(s.targets, self.aggregates, strict=True)
        ]
        starts = self.runs.starts(shared)
        groups = self.runs.numbers(starts)
        for target, aggregate, rows in zip(s.targets, self.aggregates, prepared, strict=True):
            aggregate.add(groups.gather(places[target.key]), rows)
        return self._completed(self.last_rows.closed(batch.select(self.kept), starts))

    def finish(self) -> Iterator[Batch]:
        if self.counts.read and self.last_rows.open:
            yield self._completed(self.last_rows.open)

    def _rows(self, batch: Batch, places: pl.Series, target: Target, aggregate: aggregates.Aggregate) -> pl.DataFrame:
        source = batch[target.source]
        try:
            return aggregate.rows(target.values(Column(source.field, source.stored.gather(places))))
        except BadRows as bad:
            raise BadRows([failure._replace(row=places[failure.row]) for failure in bad.failures]) from None

    def _completed(self, rows: Batch) -> Batch:
        if not len(rows):
            return rows.add(*Batch.nulls(target.field for target in self.settings.targets).columns)
        self.closed += len(rows)
        zeros, added = is_true(self.variables.get("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO")), []
        for target, aggregate in zip(self.settings.targets, self.aggregates, strict=True):
            field, values = target.field, aggregate.take(self.closed)
            if target.function == Function.COUNT:
                values = Column(Field(field.name, Type.INTEGER), values.fill_null(0)).to(field.type)
            added.append(Column(field, zero_filled(values, field.type) if zeros else values))
        return rows.add(*added)

    def _aggregate(self, target: Target) -> aggregates.Aggregate:
        function, kind = target.function, target.field.type
        match function:
            case Function.SUM if kind == Type.STRING:
                return aggregates.Concatenation("")
            case Function.SUM if kind == Type.BOOLEAN:
                return aggregates.Extreme(greatest=True)
            case Function.SUM | Function.AVERAGE if kind.is_numeric:
                return aggregates.Sum(kind, function == Function.AVERAGE, keep_zeros=True)
            case Function.MIN | Function.MAX:
                null_is_least = is_true(self.variables.get("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"))
                return aggregates.Extreme(function == Function.MAX, function == Function.MIN and null_is_least)
            case Function.COUNT:
                return aggregates.Count(nulls=True)
            case Function.CONCAT if kind == Type.STRING:
                return _Listing(",")
            case Function.LAST:
                return aggregates.Pick(last=True, nulls=True)
        raise KettleError(f"The field [{target.name}] cannot be a {function.value} of type {kind.value}")
