"""Where psycopg2 does not act as one would assume."""

import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

from tests.support import cli, servers
from tests.support.kettle import error, step, transformation


def script(sql, **settings):
    return step("ExecSQL", connection="db", sql=sql, **settings)


@pytest.fixture
def db(postgresql):
    postgresql("create table t (id int, a text)", "insert into t values (1, 'a')")
    return postgresql


def test_a_nul_does_not_cut_a_statement_short(db):
    sql = "delete from t where id = 1$[00] and a = 'other'"
    assert "NUL" in error(script(sql, replace_variables=True), connections=[db.connection()])
    assert db("select count(*) from t") == [(1,)]


def test_a_commit_in_a_script_begins_a_new_transaction(db):
    sql = "insert into t values (2, 'b'); commit; insert into t values (3, 'c'); select 1 / 0"
    assert "division by zero" in error(script(sql), connections=[db.connection()], unique_connections=True)
    assert db("select id from t order by id") == [(1,), (2,)]


def test_the_wires_encoding_cannot_be_changed(db):
    sql = "set client_encoding = 'LATIN1'; insert into t values (2, 'é')"
    assert "client_encoding" in error(script(sql), connections=[db.connection()])
    assert db("select count(*) from t") == [(1,)]


def test_bytes_in_another_spelling_are_not_misread(db):
    connection = db.connection(attributes={"SQL_CONNECT": "set bytea_output = escape"})
    query = step("TableInput", connection="db", sql="select 'AB12'::bytea b")
    assert "bytea_output" in error(query, connections=[connection])


def test_a_signal_ends_a_run_whose_server_cannot_take_the_cancel():
    with servers.fragile("POSTGRESQL") as (db, _):
        path = transformation(script("select pg_sleep(60)"), connections=[db.connection()])
        environment = os.environ | {"PYTHONPATH": str(cli.ROOT)}
        run = subprocess.Popen([sys.executable, "-m", "pykitchen", f"-file={path}"], env=environment)
        while not db("select 1 from pg_stat_activity where wait_event = 'PgSleep'"):
            assert run.poll() is None
            time.sleep(0.05)
        server = int(Path(db("show data_directory")[0][0], "postmaster.pid").read_text().split()[0])
        os.kill(server, signal.SIGSTOP)
        try:
            run.terminate()
            assert run.wait(30) == 128 + signal.SIGTERM
        finally:
            os.kill(server, signal.SIGCONT)
            run.kill()
