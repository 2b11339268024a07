"""The effect of each setting of the database entries that no other test turns to."""

from pathlib import Path
from unittest import mock

import pytest

from pykitchen.core.stop import Stop
from pykitchen.db.mysql.session import MySQL
from tests.support.entries import giving_rows
from tests.support.kettle import entry, job, run


def outcome(db, type, after=(), then=(), **settings):
    own = entry(type, **{"connection": "db", **settings})
    return run(job(*after, own, *then, connections=[db.connection()], parameters={"N": 7}))


@pytest.fixture
def pauses():
    """The seconds that were to be slept."""
    seconds = []
    with mock.patch.object(Stop, "sleep", lambda _, wanted: seconds.append(wanted)):
        yield seconds


@pytest.fixture
def statements():
    """Those that MySQL gets."""
    with mock.patch.object(MySQL, "execute", autospec=True, side_effect=MySQL.execute) as execute:
        yield lambda: " ".join(call.args[1] for call in execute.call_args_list)


@pytest.mark.parametrize("type", ["TABLE_EXISTS", "COLUMNS_EXIST", "EVAL_TABLE_CONTENT", "WAIT_FOR_SQL"])
def test_tests_look_in_their_schema(postgresql, type):
    postgresql("create schema other", "create table other.t (n int)")
    assert outcome(postgresql, type, schemaname="other", tablename="t", maximum_timeout=1).ok


def test_tables_to_truncate_are_listed_or_come_from_rows(postgresql):
    postgresql("create schema other", "create table other.a as select 1", "create table other.b as select 2")
    assert outcome(postgresql, "TRUNCATE_TABLES", fields={"field": {"name": "a", "schemaname": "other"}}).ok
    assert postgresql("table other.a union table other.b") == [(2,)]
    assert outcome(postgresql, "TRUNCATE_TABLES", [giving_rows("t, s", [("b", "other")])], arg_from_previous=True).ok
    assert postgresql("table other.b") == []


@pytest.mark.parametrize("type", ["EVAL_TABLE_CONTENT", "WAIT_FOR_SQL"])
@pytest.mark.parametrize(("clear", "numbers"), [(False, [1, 7]), (True, [7])])
def test_a_query_adds_to_the_result_rows_or_replaces_them(sqlite, type, clear, numbers):
    query = {"is_custom_sql": True, "custom_sql": "select ${N} as n", "is_usevars": True, "limit": 1}
    earlier = [giving_rows("n:Integer", [1])]
    found = outcome(sqlite, type, earlier, add_rows_result=True, clear_result_rows=clear, **query)
    assert [row["n"] for row in found.rows] == numbers


def test_the_time_between_two_tries(postgresql):
    postgresql("create table t (n int)")
    seconds = []

    def fill(_, wanted):
        seconds.append(wanted)
        postgresql("insert into t values (1)")

    with mock.patch.object(Stop, "sleep", fill):
        assert outcome(postgresql, "WAIT_FOR_SQL", tablename="t", rows_count_value=2, check_cycle_time=5).ok
    assert seconds == [5, 5]


def test_a_checked_connection_is_held_open(sqlite, pauses):
    checks = [{"name": "db", "waitfor": 2, "waittime": unit} for unit in ("minute", "millisecond")]
    assert outcome(sqlite, "CHECK_DB_CONNECTIONS", connection=None, connections={"connection": checks}).ok
    assert pauses == [120, 0.002]


def test_a_script_from_a_file_goes_as_one_statement(sqlite):
    sqlite("create table t (n int)")
    Path("g.sql").write_text("create trigger g${N} after insert on t begin delete from t; end")
    from_file = {"sqlfromfile": True, "sqlfilename": "g.sql", "useVariableSubstitution": True}
    assert not outcome(sqlite, "SQL", **from_file).ok
    assert outcome(sqlite, "SQL", sendOneStatement=True, **from_file).ok
    assert sqlite("select name from sqlite_master where type = 'trigger'") == [("g7",)]


@pytest.mark.parametrize(
    ("settings", "content"),
    [
        ({"outdumpvalue": 0, "enclosed": '"', "optionenclosed": True}, '1\t"a"\n'),
        ({"outdumpvalue": 0, "listcolumn": "s"}, "a\n"),
        ({"outdumpvalue": 1}, "1a"),
    ],
)
def test_what_mysql_exports(database_on, tmp_path, statements, settings, content):
    named, other = database_on("mariadb"), database_on("mariadb")
    other("create table t (n int, s text)", "insert into t values (1, 'a'), (2, 'b')")
    source = {"schemaname": other.name, "tablename": "t", "limitlines": 1, "highpriority": True}
    assert outcome(named, "MYSQL_BULK_FILE", filename=tmp_path / "out", **source, **settings).ok
    assert Path("out").read_text() == content
    assert "SELECT HIGH_PRIORITY" in statements()


@pytest.mark.parametrize(("replace", "kept"), [(False, "old"), (True, "new")])
def test_what_mysql_loads(database_on, statements, replace, kept):
    named, other = database_on("mariadb"), database_on("mariadb")
    other("create table t (n int primary key, s text)", "insert into t values (1, 'old')")
    Path("in").write_text("> 0\theader\n> 1\tnew\nremark\n> 2\tb\n")
    layout = {"filename": "in", "localinfile": True, "linestarted": "> ", "ignorelines": 1, "prorityvalue": 1}
    assert outcome(named, "MYSQL_BULK_LOAD", schemaname=other.name, tablename="t", replacedata=replace, **layout).ok
    assert other("select * from t order by n") == [(1, kept), (2, "b")]
    assert "LOAD DATA LOW_PRIORITY" in statements()


@pytest.mark.parametrize("type", ["MYSQL_BULK_FILE", "MYSQL_BULK_LOAD"])
@pytest.mark.parametrize("added", [False, True])
def test_the_file_of_mysql_joins_the_result(mariadb, tmp_path, type, added):
    mariadb("create table t as select 1 as n")
    if type == "MYSQL_BULK_LOAD":
        Path("file").write_text("2\n")
    delete = [entry("COPY_MOVE_RESULT_FILENAMES", action="delete")]
    assert outcome(mariadb, type, then=delete, tablename="t", filename=tmp_path / "file", addfiletoresult=added).ok
    assert Path("file").exists() is not added
