"""Stream lookup: adds values from the last row of another stream that has the same key.

>>> wanted = {"key": {"name": "country", "field": "code"}, "value": {"name": "capital", "default": "?"}}
>>> lookup = step("StreamLookup", "lookup", **{"from": "capitals"}, lookup=wanted)
>>> capitals = grid("code, capital", [("NO", "Oslo")], "capitals")
>>> show(grid("country", ["NO", "XX"]), capitals, lookup, hops=["grid > lookup", "capitals > lookup"])
country | capital
NO | Oslo
XX | ?
"""

from collections.abc import Iterator
from contextlib import suppress

import polars as pl

from pykitchen.api import (
    NOTHING,
    BadRows,
    Batch,
    Column,
    Field,
    Info,
    KettleError,
    Operator,
    Output,
    Tags,
    Type,
    Uses,
    always,
    tag,
)
from pykitchen.rows.layouts import as_field
from pykitchen.rows.matching import keys_of, stored_keys_of
from pykitchen.values.key_index import KeyIndex


class Key(Tags):
    name: str = tag("name", "The field of the main rows.", inject="KEY_STREAM")
    field: str = tag("field", "The field of the lookup rows.", inject="KEY_LOOKUP")


class Value(Tags):
    name: str = tag("name", "The field of the lookup rows.", inject="RETRIEVE_VALUE", code="return_value_name")
    rename: str = tag("rename", "Its new name.", inject="RETRIEVE_VALUE_NAME", code="return_value_rename")
    default: str = tag(
        "default", "Its value if no row is found.", inject="RETRIEVE_VALUE_DEFAULT", code="return_value_default"
    )
    type: Type = tag("type", "The type of that value.", inject="RETRIEVE_DEFAULT_TYPE", code="return_value_type")

    def fallback(self) -> Column:
        """The default, which is null if it cannot be read."""
        field = Field(self.rename or self.name, Type.STRING if self.type == Type.NONE else self.type)
        if field.type == Type.BOOLEAN:
            return Column.of(field, [self.default.upper() in ("Y", "TRUE")])
        reading = field.but(mask="M/d/yy h:mm a") if field.type == Type.DATE else field.but(decimal=".", grouping=",")
        with suppress(BadRows):
            if field.type != Type.INTEGER or self.default.lstrip("+-").isdecimal():
                return Column(field, Column.parsed(reading, [self.default or None]).stored)
        return Column.of(field, [None])


class Settings(Tags):
    source: Info = tag("from", "The step with the lookup rows.", required=True, code="lookup_from_step")
    keys: tuple[Key, ...] = tag("lookup/key", "The fields to match.")
    values: tuple[Value, ...] = tag("lookup/value", "The fields to add.")
    compact: bool = tag("preserve_memory", "An empty text differs from null, unless sorted.", inject="PRESERVE_MEMORY")
    by_order: bool = tag("sorted_list", "Keys match under the lookup fields' case rule.", inject="SORTED_LIST")
    integer_pair: bool = tag("integer_pair", "A way to store the rows; it changes nothing.", inject="INTEGER_PAIR")
    no_effect = ("input_sorted",)

    @property
    def serialises(self) -> bool:
        """Whether Kettle would hold the rows as bytes."""
        return self.compact and not self.by_order


class StreamLookup(Operator[Settings]):
    effects = always(NOTHING)
    table: Batch
    """The values for each key of the index, and then the defaults."""

    @staticmethod
    def uses(settings: Settings) -> Uses:
        keys = [name for key in settings.keys for name in (key.name, key.field)]
        return Uses([*keys, *(value.name for value in settings.values)])

    def start(self) -> None:
        self.index = KeyIndex()
        self.key_fields: list[Field] = []

    def run(self) -> Iterator[Output]:
        self.table = self._read_table()
        yield from super().run()

    def _read_table(self) -> Batch:
        settings = self.settings
        keys = []
        found = []
        for batch in filter(len, self.read(settings.source)):
            self.key_fields = [self._key_field(batch[key.field].field) for key in settings.keys]
            keys.append(self._keys(batch, [key.field for key in settings.keys]))
            values = [batch[value.name].but(name=value.rename or value.name) for value in settings.values]
            found.append(Batch.of(values, len(batch)))
        defaults = [value.fallback() for value in settings.values]
        if found:
            last = pl.concat(keys).select(pl.struct(pl.all()).is_last_distinct()).to_series()
            self.index.extend(pl.concat(keys).filter(last))
            found = [Batch.concat(found).filter(last)]
            defaults = list(map(_fitted, defaults, found[0].fields))
        table = Batch.concat([*found, Batch.of(defaults, 1)])
        table = Batch(table.fields, table.frame.rechunk())
        return table.cloned() if settings.serialises else table

    def process(self, batch: Batch) -> Batch:
        names = [batch[key.name].field.name for key in self.settings.keys]
        if not self.index.count:
            return batch.add(*(column.repeated(len(batch)) for column in self.table.columns))
        if not names:
            raise KettleError("No key is given to look rows up by")
        rows = self.index.find(self._keys(batch, names)).fill_null(self.index.count)
        return batch.add(*self.table.take(rows).columns)

    def _key_field(self, field: Field) -> Field:
        by_order = self.settings.compact and self.settings.by_order
        return field.but(lazy=False) if by_order else Field(field.name, field.type)

    def _keys(self, batch: Batch, names: list[str]) -> pl.DataFrame:
        columns = [_as_key(batch[name], field) for name, field in zip(names, self.key_fields, strict=True)]
        return stored_keys_of(columns, len(batch)) if self.settings.serialises else keys_of(columns, len(batch))


def _as_key(column: Column, field: Field) -> Column:
    if column.field.type == field.type:
        return Column(field, column.values)
    return Column(field, column.unmasked_texts() if field.type == Type.STRING else column.to(field.type))


def _fitted(default: Column, field: Field) -> Column:
    try:
        return as_field(default, field)
    except BadRows as bad:
        raise KettleError(f"The default of [{field.name}] does not fit the lookup field: {bad}") from None
