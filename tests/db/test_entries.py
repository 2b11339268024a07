from pathlib import Path

import pytest

from tests.support.kettle import entry, job, run


def outcome(db, type, **settings):
    return run(job(entry(type, **{"connection": "db", **settings}), connections=[db.connection()]))


@pytest.mark.parametrize(
    ("type", "settings", "expected"),
    [
        ("TABLE_EXISTS", {"tablename": "t"}, True),
        ("TABLE_EXISTS", {"tablename": "nowhere"}, False),
        ("COLUMNS_EXIST", {"tablename": "t", "fields": {"field": [{"name": "id"}]}}, True),
        ("COLUMNS_EXIST", {"tablename": "t", "fields": {"field": [{"name": "id"}, {"name": "no"}]}}, False),
        ("EVAL_TABLE_CONTENT", {"tablename": "t", "success_condition": "rows_count_equal", "limit": 2}, True),
        ("EVAL_TABLE_CONTENT", {"is_custom_sql": True, "custom_sql": "select count(*) from t", "limit": 2}, False),
        ("WAIT_FOR_SQL", {"tablename": "t", "success_condition": "rows_count_greater"}, True),
        ("CHECK_DB_CONNECTIONS", {"connection": None, "connections": {"connection": {"name": "db"}}}, True),
    ],
)
def test_checks(db, type, settings, expected):
    db("create table t (id int)", "insert into t values (1), (2)")
    assert outcome(db, type, **settings).ok is expected


def test_waiting_outlasts_a_missing_table_and_gives_the_rows(sqlite):
    query = {"is_custom_sql": True, "custom_sql": "select id from t", "add_rows_result": True, "maximum_timeout": 1}
    assert outcome(sqlite, "WAIT_FOR_SQL", **query, rows_count_value=1, success_on_timeout=True).ok
    sqlite("create table t (id int)", "insert into t values (1)")
    assert outcome(sqlite, "WAIT_FOR_SQL", **query, rows_count_value=1).rows == [{"id": 1}]


def test_truncating_ends_at_the_first_failure(db):
    db(*(sql for name in "ab" for sql in (f"create table {name} (id int)", f"insert into {name} values (1)")))
    assert not outcome(db, "TRUNCATE_TABLES", fields={"field": [{"name": name} for name in ("a", "no", "b")]}).ok
    assert (db("select * from a"), db("select * from b")) == ([], [(1,)])


def test_mysql_writes_a_file_and_loads_it(mysql, tmp_path):
    mysql("create table s (id int, s text)", "create table t like s", "insert into s values (1, 'a\\t\"b'), (2, null)")
    layout = {"filename": tmp_path / "it's.txt", "separator": "\\t", "enclosed": '"', "lineterminated": "\\n"}
    assert outcome(mysql, "MYSQL_BULK_FILE", tablename="s", outdumpvalue=0, **layout).ok
    assert not outcome(mysql, "MYSQL_BULK_FILE", tablename="s", outdumpvalue=0, iffileexists=2, **layout).ok
    for local in (True, False):
        assert outcome(
            mysql, "MYSQL_BULK_LOAD", tablename="t", localinfile=local, escaped="\\", listattribut="id, s", **layout
        ).ok
    assert mysql("select * from t") == mysql("select * from s") * 2


def test_a_script_may_load_a_local_file(mysql):
    mysql("create table t (id int)")
    Path("ids.txt").write_text("1\n2\n")
    assert outcome(mysql, "SQL", sql="load data local infile 'ids.txt' into table t; insert into t values (3)").ok
    assert mysql("select * from t") == [(1,), (2,), (3,)]
    assert "none.txt" in outcome(mysql, "SQL", sql="load data local infile 'none.txt' into table t").errors[0]
