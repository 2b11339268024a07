"""Where SQLite and Python's driver for it do not act as one would assume."""

import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError, Stopped
from pykitchen.core.stop import Stop
from pykitchen.core.variables import Variables
from pykitchen.db import dialects
from pykitchen.model.connection import Connection
from pykitchen.model.xml import parse
from tests.support.kettle import error, rows, step, xml_text


def query(sql, **options):
    return step("TableInput", connection="db", sql=sql, **options)


def session_on(db, stop=None):
    connection = Connection.load(parse(xml_text("connection", db.connection()), "test"), Variables())
    return closing(dialects.connect(connection, stop or Stop()))


@pytest.mark.parametrize("kind", ["ExecSQL", "TableInput"])
def test_a_write_with_returning_that_cannot_commit_fails(sqlite, kind):
    sqlite("create table t (a int)", "begin", "select * from t")
    write = step(kind, connection="db", sql="insert into t values (1), (2), (3) returning a", limit=1)
    connections = [sqlite.connection(attributes={"EXTRA_OPTION_SQLITE.busy_timeout": 0})]
    assert "locked" in error(write, connections=connections)
    sqlite("commit")
    rows(write, connections=connections, batch_sizes=[7])
    assert sqlite("select * from t") == [(1,), (2,), (3,)]


def test_a_stop_that_comes_just_before_a_statement_ends_it(sqlite):
    stop = Stop()
    with session_on(sqlite, stop) as session, pytest.raises(Stopped), session.using():
        stop.set()
        session.driver.execute("with recursive n(a) as (select 1 union all select a from n) select max(a) from n")


def test_sqlite_is_never_left_to_wait_by_itself(sqlite):
    """It would do so at each row of a large write, for as long as another program reads."""
    sqlite("create table t (a int)")
    with session_on(sqlite) as session:
        sqlite("begin exclusive")
        session.shared, session._patience = True, 0
        with pytest.raises(KettleError, match="locked"):
            session.execute("insert into t values (1)")
        assert session.driver.execute("pragma busy_timeout").fetchall() == [(0,)]


@pytest.mark.parametrize("value", ["cast(x'41ff' as text)", "x'41ff'"])
def test_text_that_is_not_utf8(sqlite, value, java_options):
    sqlite("create table t (a text)", f"insert into t values ({value})")
    assert "PYKITCHEN_REPLACE_BAD_CHARACTERS" in error(query("select * from t"), connections=[sqlite.connection()])
    java_options("-DPYKITCHEN_REPLACE_BAD_CHARACTERS=Y")
    assert rows(query("select * from t"), connections=[sqlite.connection()]) == [("A\ufffd",)]


def test_a_column_of_several_storage_classes(sqlite):
    sqlite("create table t (price real, n integer)", "insert into t values (null, 1), (1.5, 'many')")
    assert rows(query("select coalesce(price, 0) from t"), connections=[sqlite.connection()]) == [(0,), (1.5,)]
    assert "[n] is read as Integer" in error(query("select n from t"), connections=[sqlite.connection()])


def test_options_behind_the_name_of_the_file(sqlite):
    sqlite("create table t (a int)")
    assert not rows(query("select * from t"), connections=[sqlite.connection(database="db.sqlite?journal_mode=WAL")])
    assert not list(Path().glob("*[?]*"))
    with closing(sqlite3.connect(sqlite.name)) as client:
        assert client.execute("pragma journal_mode").fetchall() == [("wal",)]
    with pytest.raises(KettleError, match=r"option \[key\]"):
        rows(query("select 1"), connections=[sqlite.connection(database="db.sqlite?key=a")])
