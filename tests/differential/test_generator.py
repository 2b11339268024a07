import functools

import pytest

from benchmarks.differential.faults import FAULTS
from benchmarks.differential.generator import generate
from benchmarks.differential.rules import UNEXPLAINED, Case, verdict
from benchmarks.differential.sides import Result, run_pykitchen
from tests.support.kettle import grid, step, transformation


def test_a_seed_gives_one_transformation_that_runs(tmp_path):
    assert generate(1, tmp_path).steps == generate(1, tmp_path).steps != generate(2, tmp_path).steps
    result = run_pykitchen(tmp_path, 1)
    assert result.ok
    assert any(result.files.values())


def test_the_patches_fit_the_code_and_are_taken_off_again(tmp_path):
    generate(1, tmp_path)
    before = run_pykitchen(tmp_path, 1)
    assert run_pykitchen(tmp_path, 1, FAULTS).ok
    assert run_pykitchen(tmp_path, 1).files == before.files


@pytest.mark.parametrize(
    ("theirs", "expected"),
    [
        (b'"1,000"\n2\n', "agree"),
        (b"1,000\n2\n", "A number that holds the separator"),
        (b"1,000\n3\n", UNEXPLAINED),
    ],
)
def test_a_fault_explains_only_its_own_difference(tmp_path, theirs, expected):
    layout = {"separator": ",", "enclosure": '"', "enclosure_fix_disabled": False, "format": "UNIX"}
    listed = {"field": {"name": "i", "type": "Integer", "format": "#,##0"}}
    output = step("TextFileOutput", file={"name": "${OUT}/0/a"}, fields=listed, **layout)
    transformation(grid("i:Integer", [1000, 2]), output, parameters={"OUT": ""}, path=tmp_path / "0.ktr")
    run = functools.partial(run_pykitchen, tmp_path, 0)
    assert verdict(Case(None, Result(True, "", {"a": theirs}), run(), run)) == expected


@pytest.mark.parametrize(("step_name", "expected"), [("Sort1", "fail in the same step"), ("Group2", UNEXPLAINED)])
def test_two_failures_agree_only_in_one_step(step_name, expected):
    theirs, ours = (Result(False, f"12:00:00 - {name}.0 - ERROR", {}) for name in ("Sort1", step_name))
    assert verdict(Case(None, theirs, ours, lambda faults: ours)) == expected
