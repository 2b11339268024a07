from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, transformation

ROWS = grid("id:Integer", [1])


def test_metrics_are_written_when_asked_for(sqlite, create):
    create(sqlite, "metrics")
    log = {"metrics-log-table": {"connection": "db", "table": "metrics_log"}}
    pykitchen("pan", f"-file={transformation(ROWS, connections=[sqlite.connection()], log=log)}", "-metrics")
    assert sqlite("select metrics_type from metrics_log") == [("START",), ("STOP",)]


def test_resuming_keeps_the_date_range(sqlite, create):
    create(sqlite, "job")
    log = {"job-log-table": {"connection": "db", "table": "job_log"}}
    path = job(entry("ABORT"), connections=[sqlite.connection()], **log)
    pykitchen("kitchen", f"-file={path}")
    pykitchen("kitchen", f"-file={path}", "-resume")
    assert sqlite("select count(*), count(distinct enddate) from job_log") == [(2, 1)]


def test_a_preview_is_not_logged(sqlite, create, java_options):
    create(sqlite, "trans")
    java_options("-DKETTLE_TRANS_LOG_DB=db -DKETTLE_TRANS_LOG_TABLE=trans_log")
    path = transformation(ROWS, connections=[sqlite.connection()])
    assert pykitchen("preview", path, "--step", "grid").returncode == 0
    assert sqlite("select * from trans_log") == []


def test_check_sees_the_log_connection(sqlite):
    log = {"step-log-table": {"connection": "db", "table": "step_log"}}
    path = transformation(ROWS, connections=[sqlite.connection(type="UNIVERSE")], log=log)
    assert "UniJDBCDriver" in pykitchen("check", path).stdout
