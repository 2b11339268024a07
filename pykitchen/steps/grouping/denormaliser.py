"""Row denormaliser: turns the key and value pairs of each run of rows into fields of one row.

>>> targets = {"field": [{"field_name": "value", "key_value": key, "target_name": key} for key in ("size", "colour")]}
>>> pivot = step("Denormaliser", key_field="key", group=fields("item"), fields=targets)
>>> show(grid("item, key, value", [("hat", "size", "M"), ("hat", "colour", "red")]), pivot)
item | size | colour
hat | M | red
"""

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
from pykitchen.rows.aggregates import Aggregate, Concatenation, Count, Extreme, Pick, Sum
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
    source: str = tag("field_name", "The field with the value.", required=True, inject="NAME", code="field_name")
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
            stands_for_null = source.texts().str.to_lowercase() == self.null_if.lower()
            source = Column(source.field, without(source.stored, stands_for_null))
        if field.type.is_temporal and self.mask:
            source = source.settled().but(mask=self.mask)
        return source if self.function == Function.COUNT else Column(field, source.to(field.type))


class Settings(Tags):
    key: str = tag("key_field", "The field with the keys.", required=True)
    group: tuple[str, ...] = tag("group/field/name", "The fields that the rows of a run share.")
    targets: tuple[Target, ...] = tag("fields/field", "The fields to add.")


class _Listing(Concatenation):
    """As Java joins values: a null after the first value is written out."""

    def rows(self, column: Column) -> pl.DataFrame:
        return column.java_texts().to_frame("value")

    def fold(self, rows: pl.DataFrame) -> pl.DataFrame:
        value = pl.col("value")
        from_first_value = rows.filter(value.is_not_null().cum_max().over("group"))
        return self.joined(from_first_value.with_columns(value.fill_null("null")))


class Denormaliser(Operator[Settings]):
    injection_replaces_lists = True
    effects = always(Effects(keeps=Keeps.BATCH))
    used: set[int]
    """The positions of the key and the values, which do not go on."""
    aggregates: list[Aggregate]

    def start(self) -> None:
        self.runs = Runs()
        self.last_rows = LastRows()
        self.closed = 0
        """How many runs have been given."""

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        names = [settings.key, *(target.source for target in settings.targets)]
        self.used = set(map(fields.position, names))
        self.aggregates = [self._aggregate(target) for target in settings.targets]

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        shared = keys_of((batch[name] for name in settings.group), len(batch))
        keys = batch[settings.key].unmasked_texts()
        places = {key: (keys == key).arg_true() for key in {target.key for target in settings.targets}}
        places[""] = pl.Series(dtype=pl.UInt32)  # an empty key matches no row
        pairs = list(zip(settings.targets, self.aggregates, strict=True))
        prepared = [self._rows(batch, places[target.key], target, aggregate) for target, aggregate in pairs]
        starts = self.runs.starts(shared)
        groups = self.runs.numbers(starts)
        for (target, aggregate), rows in zip(pairs, prepared, strict=True):
            aggregate.add(groups.gather(places[target.key]), rows)
        return self._completed(self.last_rows.closed(batch.dropping(self.used), starts))

    def finish(self) -> Iterator[Batch]:
        if self.counts.read and self.last_rows.open:
            yield self._completed(self.last_rows.open)

    def _rows(self, batch: Batch, places: pl.Series, target: Target, aggregate: Aggregate) -> pl.DataFrame:
        source = batch[target.source]
        try:
            return aggregate.rows(target.values(Column(source.field, source.stored.gather(places))))
        except BadRows as bad:
            raise BadRows([failure._replace(row=places[failure.row]) for failure in bad.failures]) from None

    def _completed(self, rows: Batch) -> Batch:
        if not len(rows):
            return rows.add(*Batch.nulls(target.field for target in self.settings.targets).columns)
        self.closed += len(rows)
        zeros = is_true(self.variables.get("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO"))
        added = []
        for target, aggregate in zip(self.settings.targets, self.aggregates, strict=True):
            field = target.field
            values = aggregate.take(self.closed)
            if target.function == Function.COUNT:
                values = Column(Field(field.name, Type.INTEGER), values.fill_null(0)).to(field.type)
            added.append(Column(field, zero_filled(values, field.type) if zeros else values))
        return rows.add(*added)

    def _aggregate(self, target: Target) -> Aggregate:
        function = target.function
        kind = target.field.type
        match function:
            case Function.SUM if kind == Type.STRING:
                return Concatenation("")
            case Function.SUM if kind == Type.BOOLEAN:
                return Extreme(greatest=True)
            case Function.SUM | Function.AVERAGE if kind.is_numeric:
                return Sum(kind, average=function == Function.AVERAGE, keep_zeros=True)
            case Function.MIN | Function.MAX:
                null_is_least = is_true(self.variables.get("KETTLE_AGGREGATION_MIN_NULL_IS_VALUED"))
                return Extreme(greatest=function == Function.MAX, null_wins=function == Function.MIN and null_is_least)
            case Function.COUNT:
                return Count(nulls=True)
            case Function.CONCAT if kind == Type.STRING:
                return _Listing(",")
            case Function.LAST:
                return Pick(last=True, nulls=True)
        raise KettleError(f"The field [{target.name}] cannot be a {function.value} of type {kind.value}")
