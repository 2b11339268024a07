import subprocess
import sys
import time

import pytest

import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation

ROWS = grid("id:Integer", [1, 2, 3])


def table(kind, *fields, **settings):
    tag = "perf" if kind == "trans_performance" else kind
    return {f"{tag}-log-table": {"connection": "db", "table": f"{kind}_log", "field": list(fields), **settings}}


def field(id, enabled=True, **settings):
    return {"id": id, "name": id, "enabled": enabled, **settings}


def logged(db, log, *steps, **settings):
    return transformation(*(steps or (ROWS, step("Dummy"))), connections=[db.connection()], log=log, **settings)


def test_transformation_and_steps(db, create):
    create(db, "trans", "step")
    log = table("trans", field("LINES_READ", subject="Dummy"), field("CLIENT")) | table("step", field("LOG_FIELD"))
    assert run(logged(db, log), level="Basic").ok
    assert db("select id_batch, transname, status, lines_read, lines_written, errors, client from trans_log") == [
        (0, "main", "end", 3, 0, 0, "PAN")
    ]
    steps = db("select stepname, id_batch, step_copy, lines_read, lines_written, log_field from step_log")
    assert [row[:5] for row in steps] == [("grid", 0, 0, 0, 3), ("Dummy", 0, 0, 3, 3)]
    assert "grid.0 - Finished" in steps[0][5]
    assert "Dummy.0" not in steps[0][5]


@pytest.mark.parametrize(("option", "errors"), [("ABORT_WITH_ERROR", 1), ("ABORT", 0)])
def test_an_aborted_run_is_no_good_run(sqlite, create, option, errors):
    create(sqlite, "trans")
    run(logged(sqlite, table("trans"), ROWS, step("Abort", abort_option=option)))
    assert sqlite("select status, errors from trans_log") == [("stop", errors)]


def test_the_log_outlives_a_rollback(db, create):
    create(db, "trans")
    db.skip_without_checks()
    db("create table t (id int check (id < 3))")
    output = step("TableOutput", connection="db", table="t")
    assert not run(logged(db, table("trans"), ROWS, output, unique_connections=True)).ok
    [(status, text)] = db("select status, log_field from trans_log")
    assert (status, "ERROR" in text, text.endswith("\nSTOP\n")) == ("stop", True, True)


def test_job_and_entries(db, create):
    create(db, "job", "jobentry")
    entries = entry("SUCCESS", "never"), entry("ABORT", "abort")
    path = job(
        *entries, hops=["Start > abort > never"], connections=[db.connection()], **table("job"), **table("jobentry")
    )
    assert not run(path).ok
    assert db("select id_job, jobname, status, errors from job_log") == [(0, "main", "stop", 1)]
    assert db("select stepname, result, errors from jobentry_log") == [
        ("Start", "true", 0),
        ("never", "false", 0),
        ("abort", "false", 1),
    ]


def test_channels_form_one_tree_and_are_written_once(sqlite, create):
    create(sqlite, "channel", "job")
    load = logged(sqlite, table("channel"), path="load.ktr")
    assert run(job(entry("TRANS", filename=str(load)), connections=[sqlite.connection()], **table("channel"))).ok
    assert sqlite(
        "select c.logging_object_type, c.object_name, p.object_name, r.object_name from channel_log c"
        " left join channel_log p on p.channel_id = c.parent_channel_id"
        " join channel_log r on r.channel_id = c.root_channel_id order by 1, 2"
    ) == [
        ("JOB", "main", None, "main"),
        ("JOBENTRY", "Start", "main", "main"),
        ("JOBENTRY", "TRANS", "main", "main"),
        ("STEP", "Dummy", "load", "main"),
        ("STEP", "grid", "load", "main"),
        ("TRANS", "load", "TRANS", "main"),
    ]


def test_a_mapping_has_its_own_row(postgresql, create):
    create(postgresql, "trans")
    inner = logged(postgresql, table("trans"), step("MappingInput"), step("MappingOutput"), path="inner.ktr")
    assert run(logged(postgresql, table("trans"), ROWS, step("Mapping", filename=str(inner)))).ok
    assert postgresql("select transname, status from trans_log order by id_batch") == [
        ("main", "end"),
        ("inner", "end"),
    ]


def test_the_interval_shows_a_run_in_progress(postgresql, create):
    create(postgresql, "trans")
    wait = """do $$ begin for i in 1..600 loop
        if exists (select from trans_log where status = 'running') then return; end if; perform pg_sleep(0.05);
        end loop; raise 'never running'; end $$"""
    waiting = step("ExecSQL", connection="db", sql=wait, single_statement=True, execute_each_row=True)
    outcome = run(logged(postgresql, table("trans", interval=1), grid("id:Integer", [1]), waiting))
    assert outcome.ok, outcome.errors
    assert postgresql("select status from trans_log") == [("end",)]


@pytest.mark.parametrize(("captures", "expected"), [(True, [("Dummy", 3), ("grid", 0)]), (False, [])])
def test_performance(sqlite, create, captures, expected):
    create(sqlite, "trans", "trans_performance", "metrics")
    log = table("trans") | table("trans_performance") | table("metrics")
    assert run(logged(sqlite, log, capture_step_performance=captures, step_performance_capturing_delay=10)).ok
    assert sqlite("select stepname, sum(lines_read) from trans_performance_log group by 1 order by 1") == expected
    assert sqlite("select * from metrics_log") == []


