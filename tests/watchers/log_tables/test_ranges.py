"""Batch ids and date ranges. The expected values are those that Kettle 9.3 gives."""

import subprocess
import sys
from datetime import datetime

import pytest

from pykitchen import storage
from pykitchen.core.log import Log
from pykitchen.core.stop import Stop
from pykitchen.engine.execution import Call, Run
from pykitchen.runner import prepare
from tests.steps.keyed.steps import dimension
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples

EARLIEST = "1899-12-31 23:00:00"
LOG = {"trans-log-table": {"connection": "db", "table": "trans_log"}}
JOB_LOG = {"job-log-table": {"connection": "db", "table": "job_log"}}
CHANGED = {"connection": "db", "table": "source", "field": "changed"}


def info(*facts):
    return step("SystemInfo", fields={"field": [{"name": fact, "type": fact} for fact in facts]}), step("RowsToResult")


def shown(outcome):
    [row] = tuples(outcome)
    return tuple(
        ("now" if value.year > 2024 else str(value.replace(tzinfo=None))) if isinstance(value, datetime) else value
        for value in row
    )


def earlier(db, *rows):
    for number, (status, errors, end, logged, depends) in enumerate(rows):
        db(
            "insert into trans_log (id_batch, transname, status, errors, enddate, logdate, depdate) values "
            f"({number}, 'main', '{status}', {errors}, '{end}', '{logged}', '{depends}')"
        )


def good(end="2019-01-01", logged="2019-01-01", depends="2019-01-01"):
    return "end", 0, end, logged, depends


@pytest.mark.parametrize(
    ("history", "settings", "expected"),
    [
        ([], {}, (EARLIEST, "now", 0)),
        ([good("2019-03-01"), good("2019-02-01", "2019-01-02")], {}, ("2019-02-01 00:00:00", "now", 2)),
        ([good(), ("end", 1, *good("2019-04-01", "2019-04-01")[2:])], {}, ("2019-01-01 00:00:00", "now", 2)),
        ([good(), ("stop", 0, *good("2019-04-01", "2019-04-01")[2:])], {}, ("2019-01-01 00:00:00", "now", 2)),
        ([], {"maxdate": {**CHANGED, "offset": -2, "maxdiff": 60}}, (EARLIEST, "2020-05-04 23:59:58", 0)),
        ([], {"maxdate": {**CHANGED, "table": "source where 1 = 0"}}, (EARLIEST, "now", 0)),
        ([good()], {"maxdate": {"maxdiff": 60.9}}, ("2019-01-01 00:00:00", "2019-01-01 00:01:00", 1)),
        ([good(depends="2020-01-01")], {"dependencies": {"dependency": CHANGED}}, (EARLIEST, "now", 1)),
        ([good(depends="2020-05-05")], {"dependencies": {"dependency": CHANGED}}, ("2019-01-01 00:00:00", "now", 1)),
    ],
)
@pytest.mark.parametrize("server", ["postgresql", "mysql"])
def test_date_range(request, server, create, history, settings, expected):
    db = request.getfixturevalue(server)
    create(db, "trans")
    db("create table source (changed date)", "insert into source values ('2020-05-05')")
    earlier(db, *history)
    steps = info("start date range", "end date range", "batch ID")
    assert shown(run(transformation(*steps, connections=[db.connection()], log=LOG, **settings))) == expected


def test_each_run_starts_where_the_last_ended(db, create):
    create(db, "trans")
    path = transformation(*info("start date range", "end date range"), connections=[db.connection()], log=LOG)
    [first], [second], [third] = (tuples(run(path)) for _ in range(3))
    assert (second[0], third[0]) == (first[1], second[1])


def test_without_a_log_table_the_latest_date_is_not_looked_up(sqlite):
    steps = info("start date range", "end date range", "batch ID", "job batch ID", "job start date range")
    path = transformation(*steps, connections=[sqlite.connection()], maxdate=CHANGED)
    assert shown(run(path)) == (EARLIEST, "now", 0, 0, None)


