import os
from pathlib import Path

import pytest

from tests.cluster.files import WHERE, call, load, query, remote, tasks, variable
from tests.engine.test_jobs import assign, note, notes
from tests.engine.test_variables import again
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples

RESULT = step("RowsToResult")


def fork(*entries, **settings):
    return job(*entries, hops=[f"Start > {each['name']}" for each in entries], start={"parallel": True}, **settings)


@pytest.mark.parametrize(("last", "code"), [("select 3 as k", 0), ("select 1 / 0 as k", 1)])
def test_parallel_branches_end_as_locally(dask, cluster, postgresql, last, code):
    postgresql("create table t (k int, task text)")
    one, two, three = (
        transformation(query(sql), WHERE, load(), path=f"{number}.ktr", connections=[postgresql.connection()])
        for number, sql in enumerate(["select 1 as k", "select 2 as k", last])
    )
    path = fork(call(one), call(job(call(two), path="sub.kjb")), call(three))
    here, expected = run(path), postgresql("select k from t order by k")
    postgresql("truncate t")
    there = run(path, cluster=cluster)
    assert (there.ok, there.errors, there.counts) == (here.ok, here.errors, here.counts)
    assert postgresql("select k from t order by k") == expected
    assert len(tasks(task for (task,) in postgresql("select task from t"))) == 3 - code
    assert pykitchen(f"-file={path}", f"-cluster={dask.address}").returncode == code


def test_other_entries_stay_on_the_client(cluster):
    assert tuples(run(job(call(transformation(WHERE, RESULT))), cluster=cluster)) == [("${Internal.Cluster.Task}",)]


def test_rows_that_branches_leave_alone_are_not_repeated(cluster):
    idle = transformation(step("Dummy"), path="idle.ktr")
    entries = call(transformation(grid("a", "xy"), RESULT), parallel=True), call(idle, "a"), call(idle, "b")
    assert tuples(run(job(*entries, hops=["Start > main > a", "main > b"]), cluster=cluster)) == [("x",), ("y",)]


def test_variables_travel_both_ways(cluster):
    assignment = {"field": {"field_name": "v", "variable_name": "BACK", "variable_type": "ROOT_JOB"}}
    setter = transformation(variable("v", "${GIVEN}!"), step("SetVariable", fields=assignment), path="set.ktr")
    getter = transformation(variable("v", "${BACK}"), RESULT, path="get.ktr")
    path = job(remote(job(call(setter), path="sub.kjb")), call(getter), parameters={"GIVEN": "there"})
    assert tuples(run(path, cluster=cluster)) == [("there!",)]


def test_a_worker_has_the_zone_and_the_folder_of_the_client(cluster, java_options):
    output = step("TextFileOutput", file={"name": "out", "extention": "txt"})
    path = job(remote(transformation(grid("d:Date:yyyy-MM-dd Z", ["2020-06-01 +0000"]), output)))
    assert run(path, cluster=cluster).files == [str(Path("out.txt").absolute())]
    assert "2020-06-01 +0000" in Path("out.txt").read_text()
    java_options("-Duser.timezone=Asia/Shanghai")
    assert run(path, cluster=cluster).ok
    assert "2020-06-01 +0800" in Path("out.txt").read_text()


def test_the_log_reaches_the_entrys_own_file(cluster):
    logs = transformation(grid("a", ["seen"]), step("WriteToLog", loglevel="log_level_basic", displayHeader=True))
    assert run(job(remote(logs, set_logfile=True, logfile="own", loglevel="Basic")), cluster=cluster).ok
    assert "a = seen" in Path("own").read_text()


@pytest.mark.skipif(not os.path.exists("/proc/self/cwd"), reason="needs a path that differs between processes")
def test_definitions_travel_but_data_files_do_not(cluster):
    Path("in").mkdir()
    lister = transformation(step("GetFileNames", file={"name": "/proc/self/cwd/in"}, doNotFailIfNoFile=True))
    inner = job(entry("TRANS", filename=f"/proc/self/cwd/{lister.name}"), path="sub.kjb")
    assert run(job(call(inner))).ok
    outcome = run(job(remote(inner)), cluster=cluster)
    assert not outcome.ok and "cannot see /proc/self/cwd/in." in outcome.errors[0]


@pytest.mark.skipif(not os.path.exists("/proc/self/cwd"), reason="needs a path that differs between processes")
def test_a_file_that_only_the_worker_can_see_is_an_error(cluster):
    shared = job(entry("WRITE_TO_FILE", filename=Path("shared").absolute(), content="1"), path="sub.kjb")
    assert run(job(remote(shared)), cluster=cluster).ok
    private = job(entry("WRITE_TO_FILE", filename="/proc/self/cwd/private", content="1"), path="sub.kjb")
    outcome = run(job(remote(private)), cluster=cluster)
    assert not outcome.ok and "private was written on the worker" in outcome.errors[0]


@pytest.mark.parametrize("kind", ["transformation", "job"])
def test_rounds_that_are_named_overlap(cluster, postgresql, kind):
    """Each round waits until it sees the other's row."""
    postgresql("create table t (k int)")
    wait = "do $$ begin for n in 1..600 loop exit when (select count(*) from t) = 2; perform pg_sleep(0.1); end loop;"
    meet = step("ExecSQL", connection="db", sql=f"{wait} assert (select count(*) from t) = 2; end $$")
    meet |= {"execute_each_row": True, "single_statement": True}
    part = transformation(step("RowsFromResult"), load(commit=1), meet, connections=[postgresql.connection()])
    part = job(call(part), path="sub.kjb") if kind == "job" else part
    rows = transformation(grid("k:Integer", [1, 2]), RESULT, path="rows.ktr")
    outcome = run(job(call(rows), call(part, "each", exec_per_row=True)), cluster=cluster)
    assert outcome.ok, outcome.errors
    assert postgresql("select k from t order by k") == [(1,), (2,)]


@pytest.mark.parametrize("waits", [False, True])
def test_a_run_on_a_worker_fails_only_the_entry_that_waits_for_it(cluster, waits):
    failing = transformation(grid("k", "a"), step("Abort"), path="failing.ktr")
    assert run(job(remote(failing, wait_until_finished=waits)), cluster=cluster).ok != waits


def test_no_round_begins_after_a_failure(cluster):
    rows = transformation(grid("k:Integer", range(9)), RESULT, path="rows.ktr")
    part = transformation(step("RowsFromResult"), step("Abort"))
    outcome = run(job(call(rows), call(part, "each", exec_per_row=True)), cluster=cluster)
    assert not outcome.ok and outcome.counts["main", "Abort"].errors <= 2


def test_a_sub_job_on_a_worker_passes_its_parameter_on_and_finds_its_variables_again(cluster):
    see = note("see", "[${P}-${A}]") | {"filename": Path("notes").absolute()}
    inner = job(see, parameters={"P": "default"}, path="inner.kjb")
    middle = job(entry("JOB", filename=inner), assign("A", "kept"), parameters={"P": ""}, path="middle.kjb")
    hops = ["Start > far > Again > far"]
    run(job(remote(middle, name="far"), again(), hops=hops, parameters={"P": "given"}), cluster=cluster)
    assert notes() == ["[given-${A}]", "[given-kept]"]
