"""What stays in a table when a run ends early: at an Abort step, or at a limit of an error hop."""

import pytest

from tests.support.kettle import BATCH_SIZES, grid, run, step, transformation

WRITERS = {
    "Table output": step("TableOutput", "write", connection="db", table="t", commit=1000, use_batch=True),
    "loader": step("PGBulkLoader", "write", connection="db", table="t", mapping={"stream_name": "id"}),
    "row SQL": step("ExecSQLRow", "write", connection="db", sql_field="sql", commit=1000),
}
ONLY_ID = {"specify_fields": True, "fields": {"field": {"column_name": "id", "stream_name": "id"}}}


def numbers(ids):
    return grid("id:Integer, sql", [(n, f"insert into t values ({n})") for n in ids])


def aborted(db, writer, option, **info):
    abort = step("Abort", row_threshold=3, abort_option=option)
    steps = numbers(range(1, 10)), abort, writer | ONLY_ID
    return run(transformation(*steps, connections=[db.connection()], **info))


@pytest.mark.parametrize("unique", [False, True])
@pytest.mark.parametrize("writer", WRITERS)
def test_a_quiet_abort_keeps_what_was_written(postgresql, writer, unique):
    postgresql("create table t (id int)")
    assert aborted(postgresql, WRITERS[writer], "ABORT", unique_connections=unique).ok
    assert postgresql("select id from t order by 1") == [(1,), (2,), (3,), (4,)]


def test_an_abort_with_an_error_commits_nothing(db):
    db("create table t (id int)")
    assert not aborted(db, WRITERS["Table output"], "ABORT_WITH_ERROR").ok
    assert db("select id from t") == []


def test_a_quiet_abort_spares_the_transaction_that_a_reader_shares(db):
    db("create table t (id int)", "create table s (id int)", "insert into s values (1), (2), (3), (4), (5)")
    steps = [
        step("TableInput", connection="db", sql="select id from s order by id"),
        step("Delay", timeout=20, scaletime="milliseconds"),
        step("DBJoin", connection="db", sql="select 1 as one"),
        step("Abort", row_threshold=1, abort_option="ABORT"),
        WRITERS["Table output"] | ONLY_ID,
    ]
    assert run(transformation(*steps, connections=[db.connection()], unique_connections=True)).ok
    assert db("select id from t order by 1") == [(1,), (2,)]


def test_a_quiet_abort_keeps_what_a_mapping_has_written(postgresql):
    postgresql("create table t (id int)")
    inner = step("MappingInput"), WRITERS["Table output"] | ONLY_ID | {"use_batch": False}, step("MappingOutput")
    path = transformation(*inner, connections=[postgresql.connection()], path="inner.ktr")
    steps = [
        numbers(range(1, 50)),
        step("Delay", timeout=100, scaletime="milliseconds"),
        step("SimpleMapping", specification_method="filename", filename=path),
        step("Abort", row_threshold=1, abort_option="ABORT"),
    ]
    assert run(transformation(*steps)).ok
    assert postgresql("select id from t where id < 3 order by 1") == [(1,), (2,)]


def limited(db, ids, writer, size=None, **limits):
    errors = [{"source_step": "write", "target_step": "Dummy", **limits}]
    return run(transformation(numbers(ids), writer, step("Dummy"), errors=errors, connections=[db.connection()]), size)


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_execute_sql_runs_nothing_past_the_limit(db, size):
    db("create table t (id int primary key)")
    arguments = {"argument": {"name": "id"}}
    insert = step("ExecSQL", "write", connection="db", sql="insert into t values (?)", execute_each_row=True)
    assert not limited(db, [1, 1, 2, 2, 3, 4], insert | {"arguments": arguments}, size, max_errors=1).ok
    assert db("select id from t order by 1") == [(1,), (2,)]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_earlier_rejections_are_judged_when_the_share_begins_to_count(db, size):
    db("create table t (id int primary key)")
    writer = WRITERS["Table output"] | ONLY_ID | {"use_batch": False}
    outcome = limited(db, [1, 1, 1, *range(2, 99)], writer, size, max_pct_errors=10, min_pct_rows=10)
    assert outcome.errors[0].startswith("2 of 10 rows were rejected, more than 10%")
    assert db("select count(*) from t") == [(8,)]


@pytest.mark.parametrize(("count", "succeeds", "kept"), [(40, True, 39), (5, False, 0)])
def test_a_jdbc_batch_is_judged_at_its_end(mysql, count, succeeds, kept):
    mysql("create table t (id int primary key)")
    outcome = limited(mysql, [1, *range(1, count)], WRITERS["Table output"] | ONLY_ID, max_pct_errors=10)
    assert (outcome.ok, mysql("select count(*) from t")) == (succeeds, [(kept,)])


def test_a_commit_size_of_0_is_no_jdbc_batch(mysql):
    mysql("create table t (id int primary key)")
    assert not limited(mysql, [1, 1, 1, 2], WRITERS["Table output"] | ONLY_ID | {"commit": 0}, max_errors=1).ok
    assert mysql("select id from t") == [(1,)]


def test_the_jdbc_batch_that_passes_the_limit_is_written_whole(mysql):
    mysql("create table t (id int primary key)")
    writer = WRITERS["Table output"] | ONLY_ID | {"commit": 6}
    assert not limited(mysql, [1, 1, 1, *range(2, 20)], writer, max_errors=1).ok
    assert mysql("select id from t order by 1") == [(1,), (2,), (3,), (4,)]


def test_a_rowset_of_one_keeps_a_lookup_close_to_the_insert(postgresql):
    postgresql("create table t (id int)")
    unknown = "select 1 as one where not exists (select from t where id = ?)"
    steps = [
        numbers([*range(12), *range(12)]),
        step("DBJoin", connection="db", sql=unknown, parameter={"field": {"name": "id", "type": "Integer"}}),
        WRITERS["Table output"] | ONLY_ID | {"commit": 1},
    ]
    assert run(transformation(*steps, connections=[postgresql.connection()], size_rowset=1)).ok
    assert postgresql("select count(*) from t") == [(12,)]
