import random

import polars as pl
import pytest

from pykitchen.values import sizes
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.fields import Field, Type


def uneven_texts(seed):
    chance = random.Random(seed)
    return [chance.choice([None, "", "é", "x" * 20, "y" * 700]) for _ in range(chance.randrange(400))]


@pytest.mark.parametrize("seed", range(20))
def test_pieces_hold_all_rows_in_order_and_pass_the_bound_by_one_row_at_most(monkeypatch, seed):
    monkeypatch.setattr(sizes, "BATCH_BYTES", 1000)
    monkeypatch.setattr(sizes, "FIELD_BYTES", 0)
    texts = uneven_texts(seed)
    blobs = [None if text is None else text.encode() for text in reversed(texts)]
    batch = Batch.of([Column.of(Field("text"), texts), Column.of(Field("blob", Type.BINARY), blobs)])
    pieces = list(batch.bounded())
    assert Batch.concat(pieces).frame.equals(batch.frame)
    assert all(sizes.weight(piece.frame.rows()[:-1]) < 1000 for piece in pieces)


@pytest.mark.parametrize("seed", range(20))
@pytest.mark.parametrize("limit", [0, 1, 50, 77])
def test_gathering_gives_each_row_once(monkeypatch, seed, limit):
    monkeypatch.setattr(sizes, "GATHERED_BYTES", 5000)
    rows = list(enumerate(uneven_texts(seed)))
    source = iter(rows)
    parts = list(sizes.gathered_from(source, 50, limit))
    assert [row for part in parts for row in part] == rows[: limit or None]
    assert all(0 < len(part) <= 50 for part in parts) or parts == [[]]
    assert list(source) == rows[limit or len(rows) :]


def test_long_rows_are_gathered_a_few_at_a_time():
    rows = iter([(b"x" * (1 << 20),)] * 100)
    assert max(map(len, sizes.gathered_from(rows, 10_000))) == 4


def test_a_row_that_is_taken_many_times_shares_its_text():
    pages = Batch.concat([Batch.of([Column.of(Field("page"), [letter * 10_000])]) for letter in "ab"])
    many = pages.take(pl.Series([0, 1] * 1000))
    held = many.frame.to_series().to_arrow(compat_level=pl.CompatLevel.newest())
    assert held.get_total_buffer_size() < 100_000
