import random

import polars as pl
import pytest

from pykitchen import Unsupported
from pykitchen.api import Column, Field, Type
from pykitchen.rows.java_hash import hash_codes
from pykitchen.values.key_index import KeyIndex
from tests.support.kettle import BATCH_SIZES, grid, run, step, transformation, tuples

SCHEMA = {"partitionschema": {"name": "three", "partition": [{"id": name} for name in "abc"]}}


def partitioned(source, method="ModPartitioner", schema="three"):
    which = {"field": {"name": "part", "variable": "${Internal.Step.Partition.ID}", "type": "String"}}
    by = {"method": method, "schema_name": schema, "field_name": "k"}
    steps = source, step("GetVariable", fields=which, partitioning=by), step("RowsToResult")
    return transformation(*steps, partitionschemas=SCHEMA)


@pytest.mark.parametrize("size", BATCH_SIZES)
@pytest.mark.parametrize(
    ("layout", "expected"),
    [
        ("k:Integer", {(0, "a"), (4, "b"), (-5, "c"), (None, "b")}),
        ("k", {("a", "b"), ("b", "c"), ("polygenelubricants", "c"), (None, "c")}),
    ],
)
def test_a_row_goes_to_the_partition_of_its_remainder(size, layout, expected):
    assert set(tuples(run(partitioned(grid(layout, [key for key, _ in expected])), size))) == expected


def test_a_mirror_gives_every_partition_every_row():
    assert sorted(tuples(run(partitioned(grid("k", "xy"), "Mirror")))) == [(k, part) for k in "xy" for part in "abc"]


def test_an_unknown_schema_is_refused():
    with pytest.raises(Unsupported, match=r"partition schema \[other\]"):
        run(partitioned(grid("k", "x"), schema="other"))


@pytest.mark.parametrize("copies", [1, 20])
@pytest.mark.parametrize(
    ("kind", "value", "code"),
    [
        (Type.STRING, "hello", 99162322),
        (Type.STRING, "😀", 1772899),
        (Type.STRING, "polygenelubricants", -(2**31)),
        (Type.INTEGER, -1, 0),
        (Type.INTEGER, 2**32 + 5, 4),
        (Type.NUMBER, 1.0, 1072693248),
        (Type.BOOLEAN, True, 1231),
        (Type.BIGNUMBER, "-1.5", -464),
        (Type.BINARY, b"\xff", 30),
        (Type.INET, "192.168.0.1", -1062731775),
        (Type.INET, "2001:db8::ff00:42:8329", 541232865),
    ],
)
def test_hash_codes_are_those_of_java(kind, value, code, copies):
    assert hash_codes(Column.of(Field("k", kind), [value] * copies)).to_list() == [code % 2**32] * copies


def test_an_index_numbers_keys_as_a_dict_would():
    dice, index, known = random.Random(1), KeyIndex(), {}
    for _ in range(40):
        keys = [(dice.choice([None, *range(30)]), dice.choice([None, "", "a"])) for _ in range(dice.randrange(12))]
        numbers, _ = index.add(pl.DataFrame(keys, {"k0": pl.Int64, "k1": pl.String}, orient="row"))
        assert numbers.to_list() == [known.setdefault(key, len(known)) for key in keys]
