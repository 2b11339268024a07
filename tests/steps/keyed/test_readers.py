import random
from unittest import mock

import pytest

from pykitchen.db.keyed import query, writes
from pykitchen.db.keyed.repeatable import is_repeatable
from tests.steps.keyed.steps import dimension, join, keyed
from tests.support.kettle import error, grid, rows, run, step, transformation

NAME = [{"name": "name", "default": "none"}]


@pytest.fixture(autouse=True)
def sets_for_few_rows(monkeypatch):
    monkeypatch.setattr(writes, "FEW", 0)


@pytest.mark.parametrize("cache", [{}, {"cache": True}, {"cache": True, "cache_load_all": True}])
def test_a_default_is_for_a_missing_row_and_the_order_picks_the_match(db, cache):
    db("create table t (id int, name varchar(9))", "insert into t values (1, 'a'), (1, 'z'), (1, 'm'), (2, null)")
    lookup = keyed("DBLookup", ["id"], NAME, lookup={"orderby": "name desc"}, **cache)
    found = rows(grid("id", ["1", "2", "3", "1"]), lookup, connections=[db.connection()])
    assert found == [("1", "z"), ("2", None), ("3", "none"), ("1", "z")]


@pytest.mark.parametrize(
    "keys", [["lo <= a", "hi > a"], ["lo >= a"], ["lo BETWEEN a b", "hi <> b"], ["lo = a", "hi < b"]]
)
def test_a_loaded_table_matches_ranges_as_the_database_does(sqlite, keys):
    rng = random.Random(1)
    content = ", ".join(f"({rng.randrange(20)}, {rng.randrange(20)}, 'r{n:02}')" for n in range(30))
    sqlite("create table t (lo int, hi int, name text)", f"insert into t values {content}")
    source = grid("a:Integer, b:Integer", [(rng.randrange(-2, 23), rng.randrange(23)) for _ in range(60)])
    asked, loaded = (
        rows(
            source,
            keyed("DBLookup", keys, NAME, lookup={"orderby": "name"}, cache=load, cache_load_all=load),
            connections=[sqlite.connection()],
            batch_sizes=[7, 100],
        )
        for load in (False, True)
    )
    assert loaded == asked
    assert len({name for *_, name in asked}) > 3


@pytest.mark.parametrize("size", [1, 3, 100])
def test_a_full_cache_forgets_its_oldest_key(sqlite, size):
    sqlite("create table t (id int, name text)", "insert into t values (1, 'a'), (2, 'b'), (3, 'c')")
    steps = grid("id:Integer", [1, 2, 1, 3, 2, 1, 3]), keyed("DBLookup", ["id"], NAME, cache=True, cache_size=2)
    assert run(transformation(*steps, connections=[sqlite.connection()]), size).counts["main", "keyed"].input == 4


def test_a_bad_key_is_reported_with_its_row(sqlite):
    sqlite("create table t (id int, name text)")
    steps = grid("id", ["1", "x"]), keyed("DBLookup", ["id"], NAME)
    assert error(*steps, connections=[sqlite.connection()]).startswith("Row 2, field [id]")


def test_a_join_keeps_the_order_of_rows_and_of_results(db):
    db("create table t (id int)", "insert into t values (2), (1), (3)")
    query = join("select id from t where id <= ? order by id desc", "n", rowlimit=2, outer_join=True)
    found = rows(grid("n:Integer", [1, 3, 0, 3, 2]), query, connections=[db.connection()])
    assert found == [(1, 1), (3, 3), (3, 2), (0, None), (3, 3), (3, 2), (2, 2), (2, 1)]


def test_a_query_with_an_effect_runs_once_for_each_row(postgresql):
    postgresql("create sequence s")
    steps = grid("n:Integer", [7] * 5), join("select nextval('s') + ?", "n")
    found = rows(*steps, connections=[postgresql.connection()], batch_sizes=[100])
    assert found == [(7, n) for n in range(8, 13)]


def test_a_join_diverts_only_the_rows_that_the_database_refuses(postgresql):
    steps = grid("n:Integer", [1, 2, 0, 3, 0, 6]), join("select 6 / ?", "n")
    errors = [{"source_step": "keyed", "target_step": "RowsToResult", "codes_valuename": "code"}]
    assert rows(*steps, errors=errors, connections=[postgresql.connection()]) == [(0, "DBJOIN001")] * 2


@pytest.mark.parametrize(
    "chosen",
    [
        join('select name from "Outer" where id = ?', "id"),
        keyed("DBLookup", ["id"], [{"name": "name"}], table="inner_view"),
    ],
)
def test_a_view_that_draws_from_a_sequence_is_read_once_for_each_row(postgresql, chosen):
    postgresql(
        "create sequence numbers",
        "create view inner_view as select 1 as id, nextval('numbers') as name",
        'create view "Outer" as select * from inner_view',
    )
    found = rows(grid("id:Integer", [1] * 40), chosen, connections=[postgresql.connection()], batch_sizes=[100])
    assert found == [(1, number) for number in range(1, 41)]


