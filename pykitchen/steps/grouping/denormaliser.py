"""Row denormaliser: turns the key and value pairs of each run of rows into fields of one row.

>>> targets = {"field": [{"field_name": "value", "key_value": key, "target_name": key} for key in ("size", "colour")]}
>>> pivot = step("Denormaliser", key_field="key", group=fields("item"), fields=targets)
>>> show(grid("item, key, value", [("hat", "size", "M"), ("hat", "colour", "red")]), pivot)
item | size | colour
hat | M | red
"""

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from enum import Enum
from typing import NamedTuple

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


class _Picked(NamedTuple):
    """The rows of a batch that have one of a family's keys."""

    places: pl.Series
    members: pl.Series
    rows: pl.DataFrame


class _Family:
    """Targets that differ only in name and key. One aggregate serves them, with a group for each run and target."""

    def __init__(self, members: dict[int, Target], aggregate: Aggregate) -> None:
        self.members = members
        """By their positions among all the targets."""
        self.model = next(iter(members.values()))
        self.aggregate = aggregate
        self.keys = pl.Enum([target.key for target in members.values()])

    def pick(self, batch: Batch, keys: pl.Series) -> _Picked:
        numbers = keys.cast(self.keys, strict=False).to_physical()
        places = numbers.is_not_null().arg_true()
        source = batch[self.model.source]
        try:
            rows = self.aggregate.rows(self.model.values(Column(source.field, source.stored.gather(places))))
        except BadRows as bad:
            raise BadRows([failure._replace(row=places[failure.row]) for failure in bad.failures]) from None
        return _Picked(places, numbers.drop_nulls().cast(pl.Int64), rows)

    def add(self, runs: pl.Series, picked: _Picked) -> None:
        self.aggregate.add(runs.gather(picked.places) * len(self.members) + picked.members, picked.rows)

    def take(self, end: int, zeros: bool) -> dict[int, pl.Series]:
        """Each member's results for the runs before `end`."""
        width = len(self.members)
        kind = self.model.field.type
        values = self.aggregate.take(end * width)
        if self.model.function == Function.COUNT:
            values = Column(Field(self.model.name, Type.INTEGER), values.fill_null(0)).to(kind)
        if zeros:
            values = zero_filled(values, kind)
        return {position: values.gather_every(width, offset) for offset, position in enumerate(self.members)}


class Denormaliser(Operator[Settings]):
    injection_replaces_lists = True
    effects = always(Effects(keeps=Keeps.BATCH))
    used: set[int]
    """The positions of the key and the values, which do not go on."""
    families: list[_Family]

    def start(self) -> None:
        self.added = [target.field for target in self.settings.targets]
        self.runs = Runs()
        self.last_rows = LastRows()
        self.closed = 0
        """How many runs have been given."""

    def bind(self, fields: Fields) -> None:
        settings = self.settings
        names = [settings.key, *(target.source for target in settings.targets)]
        self.used = set(map(fields.position, names))
        self.families = []
        for members in _alike(settings.targets):
            self.families.append(_Family(members, self._aggregate(settings.targets[min(members)])))

    def process(self, batch: Batch) -> Batch:
        settings = self.settings
        shared = keys_of((batch[name] for name in settings.group), len(batch))
        keys = batch[settings.key].unmasked_texts()
        keys = without(keys, keys == "")  # an empty key matches no target
        picks = [family.pick(batch, keys) for family in self.families]
        starts = self.runs.starts(shared)
        runs = self.runs.numbers(starts)
        for family, picked in zip(self.families, picks, strict=True):
            family.add(runs, picked)
        return self._completed(self.last_rows.closed(batch.dropping(self.used), starts))

    def finish(self) -> Iterator[Batch]:
        if self.counts.read and self.last_rows.open:
            yield self._completed(self.last_rows.open)

    def _completed(self, rows: Batch) -> Batch:
        if not len(rows):
            return rows.add(*Batch.nulls(self.added).columns)
        self.closed += len(rows)
        zeros = is_true(self.variables.get("KETTLE_AGGREGATION_ALL_NULLS_ARE_ZERO"))
        results: dict[int, pl.Series] = {}
        for family in self.families:
            results |= family.take(self.closed, zeros)
        return rows.add(*(Column(field, results[position]) for position, field in enumerate(self.added)))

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


def _alike(targets: Sequence[Target]) -> list[dict[int, Target]]:
    """The members of each family. Targets with the same key go to different ones."""
    families: dict[object, dict[int, Target]] = defaultdict(dict)
    seen: Counter[object] = Counter()
    for position, target in enumerate(targets):
        kind = (target.source, target.field.but(name=""), target.null_if, target.function)
        seen[kind, target.key] += 1
        families[kind, seen[kind, target.key]][position] = target
    return list(families.values())
