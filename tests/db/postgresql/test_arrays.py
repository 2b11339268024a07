"""Commit groups leave the same rows, whether they go as VALUES, as arrays or by COPY."""

import random

import pytest

from pykitchen.db.postgresql.arrays import Arrays
from tests.support.kettle import grid, run, step, transformation

PIECES = ["\\", '"', "'", ",", "{", "}", " ", "\t", "\n", "NULL", "null", "\\N", "%s", "?", ";", "é北", "a"]


@pytest.fixture
def groups(monkeypatch):
    """The sizes of those that went as arrays."""
    sizes = []
    insert = Arrays.insert
    monkeypatch.setattr(Arrays, "insert", lambda arrays, rows: sizes.append(len(rows)) or insert(arrays, rows))
    return sizes


def load(database, source, commit):
    output = step("TableOutput", connection="db", table="t", commit=commit, use_batch=True)
    return run(transformation(source, output, connections=[database.connection()]))


@pytest.mark.parametrize("count", [60, 600])
def test_any_text_arrives_as_it_is(postgresql, groups, count):
    chance = random.Random(count)
    texts = [None, "NULL", *("".join(chance.choices(PIECES, k=chance.randint(1, 5))) for _ in range(2 * count))]
    texts = [text for text in texts if text is None or text.strip()][:count]  # a Data grid reads blanks as null
    postgresql(f"alter database {postgresql.name} set array_nulls = off")
    postgresql(f"alter database {postgresql.name} set standard_conforming_strings = off")
    postgresql("create table t (id int, s text)")
    assert load(postgresql, grid("id:Integer, s:String", list(enumerate(texts))), commit=30).ok
    assert postgresql("select id, s from t order by ctid") == list(enumerate(texts))
    assert groups == [30] * (count // 30)


def test_each_way_converts_values_alike(postgresql, groups):
    fields = "a:Integer, b:Number, c:Number, d:BigNumber, e:String, f:String, g:Boolean, h:Date, i:Date, j:Binary"
    moment = "2024/02/29 13:14:15.678"
    rows = [(-7, 0.1, 2.675, "1.005", "ab   ", "x", "Y", moment, moment, 'a\\"'), (None,) * 10] * 150
    columns = "a int2, b float8, c numeric(5,2), d numeric(5,2), e varchar(3), f char(3), g bool, h date"
    postgresql(f"create table t ({columns}, i timestamp(0), j bytea)")
    tables = []
    for commit in (10, 100, 300):
        assert load(postgresql, grid(fields, rows), commit).ok
        tables.append(postgresql("select t::text, count(*) from t group by 1 order by 1"))
        postgresql("truncate t")
    assert groups == [100] * 3
    assert [count for _, count in tables[0]] == [150, 150]
    assert tables[0] == tables[1] == tables[2]


def test_a_text_that_is_too_long_is_refused_and_earlier_groups_stay(postgresql):
    postgresql("create table t (s varchar(3))")
    outcome = load(postgresql, grid("s:String", [("long" if n == 45 else "a",) for n in range(60)]), commit=30)
    assert "too long" in " ".join(outcome.errors)
    assert postgresql("select count(*) from t") == [(30,)]