def test_only_views_of_plain_queries_are_repeatable(db):
    db(
        "create table t (id int, name varchar(9))",
        "create view plain as select a.id, upper(b.name) as name from t a join t b on a.id = b.id",
        f"create view chance as select {'rand' if db.type == 'MYSQL' else 'random'}() as id",
        "create view both_of_them as select name from plain, chance",
    )
    verdicts = {}

    def note(dialect, sql):
        verdicts[sql.split()[3]] = is_repeatable(dialect, sql)

    with mock.patch.object(query, "is_repeatable", note):
        for name in ("t", "plain", "chance", "both_of_them"):
            rows(grid("n", "ab"), join(f"select * from {name}"), connections=[db.connection()], batch_sizes=[9])
    assert verdicts == {"t": True, "plain": True, "chance": False, "both_of_them": False}


@pytest.mark.parametrize(
    "chosen",
    [
        keyed("DBLookup", ["id"], [{"name": "name", "type": "None"}]),
        dimension(["id"], {"name": "String"}, date="", update=False),
    ],
)
def test_a_text_that_is_looked_up_in_mysql_keeps_its_length(mysql, chosen, tmp_path):
    mysql(
        "create table t (tk int, starts date, ends date, id int, name varchar(6))",
        "insert into t values (1, '1900-01-01', '2199-01-01', 1, 'ab')",
    )
    output = step("TextFileOutput", file={"name": tmp_path / "out", "extention": "txt"}, separator=";", header=False)
    assert run(transformation(grid("id:Integer", [1]), chosen, output, connections=[mysql.connection()])).ok
    assert (tmp_path / "out.txt").read_text().splitlines()[0].endswith(";ab    ")


@pytest.mark.parametrize(
    ("kind", "length"),
    [("varchar(6)", 6), ("tinytext character set utf8mb4", 63), ("tinytext character set latin1", 255)],
)
def test_a_text_that_is_joined_in_mysql_keeps_its_length(mysql, kind, length, tmp_path):
    mysql(f"create table t (id int, name {kind})", "insert into t values (1, 'ab')")
    sql = "select a.id, b.id, b.name from t a join t b on b.id = a.id where a.id = ?"
    join = step("DBJoin", connection="db", sql=sql, parameter={"field": [{"name": "id", "type": "Integer"}]})
    output = step("TextFileOutput", file={"name": tmp_path / "out", "extention": "txt"}, separator=";", header=False)
    assert run(transformation(grid("id:Integer", [1]), join, output, connections=[mysql.connection()])).ok
    assert (tmp_path / "out.txt").read_text().splitlines()[0].endswith(";" + "ab".ljust(length))


@pytest.mark.parametrize(("cursors", "length"), [("false", 65_535), ("true", 4_194_303)])
def test_a_union_of_texts_is_as_long_as_the_driver_is_told(mariadb, cursors, length, tmp_path):
    mariadb("create table t (id int, name text character set utf8mb4)", "insert into t values (1, 'ab')")
    united = join("select name from t where id = ? union all select name from t where id = 2", "id")
    output = step("TextFileOutput", file={"name": tmp_path / "out", "extention": "txt"}, separator=";", header=False)
    connection = mariadb.connection(attributes={"EXTRA_OPTION_MYSQL.useCursorFetch": cursors})
    assert run(transformation(grid("id:Integer", [1]), united, output, connections=[connection])).ok
    assert len((tmp_path / "out.txt").read_text().splitlines()[0].partition(";")[2]) == length


@pytest.mark.parametrize(("drops", "asked"), [(False, 2), (True, 1)])
def test_a_key_whose_row_is_dropped_pushes_no_other_out_of_the_cache(sqlite, drops, asked):
    sqlite("create table t (id int, name varchar(9))", "insert into t values (1, 'a')")
    lookup = keyed("DBLookup", ["id"], NAME, lookup={"eat_row_on_failure": drops}, cache=True, cache_size=2)
    outcome = run(transformation(grid("id:Integer", [1, 2, 3, 1]), lookup, connections=[sqlite.connection()]))
    assert outcome.counts["main", "keyed"].input == asked


def test_a_time_of_day_matches_no_date_on_mysql_8(database_on):
    db = database_on("mysql-8.4")
    db(
        "create table t (code varchar(8) unique, day date, name varchar(9)) engine = MyISAM",
        "insert into t values ('a', '2024-02-29', 'leap'), ('b', '2024-02-29', 'other')",
    )
    data = [("a", "2024-02-29 00:00"), ("a", "2024-02-29 10:30"), ("a", None)]
    source = grid("code, day:Date:yyyy-MM-dd HH:mm", data)
    found = rows(source, keyed("DBLookup", ["code", "day"], NAME), connections=[db.connection()], batch_sizes=[9])
    assert [row[-1] for row in found] == ["leap", "none", "none"]


def test_table_input_reads_a_mysql_flag_for_many_rows_at_once(mysql):
    mysql("create table t (id int, flag boolean)", "insert into t values (0, false), (1, true), (2, null)")
    source = grid("id:Integer", [n % 3 for n in range(60)])
    each = step(
        "TableInput", connection="db", sql="select flag from t where id = ?", lookup="grid", execute_each_row=True
    )
    assert rows(source, each, connections=[mysql.connection()], batch_sizes=[100]) == [(False,), (True,), (None,)] * 20
