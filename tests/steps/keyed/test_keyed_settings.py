"""The effect of each setting of the keyed steps that only the tests with random settings turn to."""

from datetime import date, datetime

import pytest

from tests.steps.keyed.steps import combination, dimension, join, keyed, synchronize
from tests.support.kettle import error, grid, rows, run, transformation

DIMENSION = "create table t (tk int, version int, starts timestamp, ends timestamp, code text, city text)"
MOVING = grid("code, city, day:Date:yyyy-MM-dd", [("a", "Köln", "2020-01-01"), ("a", "Bonn", "2021-01-01")])


def on(db, *steps, **options):
    return rows(*steps, connections=[db.connection()], batch_sizes=[7], **options)


@pytest.mark.parametrize(
    ("step", "left"),
    [
        (keyed("InsertUpdate", ["code"], ["city"], lookup={"schema": "other"}), ["Bonn"]),
        (keyed("Update", ["code"], ["city"], lookup={"schema": "other"}), ["Bonn"]),
        (keyed("Delete", ["code"], lookup={"schema": "other"}), []),
        (synchronize(["code"], ["city"], lookup={"schema": "other"}), ["Bonn"]),
        (combination(["city"], schema="other"), ["Bonn", "Köln"]),
        (dimension(["code"], {"city": "Update"}, schema="other"), ["Bonn"]),
    ],
    ids=lambda each: each["type"] if isinstance(each, dict) else "",
)
def test_writers_use_their_schema(postgresql, step, left):
    postgresql("create schema other", DIMENSION.replace(" t ", " other.t "))
    postgresql("insert into other.t values (1, 1, '1900-01-01', '2199-01-01', 'a', 'Köln')")
    on(postgresql, grid("code, city, op", [("a", "Bonn", "U")]), step)
    assert postgresql("select city from other.t where city is not null order by 1") == [(city,) for city in left]


def test_a_look_up_in_a_schema_renames_and_may_insist_on_one_match(postgresql):
    postgresql("create schema other", "create table other.t as select 1 id, 'a'::text s union all select 1, 'b'")
    returned = [{"name": "s", "rename": "found"}]
    first = keyed("DBLookup", ["id"], returned, lookup={"schema": "other", "orderby": "found desc"})
    assert on(postgresql, grid("id:Integer", [1]), first) == [(1, "b")]
    only = keyed("DBLookup", ["id"], returned, lookup={"schema": "other", "fail_on_multiple": True})
    assert "at least 2" in error(grid("id:Integer", [1]), only, connections=[postgresql.connection()])


def test_a_join_takes_variables(sqlite):
    query = join("select ? + ${N}", "n", replace_vars=True)
    assert on(sqlite, grid("n:Integer", [1]), query, parameters={"N": 7}) == [(1, 8)]


def test_updates_can_be_bypassed(sqlite):
    sqlite("create table t (id int, s text)", "insert into t values (1, 'old')")
    only_insert = keyed("InsertUpdate", ["id"], ["id", "s=text"], update_bypassed=True)
    on(sqlite, grid("id:Integer, text", [(1, "new"), (2, "new")]), only_insert)
    assert sqlite("select * from t") == [(1, "old"), (2, "new")]


@pytest.mark.parametrize("looks", [False, True])
def test_synchronize_only_misses_a_row_if_it_looks(sqlite, looks):
    sqlite("create table t (id int)")
    steps = grid("id:Integer, op", [(1, "D")]), synchronize(["id"], ["id"], perform_lookup=looks)
    assert run(transformation(*steps, connections=[sqlite.connection()])).ok is not looks


def test_a_combination_replaces_its_fields_and_stores_a_hash_and_a_time(postgresql):
    postgresql("create table t (tk int, code text, hash bigint, at timestamp)")
    step = combination(["code"], replace=True, crc=True, crcfield="hash", last_update_field="at")
    assert on(postgresql, grid("code, other", [("ab", "x")]), step) == [("x", 1)]
    assert postgresql("select hash, at > '2020-01-01' from t") == [(3105, True)]


@pytest.mark.parametrize(("preload", "read"), [(False, 1), (True, 3)])
def test_preloading_reads_all_combinations(sqlite, preload, read):
    sqlite("create table t (tk int, code text)", "insert into t values (1, 'a'), (2, 'b'), (3, 'c')")
    path = transformation(
        grid("code", "b"), combination(["code"], preloadCache=preload), connections=[sqlite.connection()]
    )
    assert run(path).counts["main", "keyed"].input == read


def test_a_dimension_has_its_years_and_names_its_key(postgresql):
    postgresql(DIMENSION)
    step = dimension(["code"], {"city": "Insert"}, min_year=1990, max_year=2050)
    step["fields"]["return"]["rename"] = "key"
    assert [row[-1] for row in on(postgresql, MOVING, step, join("select ?", "key") | {"name": "join"})] == [1, 2]
    assert postgresql("select min(starts), max(ends)::date from t") == [(datetime(1990, 1, 1), date(2050, 12, 31))]


@pytest.mark.parametrize(("start", "year"), [("sysdate", 2020), ("trans_start", 1900)])
def test_where_versions_start_and_end_by_the_run(postgresql, start, year):
    postgresql(DIMENSION)
    step = dimension(["code"], {"city": "Insert"}, use_start_date_alternative=True, start_date_alternative=start)
    on(postgresql, MOVING, step)
    first = "select extract(year from starts + interval '1 day'), ends between '2024-01-01' and '2199-01-01' from t"
    assert postgresql(f"{first} where tk = 1") == [(year, True)]
