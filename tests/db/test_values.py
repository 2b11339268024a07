"""The quick forms for few and for many values agree with the exact ones, and with the servers."""

import random

import polars as pl
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.row_texts import RowTexts
from pykitchen.db.sql_moments import SMALL, moment_texts
from pykitchen.db.sql_values import enclosed, from_text
from pykitchen.values.batch import Batch
from pykitchen.values.column import Column
from pykitchen.values.date_mask import date_mask
from pykitchen.values.fields import Field, Type

ZONES = st.sampled_from(["UTC", "Asia/Shanghai", "America/Sao_Paulo", "GMT+05:30"])
SECONDS = st.integers(-(10**9), 2 * 10**9) | st.integers(-6 * 10**10, 25 * 10**10)
FRACTIONS = st.sampled_from([0, 500_000_000, 123_456_000, 1])


@settings(max_examples=60)
@given(st.lists(SECONDS, min_size=1, max_size=4), FRACTIONS, ZONES, st.booleans(), st.sampled_from([1, SMALL]))
def test_moments_are_written_and_read_as_the_exact_mask_does(seconds, fraction, zone, offset, times):
    values, field = [second * 10**9 + fraction for second in seconds], Field("t", Type.TIMESTAMP)
    mask = date_mask("yyyy-MM-dd HH:mm:ss.SSSSSSSSS" + "XXX" * offset, "en", zone, True)
    expected = [mask.parse(mask.format(value), lenient=True) for value in values]
    texts = moment_texts(Column.of(field, [*values, None] * times), 9, offset, zone).str.replace("Z", "+00")
    assert [text[:19] for text in texts[: len(values)]] == [mask.format(value)[:19] for value in values]
    assert from_text(field, texts, zone).values.to_list() == [*expected, None] * times


@given(st.lists(st.none() | st.text("a'\\\0"), min_size=1, max_size=3))
def test_few_texts_are_escaped_as_many_are(texts):
    def literals(times):
        return enclosed(pl.Series(texts * times, dtype=pl.String), "'", "'", {"\\": "\\\\", "'": "''", "\0": "\\0"})

    assert literals(1).to_list() == literals(SMALL + 1).to_list()[: len(texts)]


@pytest.mark.parametrize("times", [1, SMALL])
@pytest.mark.parametrize("target", ["numeric", "numeric(30, 2)", "float8", "bigint"])
def test_copy_stores_doubles_as_an_insert_does(postgresql, connect, target, times):
    postgresql(f"create table copied (x {target})", "create table inserted (like copied)")
    session, numbers = connect(postgresql.connection()), [1.0, -0.0, 1e15, 123456789012345678.0 / 100, None]
    numbers = [1.0, 1e15, None] if target == "bigint" else [*numbers, 0.1 + 0.2, 2.675, 1e-9, 0.005]
    batch = Batch.of([Column.of(Field("x", Type.NUMBER), numbers * times)])
    for name, inserts in (("copied", type(session).inserts), ("inserted", LiteralSession.inserts)):
        table = session.table("", name)
        inserts(session, table, table.columns, batch)(range(len(batch)))
    assert postgresql("select x::text from copied") == postgresql("select x::text from inserted")


@pytest.mark.parametrize(
    ("kind", "target", "values"),
    [
        (Type.STRING, "varchar(20)", ["it's", "a\\'); --", "\\N", "NULL", "two\nlines\t"]),
        (Type.INTEGER, "text", [-(2**63), 0]),
        (Type.NUMBER, "numeric", [0.1 + 0.2, -1e15]),
        (Type.BIGNUMBER, "numeric(5, 1)", ["1.25", "-0.05"]),
        (Type.BOOLEAN, "bool", [True, False]),
        (Type.BINARY, "bytea", [b"\0'\\", b""]),
        (Type.DATE, "timestamptz", [1_700_000_000_123]),
        (Type.TIMESTAMP, "timestamp(3)", [1_700_000_000_123_456_789]),
    ],
)
def test_a_small_commit_group_stores_what_typed_literals_do(postgresql, connect, kind, target, values):
    postgresql(f"create table grouped (x {target})", "create table typed (like grouped)")
    session, batch = connect(postgresql.connection()), Batch.of([Column.of(Field("x", kind), [*values, None])])
    session.begin()
    for name, inserts in (("grouped", type(session).inserts), ("typed", LiteralSession.inserts)):
        table = session.table("", name)
        with session.transaction():
            inserts(session, table, table.columns, batch)(range(len(batch)))
    stored = postgresql("select x::text from grouped")
    assert len(stored) == len(batch)
    assert stored == postgresql("select x::text from typed")


@pytest.mark.parametrize("seed", range(20))
def test_row_texts_are_cut_into_parts_within_the_limits(seed):
    dice = random.Random(seed)
    texts = ["é中"[: dice.randint(0, 2)] + "x" * dice.choice([0, 3, 90]) for _ in range(dice.choice([1, 40, 400]))]
    start = dice.randrange(len(texts))
    rows = range(start, dice.randint(start + 1, len(texts)))
    parts = list(RowTexts.joined(pl.Series(texts), "; ").parts(rows, 60, 5))
    assert b"; ".join(parts).decode() == "; ".join(texts[rows.start : rows.stop])
    assert all(part.count(b";") < 5 and (len(part) <= 60 or b";" not in part) for part in parts)
