from datetime import datetime
from decimal import Decimal
from pathlib import Path

import pytest

from tests.support.kettle import BATCH_SIZES, fields, grid, rows, run, step, transformation, tuples

AWKWARD = ["O'Neil", "back\\slash\\", "tab\tand\nline", "\\N", "50% ? :x", "\ufeff中文😀", '"', "x^"]


def load(**settings):
    return step("TableOutput", connection="db", table="t", **settings)


@pytest.mark.parametrize("times", [3, 20])
def test_awkward_text_survives_a_round_trip(db, times):
    db("create table t (id int, s varchar(30))")
    data = list(enumerate([*AWKWARD, "\\.", "a\rb"] * times))
    assert run(transformation(grid("id:Integer, s", data), load(), connections=[db.connection()])).ok
    assert db("select * from t order by id") == data
    query = step("TableInput", connection="db", sql="select s from t order by id -- why?\n;")
    assert rows(query, connections=[db.connection()]) == [(text,) for _, text in data]


def test_wall_clock_times_and_decimals_arrive_unchanged(server, java_options):
    java_options("-Duser.timezone=Asia/Shanghai")
    db = server
    columns = f"(at {'timestamp' if db.type == 'POSTGRESQL' else 'datetime(6)'}, n decimal(30,5))"
    moments = [datetime(1900, 1, 1), datetime(1988, 7, 1, 12), datetime(9999, 12, 31, 23, 59, 59, 999999)]
    data = [(at, Decimal("-1234567890123456789012.00010")) for at in [datetime(1000, 1, 1), *moments] * 6]
    db(
        f"create table s {columns}",
        f"create table t {columns}",
        *(f"insert into s values ('{at}', {n})" for at, n in data),
    )
    copy = step("TableInput", connection="db", sql="select * from s"), load(), step("RowsToResult")
    assert tuples(run(transformation(*copy, connections=[db.connection()]))) == db("select * from t") == data


@pytest.mark.parametrize("count", [1, 200])
@pytest.mark.parametrize("ignored", "NY")
def test_a_date_is_stored_in_its_own_zone(server, java_options, count, ignored):
    java_options(f"-Duser.timezone=UTC -DKETTLE_COMPATIBILITY_DB_IGNORE_TIMEZONE={ignored}")
    db, given, moment = server, datetime(2024, 7, 1, 20), "timestamp" if server.type == "POSTGRESQL" else "datetime"
    db(f"create table t (a {moment}, b {moment}, c {moment})")
    kinds = [("a", "Date", -2), ("b", "Timestamp", -2), ("c", "Date", 1)]
    meta = [{"name": n, "type": t, "precision": p, "date_format_timezone": "Asia/Tokyo"} for n, t, p in kinds]
    source = grid(", ".join(f"{name}:Date:yyyy-MM-dd HH:mm:ss" for name in "abc"), [[given] * 3] * count)
    path = transformation(source, step("SelectValues", fields={"meta": meta}), load(), connections=[db.connection()])
    assert run(path).ok
    in_tokyo = datetime(2024, 7, 2, 5) if db.type == "POSTGRESQL" else given, given, datetime(2024, 7, 2)
    assert db("select * from t") == [(given, given, datetime(2024, 7, 1)) if ignored == "Y" else in_tokyo] * count


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_a_failure_keeps_only_full_commit_groups(db, size):
    db("create table t (id int primary key)")
    path = transformation(grid("id:Integer", [*range(10), 3, 11]), load(commit=4), connections=[db.connection()])
    assert run(path, size).errors[0].startswith("Row 11: The database [db] reports")
    assert db("select id from t order by id") == [(n,) for n in range(8)]


@pytest.fixture
def numbers(monkeypatch):
    """Lazily read ids, in many batches that are each prepared ahead."""
    monkeypatch.setattr("pykitchen.engine.ahead.WORTH_A_THREAD", 1)

    def read(ids):
        Path("ids.csv").write_text("".join(f"{n}\n" for n in ids))
        return step("CsvInput", filename=Path("ids.csv").absolute(), lazy_conversion=True, fields=fields("id:Integer"))

    return read


@pytest.mark.parametrize(("bad", "message"), [("x", "Row 501, field [id]"), (3, "Row 501: The database")])
def test_a_batch_that_is_prepared_ahead_fails_in_its_turn(db, numbers, bad, message):
    db("create table t (id int primary key)")
    path = transformation(numbers([*range(500), bad, *range(500, 600)]), load(commit=7), connections=[db.connection()])
    assert run(path, 10).errors[0].startswith(message)
    assert db("select id from t order by id") == [(n,) for n in range(497)]


def test_batches_that_are_prepared_ahead_lose_only_their_bad_rows(db, numbers):
    db("create table t (id int primary key)")
    ids = ["x" if n % 37 == 1 else 0 if n % 41 == 0 else n for n in range(600)]
    errors = [{"source_step": "TableOutput", "target_step": "Dummy"}]
    path = transformation(numbers(ids), load(commit=7), step("Dummy"), errors=errors, connections=[db.connection()])
    assert run(path, 10).ok
    assert db("select id from t order by id") == [(n,) for n in sorted(set(ids) - {"x"})]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_an_error_hop_gets_exactly_the_refused_rows(db, size):
    db("create table t (id int primary key)")
    steps = grid("id:Integer", [1, 1, 2, 3, 2, 2, *range(4, 30), 9]), load(commit=5), step("RowsToResult")
    errors = [{"source_step": "TableOutput", "target_step": "RowsToResult"}]
    assert tuples(run(transformation(*steps, errors=errors, connections=[db.connection()]), size)) == [
        (1,),
        (2,),
        (2,),
        (9,),
    ]
    assert db("select count(*) from t") == [(29,)]


@pytest.mark.parametrize("commit", [1, 7, 50, 2100])
def test_each_group_has_a_commit_of_its_own(postgresql, commit):
    postgresql("create table t (id int)")
    steps = grid("id:Integer", range(3 * commit + 1)), load(commit=commit)
    assert run(transformation(*steps, connections=[postgresql.connection()])).ok
    assert postgresql("select min(id) from t group by xmin::text order by 1") == [(n * commit,) for n in range(4)]


def test_unique_connections_undo_everything(db):
    db("create table t (id int primary key)", "insert into t values (7)")
    steps = grid("id:Integer", [1, 2, 3, 1]), load(commit=1, truncate=True)
    assert not run(transformation(*steps, connections=[db.connection()], unique_connections=True)).ok
    assert db("select * from t") == [(7,)]


def test_a_value_pasted_into_quotes_cannot_leave_them(db):
    db("create table t (s varchar(60))")
    values = ["x'); delete from t; --", "end\\", "\\'"]
    insert = step(
        "ExecSQL",
        connection="db",
        sql="insert into t values ('?')",
        execute_each_row=True,
        arguments={"argument": {"name": "s"}},
    )
    assert run(transformation(grid("s", values), insert, connections=[db.connection()])).ok
    assert db("select * from t") == [(value,) for value in values]