def test_an_empty_dependency_fails_the_run(sqlite, create):
    create(sqlite, "trans")
    sqlite("create table source (changed timestamp)")
    settings = {"log": LOG, "dependencies": {"dependency": CHANGED}}
    outcome = run(transformation(*info("batch ID"), connections=[sqlite.connection()], **settings))
    assert "source.changed holds no date" in outcome.errors[0]
    assert not outcome.ok


@pytest.mark.parametrize(("outer", "inner", "passed"), [(True, True, 41), (False, True, 42), (True, False, 0)])
def test_a_job_passes_its_batch_id_and_the_outermost_its_range(postgresql, create, outer, inner, passed):
    create(postgresql, "job")
    postgresql(
        "insert into job_log (id_job, jobname, status, errors, enddate) values (40, 'main', 'end', 0, '2018-1-1')"
    )
    load = transformation(*info("job start date range", "job end date range", "job batch ID"))
    common = {"connections": [postgresql.connection()], **JOB_LOG}
    sub = job(entry("TRANS", filename=str(load)), path="sub.kjb", pass_batchid=inner, **common)
    main = job(entry("JOB", filename=str(sub)), pass_batchid=outer, **common)
    assert shown(run(main)) == ("2018-01-01 00:00:00", "now", passed)


def test_runs_at_once_get_ids_of_their_own(db, create):
    create(db, "trans")
    path = transformation(step("Dummy"), connections=[db.connection()], log=LOG)
    program = (
        "import pykitchen, sys, concurrent.futures as f\n"
        "sys.exit(not all(each.ok for each in f.ThreadPoolExecutor(4).map(pykitchen.run, sys.argv[1:] * 8)))"
    )
    processes = [subprocess.Popen([sys.executable, "-c", program, path]) for _ in range(2)]
    assert [process.wait() for process in processes] == [0, 0]
    assert db("select id_batch, status from trans_log order by 1") == [(n, "end") for n in range(16)]


def test_ids_from_a_sequence(postgresql, create):
    create(postgresql, "trans")
    postgresql("create sequence ids start 70")
    connection = postgresql.connection(attributes={"EXTRA_OPTION_POSTGRESQL.SEQUENCE_FOR_BATCH_ID": "ids"})
    assert shown(run(transformation(*info("batch ID"), connections=[connection], log=LOG))) == (70,)


def test_a_resumed_job_keeps_the_end_of_its_range(sqlite, create):
    create(sqlite, "job")
    path = job(entry("ABORT"), connections=[sqlite.connection()], **JOB_LOG)
    assert not run(path).ok
    again = Run(resumes=True)
    definition = again.library.load(storage.LocalFile(path))
    prepare(definition, Call(again, Log("test", sinks=()), Stop())).execute()
    assert sqlite("select count(*), count(distinct enddate), count(distinct replaydate) from job_log") == [(2, 1, 2)]


def test_a_dimension_version_can_start_where_the_range_does(postgresql, create):
    create(postgresql, "trans")
    earlier(postgresql, good("2019-03-01"))
    postgresql("create table t (tk int, version int, starts timestamp, ends timestamp, code text)")
    versions = dimension(["code"], {}, date="", use_start_date_alternative=True, start_date_alternative="trans_start")
    assert run(transformation(grid("code", ["A"]), versions, connections=[postgresql.connection()], log=LOG)).ok
    assert postgresql("select starts from t where code = 'A'") == [(datetime(2019, 3, 1),)]


@pytest.mark.parametrize(("fact", "ok"), [("batch id", True), ("start date range", False)])
def test_a_range_that_was_loaded_and_cannot_be_recorded_fails_the_run(sqlite, create, fact, ok):
    create(sqlite, "trans")
    sqlite("create trigger refuses before update on trans_log begin select raise(abort, 'no room'); end")
    outcome = run(transformation(*info(fact), connections=[sqlite.connection()], log=LOG))
    assert (outcome.ok, "load this range of dates again" in outcome.errors[0]) == (ok, not ok)
