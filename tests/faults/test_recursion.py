"""Files and variables that never end."""

import pytest

from pykitchen.core import variables
from pykitchen.core.errors import KettleError
from tests.support.kettle import entry, grid, job, run, step, transformation

TWO_ROWS = grid("n:Integer", [1, 2], distribute=False)


def calling(name="call", kind="TransExecutor", file="main.ktr"):
    return step(kind, name, filename=file, group_size=1)


def refused(path):
    outcome = run(path)
    return not outcome.ok and "Does it call itself?" in outcome.errors[0]


def test_an_executor_that_calls_its_own_file_for_each_row():
    assert refused(transformation(TWO_ROWS, calling()))


def test_two_executors_that_do_so_side_by_side(monkeypatch):
    monkeypatch.setattr("pykitchen.engine.execution.MAX_OPEN_RECURSIONS", 30)
    assert refused(transformation(TWO_ROWS, calling("a"), calling("b"), hops=["grid > a", "grid > b"]))


def test_a_job_and_a_transformation_that_call_each_other():
    inner = transformation(TWO_ROWS, calling(kind="JobExecutor", file="main.kjb"))
    assert refused(job(entry("TRANS", filename=inner)))


@pytest.mark.parametrize(("length", "ok"), [(100, True), (101, False)])
def test_a_chain_of_jobs(length, ok):
    path = job(entry("SUCCESS"))
    for number in range(length - 1):
        path = job(entry("JOB", filename=path), path=f"{number}.kjb")
    assert run(path).ok if ok else refused(path)


def test_variables_that_multiply(monkeypatch):
    monkeypatch.setattr(variables, "MAX_EXPANDED_LENGTH", 1000)
    with pytest.raises(KettleError, match="more than 1000 characters"):
        variables.Variables(A="x" * 900).expand("${A}" * 1000)
