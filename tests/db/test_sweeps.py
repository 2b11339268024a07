"""Where many rows are refused, many go in a round trip, and nobody can tell."""

import os
import random

import pytest

from pykitchen.db.errors import SessionLost
from pykitchen.db.literal_session import LiteralSession
from pykitchen.db.mysql import server as mysql_server
from tests.steps.keyed.steps import keyed
from tests.support.kettle import grid, run, step, transformation, tuples

SEEDS = range(int(os.environ.get("INSERT_SEEDS", "6")))
TEXTS = ["ok", "it's", "a\\b", '"é€"', "$$;--", "{x}", None, "much too long"]


def load(db, given, limits=None, batch_rows=None, login=(), **settings):
    """Whether it succeeds, and the refused rows with their errors."""
    output = step("TableOutput", connection="db", table="t", **settings)
    hop = {"source_step": "TableOutput", "target_step": "RowsToResult", **(limits or {})}
    hop |= {"descriptions_valuename": "why", "codes_valuename": "code"}
    steps = grid("id:Integer, s", given), output, step("RowsToResult")
    outcome = run(transformation(*steps, errors=[hop], connections=[db.connection(**dict(login))]), batch_rows)
    return outcome.ok, [tuple(row.values()) for row in outcome.rows] if outcome.ok else outcome.errors


@pytest.fixture
def sweeps(monkeypatch):
    """The number of rows in each sweep that the server has made."""
    sizes = []
    original = LiteralSession.sweep

    def counting(*arguments):
        def sweep(rows):
            if swept := original(*arguments)(rows):
                sizes.append(len(swept.rows))
            return swept

        return sweep

    monkeypatch.setattr(LiteralSession, "sweep", counting)
    return sizes


@pytest.mark.parametrize("seed", SEEDS)
def test_the_table_and_the_errors_are_those_without_sweeps(server, monkeypatch, seed):
    rng = random.Random(seed)
    keys = rng.choice([20, 300])
    given = [(rng.choice([rng.randrange(keys)] * 20 + [2**40]), rng.choice(TEXTS)) for _ in range(300)]
    options = {
        "limits": [None, {"max_errors": 40}, {"max_pct_errors": 60, "min_pct_rows": 90}][seed % 3],
        "batch_rows": rng.choice([70, None]),
        "commit": rng.choice([0, 7, 50]),
        "use_batch": rng.choice([False, True]),
    }
    numbered = "tk serial, " if seed % 2 else ""

    def outcome():
        server("drop table if exists t", f"create table t ({numbered}id int primary key, s varchar(6) not null)")
        return load(server, given, **options), server("select * from t order by id")

    swept = outcome()
    monkeypatch.setattr(LiteralSession, "sweep", lambda *_: None)
    assert swept == outcome()


@pytest.mark.parametrize("numbered", ["", "tk serial, "])
def test_a_reload_takes_few_round_trips(server, sweeps, numbered):
    server(f"create table t ({numbered}id int primary key, s text)")
    ok, refused = load(server, [(n % 50, "x") for n in range(600)], commit=1000)
    assert (ok, len(refused)) == (True, 550)
    assert sum(sweeps) > 540
    assert len(sweeps) <= 6


def test_rare_refusals_leave_the_rest_to_go_in_bulk(server, sweeps):
    server("create table t (id int primary key, s text not null)")
    ok, refused = load(server, [(n, "x" if n % 250 else None) for n in range(1500)], commit=1000)
    assert (ok, len(refused), sweeps) == (True, 6, [])


def test_a_time_limit_on_postgresql_stays_one_for_each_statement(postgresql, sweeps):
    postgresql("create table t (id int primary key, s text)")
    limited = {"attributes": {"SQL_CONNECT": "set statement_timeout = '1min'"}}
    ok, refused = load(postgresql, [(1, "x")] * 30, login=limited, commit=1000)
    assert (ok, len(refused), sweeps) == (True, 29, [])


