"""Generate random value: numbers, texts and UUIDs from the operating system's source of randomness.

>>> show(grid("id:Integer", [1]), step("RandomValue", fields=fields("token:random uuid4")))
id | token
1 | ...-...-4...-...-...
"""

import uuid
from collections.abc import Callable
from enum import Enum

import polars as pl

from pykitchen.api import Batch, Column, Effects, Field, Operator, Tags, Type, always, tag
from pykitchen.values.exact import over
from pykitchen.values.randomness import random_hexadecimal, random_integers


class Kind(Enum):
    NUMBER = "random number"
    INTEGER = "random integer"
    STRING = "random string"
    UUID = "random uuid"
    UUID4 = "random uuid4"
    MD5 = "random machmacmd5"
    SHA1 = "random machmacsha1"


def _strings(count: int) -> pl.Series:
    """63 bits in base 32."""
    digits = pl.lit(pl.Series(list("0123456789abcdefghijklmnopqrstuv")))
    high = pl.lit(random_integers(count, 2**33))
    low = pl.lit(random_integers(count))
    places = [high // 32**n % 32 for n in range(6, -1, -1)] + [low // 32**n % 32 for n in range(6)]
    return pl.select(pl.concat_str(digits.gather(place) for place in places).str.strip_chars_start("0")).to_series()


def _uuids(count: int, timed: bool) -> pl.Series:
    """Version 1, with a random node, or version 4."""

    def written(digits: pl.Expr) -> pl.Expr:
        part = digits.str.slice
        variant = part(16, 1).str.replace_many(dict(zip("0123456789abcdef", "89ab" * 4, strict=True)))
        start = [pl.lit(str(uuid.uuid1(node=0))[:18])] if timed else [part(0, 8), part(8, 4), "4" + part(13, 3)]
        return pl.concat_str(*start, variant + part(17, 3), part(20), separator="-")

    return over(random_hexadecimal(count, 16), written)


_MAKERS: dict[Kind, tuple[Field, Callable[[int], pl.Series]]] = {
    Kind.NUMBER: (Field("", Type.NUMBER, 10, 5), lambda count: random_integers(count, 2**53) / 2.0**53),
    Kind.INTEGER: (Field("", Type.INTEGER, 10, 0), lambda count: random_integers(count, 2**32) - 2**31),
    Kind.STRING: (Field("", length=13, precision=0), _strings),
    Kind.UUID: (Field("", length=36, precision=0), lambda count: _uuids(count, timed=True)),
    Kind.UUID4: (Field("", length=36, precision=0), lambda count: _uuids(count, timed=False)),
    Kind.MD5: (Field("", length=100, precision=0), lambda count: random_hexadecimal(count, 16)),
    Kind.SHA1: (Field("", length=100, precision=0), lambda count: random_hexadecimal(count, 20)),
}


class RandomField(Tags):
    name: str = tag("name", "The new field.")
    kind: Kind | None = tag("type", "What it holds.")

    def column(self, count: int) -> Column:
        if not self.kind:
            return Column.of(Field(self.name), [None]).repeated(count)
        field, make = _MAKERS[self.kind]
        return Column(field.but(name=self.name), make(count))


class Settings(Tags):
    fields: tuple[RandomField, ...] = tag("fields/field", "The fields to add.")


class RandomValue(Operator[Settings]):
    starts_alone = True
    effects = always(Effects(varies=True))

    def process(self, batch: Batch) -> Batch:
        return batch.add(*(field.column(len(batch)) for field in self.settings.fields))
