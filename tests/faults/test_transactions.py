"""Failures that could pass for an end of the rows, for a commit, or for one bad row."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db.errors import DatabaseError, SessionLost
from pykitchen.db.sessions import Sessions
from pykitchen.model.library import Library
from pykitchen.storage import locate
from tests.support.kettle import grid, run, step, transformation
from tests.support.servers import numbers

ROWS, BAD = 30_000, 29_000
NUMBERS = {
    "POSTGRESQL": f"generate_series(1, {ROWS}) seq",
    "MYSQL": numbers(1, ROWS),
    "SQLITE": f"(with recursive s(seq) as (select 1 union all select seq + 1 from s limit {ROWS}) select * from s)",
}


def query(db, name, trouble="0"):
    value = f"case when seq = {BAD} then {trouble} else 0 end"
    sql = f"select seq as id, {value} as v, '{'x' * 200}' as padding from {NUMBERS[db.type]}"
    return step("TableInput", name, connection="db", sql=sql)


@pytest.mark.parametrize(
    ("db", "trouble"),
    [
        ("postgresql", f"1 / (seq - {BAD})"),
        ("postgresql", "pg_terminate_backend(pg_backend_pid())::int"),
        ("mysql", "~0 + seq"),
        ("mysql", "quit()"),
        ("sqlite", f"abs(-9223372036854775807 - seq / {BAD})"),
    ],
    indirect=["db"],
)
def test_a_source_that_breaks_off_is_not_taken_to_have_ended(db, trouble):
    db("create table flags (id bigint, flag varchar(10))")
    if trouble == "quit()":
        db("create function quit() returns int not deterministic begin kill connection_id(); return 0; end")
    kept = {"field": [{"name": name, "column_name": name, "stream_name": name} for name in ("id", "flag")]}
    steps = (
        query(db, "old"),
        query(db, "new", trouble),
        step("MergeRows", keys={"key": "id"}, flag_field="flag", reference="old", compare="new"),
        step("TextFileOutput", file={"name": "flags"}, separator=",", fields=kept),
        step("TableOutput", connection="db", table="flags", commit=0, specify_fields=True, fields=kept),
    )
    hops = ["old > MergeRows > TextFileOutput > TableOutput", "new > MergeRows"]
    outcome = run(transformation(*steps, hops=hops, connections=[db.connection()]))
    assert not outcome.ok
    assert outcome.counts["main", "new"].input or db.type == "SQLITE", "SQLite's rows go on only once all are read"
    assert "deleted" not in Path("flags").read_text()
    assert db("select count(*) from flags") == [(0,)]


def test_a_step_without_rows_and_table_does_not_undo_the_shared_transaction(db):
    db("create table t (id int)")
    key = {"name": "id", "field": "id", "condition": "="}
    steps = (
        grid("id:Integer", [1, 2]),
        step("TableOutput", connection="db", table="t"),
        step("SampleRows", linesrange="5"),
        step("BlockingStep", pass_all_rows=True),
        step("Delete", connection="db", lookup={"table": "missing", "key": key}),
    )
    assert run(transformation(*steps, connections=[db.connection()], unique_connections=True)).ok
    assert db("select count(*) from t") == [(2,)]


def sessions_of(db, unique=False):
    return Sessions(Library().load(locate(str(transformation(connections=[db.connection()])))), unique)


def test_a_commit_after_an_error_that_nobody_reported_fails(postgresql):
    sessions = sessions_of(postgresql, unique=True)
    with sessions.open("db", Variables(), Stop()) as session, pytest.raises(DatabaseError):
        session.execute("select 1 / 0")
    with pytest.raises(SessionLost, match="Nothing is committed"):
        sessions.end(commit=True)


@pytest.mark.parametrize(
    ("db", "setting"),
    [
        ("postgresql", "set lock_timeout = 50"),
        ("postgresql", "set default_transaction_read_only = on"),
        ("mysql", "set innodb_lock_wait_timeout = 0"),
        ("mysql", "set max_statement_time = 0.2"),
        ("mysql", "set session transaction read only"),
        ("sqlite", "pragma query_only = on"),
    ],
    indirect=["db"],
)
def test_ignoring_bad_rows_does_not_ignore_a_fault_of_the_server(db, setting):
    db("create table t (id int primary key)")
    if db.type != "SQLITE":
        db("begin", "insert into t values (1)")
    output = step("TableOutput", connection="db", table="t", commit=100, ignore_errors=True)
    connection = db.connection(attributes={"SQL_CONNECT": setting})
    assert not run(transformation(grid("id:Integer", [1]), output, connections=[connection])).ok


def test_of_two_sqlite_transactions_that_wait_for_each_other_one_gives_up(sqlite, monkeypatch):
    monkeypatch.setattr("pykitchen.db.sqlite.session.BUSY_SECONDS", 10**6)
    sqlite("create table t (id int)")
    sessions = sessions_of(sqlite, unique=True)
    with closing(sqlite3.connect(sqlite.name)) as other, sessions.open("db", Variables(), Stop()) as session:
        session.fetch("select * from t")
        other.execute("insert into t values (1)")
        with pytest.raises(SessionLost, match="locked"):
            session.execute("insert into t values (2)")
    sessions.end(commit=False)


def test_a_login_that_was_interrupted_for_one_copy_is_not_reused(postgresql):
    sessions, stop = sessions_of(postgresql), Stop()
    last, first = (sessions.open("db", Variables(), each, group="copies") for each in (Stop(), stop))
    with last as session, first:
        stop.set()
    assert session.driver.closed
