import random

import polars as pl
import pytest

from pykitchen.core.errors import BadRows
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Fields, Type
from pykitchen.values.stacking import stacked

KINDS = [
    (Field("", Type.INTEGER, 5), lambda chance: chance.randrange(-999, 999)),
    (Field("", Type.INTEGER, 7), lambda chance: chance.randrange(-999, 999)),
    (Field("", Type.NUMBER, mask="0.00"), lambda chance: chance.uniform(-9, 9)),
    (Field("", Type.DATE, mask="yyyy-MM-dd"), lambda chance: chance.randrange(-(10**13), 10**13)),
    (Field("", Type.DATE, mask="yyyy-MM-dd", zone="Asia/Tokyo"), lambda chance: chance.randrange(10**12)),
    (Field(""), lambda chance: str(chance.randrange(99))),
]


@pytest.mark.parametrize("seed", range(20))
def test_a_stack_gives_what_its_columns_give(seed):
    chance = random.Random(seed)
    height = chance.choice([0, 1, 5, 30])
    columns = []
    for number in range(24):
        field, make = chance.choice(KINDS)
        values = [make(chance) if chance.random() < 0.8 else None for _ in range(height)]
        columns.append(Column.of(field.but(name=f"f{number}"), values))
    kinds = [chance.choice([Type.STRING, Type.INTEGER]) for _ in columns]
    expected = [column.to(kind).to_list() for column, kind in zip(columns, kinds, strict=True)]
    assert [each.to_list() for each in stacked(Column.to, columns, kinds)] == expected


def test_like_columns_take_one_call():
    lengths = []

    def work(column, _):
        lengths.append(len(column))
        return column.stored

    stacked(work, [Column(Field(name), pl.Series(["x", "y"])) for name in "abcde"], [None] * 5)
    assert lengths == [10]


def test_a_failure_names_its_own_field_and_row():
    columns = [Column.of(Field(name), ["1", "x" if name == "c" else "2"]) for name in "abcde"]
    with pytest.raises(BadRows) as raised:
        stacked(Column.to, columns, [Type.INTEGER] * 5)
    assert [(failure.row, failure.field) for failure in raised.value.failures] == [(1, "c")]


def test_the_first_of_two_fields_of_one_name_is_found():
    assert Fields([Field("x"), Field("a"), Field("A")]).find("A") == 1
