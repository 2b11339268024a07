"""Ordinary inputs take few statements, whatever their keys."""

from unittest import mock

import pytest

from pykitchen.db.keyed.query import Query
from pykitchen.db.link import Link
from tests.steps.keyed.steps import combination, ddl, dimension, join, keyed, synchronize
from tests.support.kettle import grid, run, step, transformation, tuples

LAYOUT = "id:Integer, code, qty:Integer, price:Number:0.00, day:Date:yyyy-MM-dd, op"
ROWS = [(n, f"Köln {n}", n % 7, f"{n}.25", "2024-02-29", "UD"[n % 2] if n < 600 else "I") for n in range(1200)]
REPEATED = [(n // 3, f"Köln {n // 3}", n % 2, "1.50", "2024-02-29", "U") for n in range(1200, 2400)]
VALUES = ["!id", "!code", "qty", "price", "day"]
RETURNED = [{"name": "tk"}]
CASES = {
    "number key": keyed("InsertUpdate", ["id"], VALUES, commit=300),
    "text key": keyed("InsertUpdate", ["code"], VALUES, commit=300),
    "composite key": keyed("InsertUpdate", ["id", "code = ~NULL"], VALUES, commit=300),
    "key and range": keyed("Update", ["id", "qty <= qty"], ["qty"], commit=1000, error_ignored=True),
    "blind update": keyed("Update", ["code"], ["qty"], commit=1000, skip_lookup=True),
    "update of ranges": keyed("Update", ["id BETWEEN id id"], ["qty"], commit=1000, skip_lookup=True),
    "update of ranges, looking": keyed("Update", ["id BETWEEN id id"], ["qty"], commit=1000, error_ignored=True),
    "insert / update of ranges": keyed("InsertUpdate", ["id >= id", "id <= id"], VALUES, commit=1000),
    "update of bands": keyed("Update", ["id <= id", "tk >= id"], ["qty"], commit=1000, error_ignored=True),
    "delete of ranges": keyed("Delete", ["id BETWEEN id id"], commit=1000),
    "synchronize": synchronize(["id"], VALUES, commit=1000),
    "look-up": keyed("DBLookup", ["code"], RETURNED),
    "look-up of ranges": keyed("DBLookup", ["id <= id"], RETURNED, lookup={"orderby": "id desc"}),
    "join": join("select tk from t where id in (?, ?) order by tk", "id", "qty"),
    "dimension": dimension(["code"], {"qty": "Insert", "price": "Update"}, commit=1000),
    "dimension look-up": dimension(["code"], {"qty": "Integer"}, update=False),
    "combination": combination(["code", "qty"], commit=1000),
}


@pytest.mark.parametrize(
    "case", [*((name, ROWS) for name in CASES), ("text key", REPEATED), ("combination", REPEATED)], ids=lambda c: c[0]
)
def test_statements_do_not_grow_with_rows(db, case):
    name, data = case
    narrow = "collate utf8mb3_unicode_ci" * (db.type == "MYSQL" and "text" in name)
    columns = f"id int, code {{loose}} {narrow}, qty int, price decimal(8,2), day date, "
    columns += "version int, starts {moment}, ends {moment}"
    start, end = (-(10**12), 10**13) if db.type == "SQLITE" else ("'1900-01-01'", "'2199-12-31'")
    db(
        ddl(db, f"create table t (tk int, {columns})"),
        *(f"create index by_{column} on t ({column})" for column in ("id", "code", "tk")),
        "insert into t values "
        + ",".join(f"({n}, {n}, 'Köln {n}', 0, 0, null, 1, {start}, {end})" for n in range(600)),
    )
    path = transformation(grid(LAYOUT, data), CASES[name], connections=[db.connection()])
    with mock.patch.object(Link, "using", autospec=True, side_effect=Link.using) as using:
        outcome = run(path)
    assert outcome.ok, outcome.errors
    assert outcome.counts["main", "keyed"].read == 1200
    assert using.call_count < 120


@pytest.mark.parametrize(("key", "stored"), [("int default 0", 1200), ("int", 600)])
def test_a_key_that_is_not_inserted_takes_few_statements(db, key, stored):
    db(f"create table t (id {key}, qty int)", "insert into t values " + ",".join(f"({n}, 9)" for n in range(stored)))
    writer = keyed("InsertUpdate", ["id"], ["qty"], commit=1000)
    with mock.patch.object(Link, "using", autospec=True, side_effect=Link.using) as using:
        assert run(transformation(grid(LAYOUT, ROWS), writer, connections=[db.connection()])).ok
    if db.type != "SQLITE" or stored == len(ROWS):  # its catalogue does not tell of defaults
        assert using.call_count < 120
    assert db("select count(*), count(id), max(qty) from t") == [(1200, stored, 6)]


@pytest.mark.parametrize("commit", [0, 1, 7, 100])
def test_each_group_has_a_commit_of_its_own(postgresql, commit):
    postgresql("create table t (id int, code text, qty int, price float8, day date)")
    postgresql("insert into t (id) select generate_series(0, 299, 3)")
    writer = keyed("InsertUpdate", ["id"], VALUES, commit=commit)
    assert run(transformation(grid(LAYOUT, ROWS[:300]), writer, connections=[postgresql.connection()])).ok
    starts = postgresql("select min(id) from t group by xmin::text order by 1")
    assert starts == [(n,) for n in range(0, 300, commit or 1)]


@pytest.mark.parametrize(("spread", "limit"), [(3, 0), (3, 2), (60, 0), (60, 55)])
def test_table_input_gives_the_results_for_each_row_in_turn(db, spread, limit):
    db("create table t (id int, price decimal(6,2), code varchar(5))")
    db("insert into t values " + ",".join(f"({n}, {n}.25, 'c{n}')" for n in range(100)))
    sql, starts = "select * from t where id >= ? and id < ? order by id desc", [n * 7 % 110 for n in range(120)]
    query = step("TableInput", connection="db", sql=sql, lookup="grid", execute_each_row=True, limit=limit)
    given = grid("a:Integer, b:Integer", [(n, n + spread) for n in starts])
    path = transformation(given, query, step("RowsToResult"), connections=[db.connection()])
    with mock.patch.object(Query, "_together", autospec=True, side_effect=Query._together) as together:
        found = tuples(run(path))
    ids = [n for start in starts for n in range(start, min(start + spread, 100))[::-1][: limit or None]]
    assert found == [(n, n + 0.25, f"c{n}") for n in ids]
    assert together.call_count == (db.type != "SQLITE")
