"""Errors, rows and arguments on their way through calls and parallel branches."""

from pathlib import Path

import pytest

from tests.engine.test_jobs import failing, notes
from tests.engine.test_variables import giving_rows, noting
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples

DUMMY = entry("SPECIAL", "Dummy", start=False)


@pytest.mark.parametrize(("last", "errors"), [(failing(), 3), (entry("FILE_EXISTS", filename="absent"), 2)])
def test_each_sub_job_that_ends_false_adds_an_error(last, errors):
    middle = job(entry("JOB", filename=job(last, path="inner.kjb")), path="middle.kjb")
    entries = entry("JOB", filename=middle), entry("EVAL", script=f"errors == {errors}")
    assert run(job(*entries, hops=["Start > JOB !> EVAL"])).ok


@pytest.mark.parametrize("launches", [False, True])
@pytest.mark.parametrize(
    ("branch", "ok"),
    [
        ("Fail", False),
        ("Fail *> Dummy", False),
        ("Fail *> Dummy *> Second", False),
        ("Fail !> Dummy", True),
        ("Absent", True),
        ("Absent *> Dummy", True),
    ],
)
def test_a_failure_in_a_parallel_branch_fails_the_job_unless_it_is_answered(branch, ok, launches):
    entries = failing() | {"parallel": launches}, entry("FILE_EXISTS", "Absent", filename="absent")
    others = DUMMY, DUMMY | {"name": "Second"}, entry("SUCCESS")
    assert run(job(*entries, *others, hops=[f"Start > {branch}", "Start > SUCCESS"], start={"parallel": True})).ok == ok


@pytest.mark.parametrize("launches", [False, True])
def test_an_entry_that_launches_in_parallel_keeps_its_own_errors(launches):
    entries = failing() | {"parallel": launches}, entry("EVAL", script="true")
    assert run(job(*entries, hops=["Start > Fail !> EVAL"], start={"parallel": True})).ok != launches


def test_a_job_for_each_row_runs_once_without_rows_and_hands_on_its_own():
    call = entry("JOB", filename=job(giving_rows(), path="inner.kjb"), exec_per_row=True)
    assert tuples(run(job(call))) == [("a",), ("b",)]


def test_a_query_that_fails_has_cleared_the_rows(sqlite):
    connection = sqlite.connection()
    settings = {"is_custom_sql": True, "custom_sql": "select wrong", "clear_result_rows": True}
    count = entry("EVAL_TABLE_CONTENT", connection=connection["name"], **settings)
    outcome = run(job(giving_rows(), count, connections=[connection]))
    assert (outcome.ok, outcome.rows) == (False, [])


def test_a_transformation_that_cannot_start_leaves_the_rows():
    path = transformation(grid("k", "z"), step("RowsToResult"), step("Mapping", filename="absent.ktr"))
    outcome = run(job(giving_rows(), entry("TRANS", filename=path)))
    assert (outcome.ok, outcome.rows) == (False, [{"k": "a"}, {"k": "b"}])


def first_argument():
    wanted = step("SystemInfo", fields={"field": {"name": "a", "type": "command line argument 1"}})
    return transformation(wanted, step("RowsToResult"), path="inner.ktr")


@pytest.mark.parametrize(
    ("settings", "argument"),
    [
        ({}, "given"),
        ({"argument0": "listed ${P}"}, "listed given"),
        ({"arg_from_previous": True}, None),
        ({"arg_from_previous": True, "argument0": "listed ${P}"}, "listed ${P}"),
    ],
)
def test_the_arguments_of_a_transformation(settings, argument):
    path = job(entry("TRANS", filename=first_argument(), **settings), parameters={"P": "given"})
    assert tuples(run(path, arguments=["${P}"])) == [(argument,)]


def test_a_template_gets_no_arguments():
    inject = step("MetaInject", filename=first_argument(), source_step="SystemInfo")
    assert tuples(run(transformation(inject, step("RowsToResult")), arguments=["given"])) == [(None,)]


@pytest.mark.parametrize("repository", [[], ["-rep=files"]])
def test_a_name_with_backslashes_is_found_in_its_folder(repository):
    Path("repo/daily").mkdir(parents=True)
    Path("home/.kettle").mkdir(parents=True, exist_ok=True)
    listed = f"<id>KettleFileRepository</id><name>files</name><base_directory>{Path.cwd()}/repo</base_directory>"
    Path("home/.kettle/repositories.xml").write_text(f"<repositories><repository>{listed}</repository></repositories>")
    transformation(grid("k", "a"), *noting("found"), path="repo/daily/load.ktr")
    path = job(entry("TRANS", specification_method="rep_name", transname="\\daily\\load"), path="repo/main.kjb")
    options = [*repository, "-job=main"] if repository else [f"-file={path}"]
    assert (pykitchen(*options).returncode, notes()) == (0, ["found"])
