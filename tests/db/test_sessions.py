import threading
import time
from contextlib import closing

import pytest

from pykitchen.core.errors import Stopped
from pykitchen.core.stop import Stop
from pykitchen.db import pool
from pykitchen.db.errors import DatabaseError, SessionLost
from tests.support import servers
from tests.support.kettle import entry, grid, job, run, step, transformation

OWN_ID = {"POSTGRESQL": "select pg_backend_pid()", "MYSQL": "select connection_id()"}
END = {"POSTGRESQL": "select pg_terminate_backend({}), pg_sleep(0.3)", "MYSQL": "kill {}"}


def many(server, count):
    return f"generate_series(1, {count}) seq" if server.type == "POSTGRESQL" else servers.numbers(1, count)


def value(session, sql):
    return session.fetch(sql)[0].values.item()


def test_a_job_logs_in_once_and_its_entries_share_no_state(server):
    server("create table seen (id bigint)")
    script = f"create temporary table own (id int); insert into seen {OWN_ID[server.type]}"
    assert run(
        job(*(entry("SQL", n, connection="db", sql=script) for n in "abc"), connections=[server.connection()])
    ).ok
    assert server("select count(*), count(distinct id) from seen") == [(3, 1)]


def test_a_reused_login_is_as_new(server, defined):
    connection = defined(server.connection(attributes={"SQL_CONNECT": "create temporary table own (id int)"}))
    changes, state = {
        "POSTGRESQL": (
            ["set search_path = x", "set timezone = 'Asia/Tokyo'", "select pg_advisory_lock(1)"],
            "select concat(current_schema, current_setting('timezone'), count(*))"
            " from pg_locks where locktype = 'advisory'",
        ),
        "MYSQL": (
            ["use mysql", "set @x = 1, names latin1, sql_mode = 'NO_BACKSLASH_ESCAPES'", "select get_lock('a', 0)"],
            "select concat_ws(' ', database(), @x, @@character_set_client, @@sql_mode, @@autocommit,"
            " is_free_lock('a'))",
        ),
    }[server.type]
    server("create table t (id int)")
    first = pool.take(connection, Stop())
    before = value(first, state), value(first, OWN_ID[server.type]), first.syntax
    for change in changes:
        first.execute(change)
    first.begin()
    first.execute(f"insert into {'public' if server.type == 'POSTGRESQL' else server.name}.t values (1)")
    pool.give_back(first)
    with closing(pool.take(connection, Stop())) as second:
        assert (value(second, state), value(second, OWN_ID[server.type]), second.syntax) == before
        assert value(second, "select count(*) from t") == 0


def test_the_pool_replaces_a_dead_login_and_stays_bounded(server, defined, monkeypatch):
    monkeypatch.setattr(pool, "MOST_IDLE", 2)
    connection = defined(server.connection())
    sessions = [pool.take(connection, Stop()) for _ in range(3)]
    numbers = [value(session, OWN_ID[server.type]) for session in sessions]
    for session in sessions:
        pool.give_back(session)
    assert len(pool._logins().idle) == 2
    server(*(END[server.type].format(number) for number in numbers[1:]))
    with closing(pool.take(connection, Stop())) as session:
        assert value(session, OWN_ID[server.type]) not in numbers


def test_an_idle_login_does_not_keep_its_database_from_being_dropped(postgresql):
    postgresql(f"create database {postgresql.name}_2")
    connections = [postgresql.connection(), postgresql.connection("other", database=f"{postgresql.name}_2")]
    drop = entry("SQL", "drop", connection="db", sql=f"drop database {postgresql.name}_2")
    assert run(job(entry("SQL", connection="other", sql="select 1"), drop, connections=connections)).ok


def test_a_read_that_breaks_is_not_taken_for_its_end(server, connect):
    session = connect(server.connection())
    number = value(session, OWN_ID[server.type])
    batches = session.query(f"select seq, repeat('x', 200) from {many(server, 300_000)}")
    next(batches)
    killer = threading.Thread(target=server, args=[END[server.type].format(number)])
    killer.start()
    with pytest.raises(SessionLost):
        list(batches)
    killer.join()


def test_an_error_late_in_a_read_is_reported(server, connect):
    failing = "(select 1 union all select 2 from (select 1) o where seq = 30000)"
    if server.type == "MYSQL":
        failing = "exp(if(seq = 30000, 9999, 1))"
    with pytest.raises(DatabaseError):
        connect(server.connection()).fetch(f"select seq, {failing} from {many(server, 40000)}")


def test_long_results_arrive_whole(server, connect):
    text = "case when seq % 7 > 0 then repeat('é', seq % 400) end"
    found = connect(server.connection()).fetch(f"select seq, {text} from {many(server, 25000)}")
    assert found[1].values.to_list() == ["é" * (n % 400) if n % 7 else None for n in range(1, 25001)]


def test_a_stop_interrupts_a_lock_wait(db, connect):
    db("create table t (id int primary key)", "begin", "insert into t values (1)")
    session = connect(db.connection())
    threading.Timer(0.2, session.stop.set).start()
    with pytest.raises(Stopped):
        session.execute("insert into t values (1)")
    db("rollback")
    time.sleep(0.05)
    assert db("select * from t") == []


@pytest.mark.parametrize("commit", [0, 5, 100_000])
def test_copies_that_insert_the_same_keys_do_not_wait_for_each_other(db, commit):
    db("create table t (id int primary key)", "insert into t values (-1)")
    load = step("TableOutput", connection="db", table="t", commit=commit, truncate=True, ignore_errors=True, copies=3)
    keys = [*range(20), *reversed(range(20))]
    assert run(transformation(grid("id:Integer", keys), load, connections=[db.connection()]), 3).ok
    assert db("select count(*), min(id) from t") == [(20, 0)]


@pytest.mark.parametrize("commit", [0, 4])
def test_several_steps_write_one_sqlite_file(sqlite, commit):
    sqlite("create table a (id int)", "create table b (id int)", "create table c (id int)")
    loads = [step("TableOutput", name, connection=name, table=name, commit=commit) for name in "ab"]
    insert = step(
        "ExecSQL",
        connection="a",
        sql="insert into c values (?)",
        execute_each_row=True,
        arguments={"argument": {"name": "id"}},
    )
    connections = [sqlite.connection(name) for name in "ab"]
    assert run(transformation(grid("id:Integer", range(50)), *loads, insert, connections=connections), 3).ok
    assert sqlite("select count(*) from a join b using (id) join c using (id)") == [(50,)]


def test_copies_with_sessions_of_their_own_truncate_once(server):
    server("create table t (id int primary key)", "insert into t values (-1)")
    load = step("TableOutput", connection="db", table="t", commit=5, truncate=True, copies=4)
    assert run(transformation(grid("id:Integer", range(99)), load, connections=[server.connection()])).ok
    assert server("select count(*), min(id) from t") == [(99, 0)]


def test_long_results_keep_bytes_and_flags(mysql, connect):
    mysql(
        "create table t (a bit(1), b boolean, c blob)",
        f"insert into t select 1, seq % 2, x'ff00' from {many(mysql, 900)}",
    )
    found = connect(mysql.connection()).fetch("select * from t")
    assert found.frame.rows() == [(True, bool(n % 2), b"\xff\0") for n in range(1, 901)]


def test_a_limit_holds_for_its_query_only(server, connect):
    session, sql = connect(server.connection()), f"select seq from {many(server, 9)}"
    assert (len(session.fetch(sql, limit=2)), session.execute(sql), len(session.fetch(sql))) == (2, 9, 9)
