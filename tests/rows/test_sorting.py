import random

import polars as pl
import pytest

from pykitchen.rows.order import sort_order
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type

POOLS = [[None], [7], [None, -1, 0, 1], range(-500, 500), [-(2**63), 0, 2**63 - 1, None], range(0, 2**40, 2**31)]


@pytest.mark.parametrize("seed", range(40))
def test_whole_number_keys_sort_as_in_python(seed):
    dice = random.Random(seed)
    pools = dice.choices(POOLS, k=dice.randint(2, 4))
    rows = [[dice.choice(pool) for pool in pools] for _ in range(1500)]
    descending = [dice.random() < 0.5 for _ in pools]
    schema = {f"k{n}": dice.choice([pl.Int64, pl.Int128]) for n in range(len(pools))}

    def rank(row):
        return [(-1 if down else 1) * (-(2**70) if v is None else v) for v, down in zip(row, descending, strict=True)]

    expected = sorted(range(len(rows)), key=lambda n: rank(rows[n]))
    assert sort_order(pl.DataFrame(rows, schema, orient="row"), descending).to_list() == expected


@pytest.mark.parametrize("middle", [[1001, 1002], [1002, 1001], [1001, 1001], [None, 1002]])
def test_taking_rows_that_are_nearly_consecutive(middle):
    positions = [*range(5, 1001), *middle, *range(1003, 1500)]
    batch = Batch.of([Column.of(Field("n", Type.INTEGER), range(2000))])
    assert batch.take(positions)[0].values.to_list() == positions