def test_only_its_own_old_rows_time_out(postgresql, create):
    create(postgresql, "trans")
    for number, name, age in (0, "main", 3), (1, "other", 3), (2, "main", 1):
        postgresql(
            f"insert into trans_log (id_batch, transname, logdate) values ({number}, '{name}', current_date - {age})"
        )
    assert run(logged(postgresql, table("trans", timeout_days="2.5"))).ok
    assert postgresql("select id_batch from trans_log order by 1") == [(1,), (2,), (3,)]


def test_the_log_field_keeps_the_last_lines(postgresql, create):
    create(postgresql, "trans")
    assert run(logged(postgresql, table("trans", size_limit_lines=1)), level="Basic").ok
    postgresql("alter table trans_log alter log_field type varchar(120)")
    assert run(logged(postgresql, table("trans")), level="Basic").ok
    (one_line,), (cut,) = postgresql("select log_field from trans_log where status = 'end' order by id_batch")
    assert one_line.count(" - Finished processing") == one_line.count("\n") - 2 == 1
    assert (len(cut), cut[-6:]) == (120, "\n\nEND\n")


def test_renamed_and_disabled_fields(sqlite):
    sqlite(
        "create table trans_log (id, transname, state, errors, enddate timestamp, logdate timestamp, depdate timestamp)"
    )
    off = [f"LINES_{name}" for name in ("READ", "WRITTEN", "UPDATED", "INPUT", "OUTPUT", "REJECTED")]
    off += ["CHANNEL_ID", "STARTDATE", "REPLAYDATE", "LOG_FIELD"]
    log = table("trans", field("ID_BATCH", name="id"), field("STATUS", name="state"), *(field(id, False) for id in off))
    assert run(logged(sqlite, log)).errors == []
    assert sqlite("select id, state from trans_log") == [(0, "end")]


@pytest.mark.parametrize(("ids", "statuses"), [(True, ["end"] * 2), (False, ["start", "end"] * 2)])
def test_the_settings_of_kettle_3(sqlite, create, ids, statuses):
    create(sqlite, "trans", "job")
    load = logged(sqlite, {"connection": "db", "table": "trans_log", "use_batchid": ids, "read": "Dummy"})
    old = {"logconnection": "db", "logtable": "job_log", "use_batchid": ids}
    path = job(entry("TRANS", filename=str(load)), connections=[sqlite.connection()], **old)
    assert [run(path).errors for _ in range(2)] == [[], []]
    for name in "trans_log", "job_log":
        assert sqlite(f"select status, channel_id, log_field from {name}") == [(each, None, None) for each in statuses]
    assert sqlite("select max(lines_read) from trans_log") == [(3,)]


def test_defaults_from_variables(sqlite, create, java_options):
    create(sqlite, "trans")
    java_options("-DKETTLE_TRANS_LOG_DB=db -DKETTLE_TRANS_LOG_TABLE=trans_log")
    assert run(transformation(ROWS, connections=[sqlite.connection()])).ok
    assert sqlite("select status from trans_log") == [("end",)]


@pytest.mark.parametrize("settings", [{"connection": "${UNSET}"}, {"connection": "unknown"}, {"table": ""}])
def test_a_table_that_is_off(sqlite, settings):
    assert run(logged(sqlite, table("trans", **settings))).errors == []


@pytest.mark.parametrize(("name", "message"), [("missing", "missing"), ("${UNSET}", "variable UNSET")])
def test_nothing_runs_without_its_date_range(sqlite, name, message):
    outcome = run(logged(sqlite, table("trans", table=name)))
    assert (outcome.ok, outcome.counts) == (False, {})
    assert message in outcome.errors[0]


@pytest.mark.parametrize(("strict", "ok"), [("N", True), ("Y", False)])
def test_a_failed_write(sqlite, java_options, strict, ok):
    java_options(f"-DKETTLE_FAIL_ON_LOGGING_ERROR={strict}")
    outcome = run(logged(sqlite, table("step")))
    assert outcome.ok == ok
    assert "Unable to write log record to log table [step_log]" in outcome.errors[0]


def test_a_log_connection_without_its_driver_is_refused(sqlite):
    path = transformation(ROWS, connections=[sqlite.connection(type="UNIVERSE")], log=table("step"))
    with pytest.raises(pykitchen.LoadError, match="UniJDBCDriver"):
        run(path)


def test_other_files_import_none_of_this():
    path = transformation(ROWS, log={"trans-log-table": {"connection": "", "table": ""}})
    program = "import pykitchen, sys; assert pykitchen.run(sys.argv[1]).ok; print(*sys.modules)"
    assert "log_tables.recorder" not in subprocess.check_output([sys.executable, "-c", program, path], text=True)


def test_a_stopped_run_is_recorded(postgresql, create):
    create(postgresql, "trans")
    path = logged(postgresql, table("trans"), step("TableInput", connection="db", sql="select 1 from pg_sleep(600)"))
    with subprocess.Popen([sys.executable, "-m", "pykitchen", "pan", f"-file={path}"]) as process:
        while process.poll() is None and not postgresql("select 1 from trans_log"):
            time.sleep(0.05)
        process.terminate()
    assert postgresql("select status from trans_log") == [("stop",)]