def test_postgresql_needs_no_privilege_for_its_language(postgresql, sweeps):
    postgresql("create table t (id int primary key, s text)", "revoke usage on language plpgsql from public")
    login = postgresql.login_with("insert")
    ok, refused = load(postgresql, [(n // 2, "x") for n in range(30)], login=login, commit=1000)
    assert (ok, len(refused), sweeps) == (True, 15, [])
    assert postgresql("select count(*) from t") == [(15,)]


def test_mysql_behind_a_proxy_gets_no_query_before_its_time(mysql, connect, monkeypatch):
    session = connect(mysql.connection())
    assert mysql_server.is_genuine(session.driver)
    monkeypatch.setattr(session.driver, "thread_id", lambda: -1)
    assert session.sweep(lambda _: ("do 1", ()))(range(5)) is None


def test_a_lock_that_is_not_given_is_no_rows_fault(server, connect):
    server("create table t (id int primary key)")
    holder = connect(server.connection())
    holder.begin()
    holder.execute("insert into t values (2)")
    session = connect(server.connection())
    session.execute("set lock_timeout = 1" if server.type == "POSTGRESQL" else "set innodb_lock_wait_timeout = 1")
    session.begin()
    with pytest.raises(SessionLost, match="timeout"):
        session.sweep(lambda row: ("insert into t values (?)", (str(row),)))(range(5))
    session.close()
    assert server("select * from t") == []


@pytest.mark.parametrize("keys", [40, 10_000])
def test_insert_update_leaves_what_it_leaves_row_by_row(server, sweeps, monkeypatch, keys):
    rng = random.Random(keys)
    given = [(rng.randrange(keys), rng.choice(TEXTS + [None] * 4)) for _ in range(200)]
    steps = grid("id:Integer, s", given), keyed("InsertUpdate", ["id"], ["!id", "s"], commit=30), step("RowsToResult")
    hop = {"source_step": "keyed", "target_step": "RowsToResult", "descriptions_valuename": "why"}
    path = transformation(*steps, errors=[hop], connections=[server.connection()])

    def outcome():
        server("drop table if exists t", "create table t (id int primary key, s varchar(6) not null)")
        server("insert into t values " + ", ".join(f"({key}, 'ok')" for key in {key for key, _ in given[::9]}))
        return tuples(run(path)), server("select * from t order by id")

    swept = outcome()
    assert keys < len(given) or sum(sweeps) > 100
    monkeypatch.setenv("PYKITCHEN_ROW_BY_ROW", "Y")
    assert swept == outcome()


@pytest.mark.parametrize("ignoring", [False, True])
def test_each_row_gets_its_own_key(server, sweeps, ignoring):
    server("create table t (tk serial, id int unique)")
    given = [n // 2 if ignoring else n for n in range(700)]
    settings = {"commit": 300, "return_keys": True, "return_field": "key", "ignore_errors": ignoring}
    steps = grid("id:Integer", given), step("TableOutput", connection="db", table="t", **settings), step("RowsToResult")
    passed = tuples(run(transformation(*steps, connections=[server.connection()])))
    assert passed == [(value, None if ignoring and n % 2 else n + 1) for n, value in enumerate(given)]
    assert [row for row in passed if row[1]] == server("select id, tk from t order by id")
    assert (sum(sweeps) > 690) == ignoring


def test_a_refusal_among_rows_that_get_keys_names_its_row(server):
    server("create table t (tk serial, id int unique)")
    output = step("TableOutput", connection="db", table="t", commit=200, return_keys=True, return_field="key")
    outcome = run(transformation(grid("id:Integer", [*range(333), 5, 999]), output, connections=[server.connection()]))
    assert outcome.errors[0].startswith("Row 334: ")
    assert server("select count(*) from t") == [(200,)]


def test_a_refused_insert_between_updates_names_its_row(server):
    server("create table t (tk serial, id int unique, s varchar(3))")
    server("insert into t (id) values " + ", ".join(f"({n})" for n in range(0, 400, 2)))
    given = [(n, "too long" if n == 301 else "ok") for n in range(400)]
    steps = grid("id:Integer, s", given), keyed("InsertUpdate", ["id"], ["!id", "s"], commit=1000)
    assert run(transformation(*steps, connections=[server.connection()])).errors[0].startswith("Row 302: ")
