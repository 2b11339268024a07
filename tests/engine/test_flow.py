import random

import pytest

from pykitchen import Unsupported
from tests.support.kettle import BATCH_SIZES, error, grid, rows, run, step, transformation, tuples

TO_INTEGER = step(
    "SelectValues", "convert", fields={"meta": [{"name": "a", "type": "Integer"}, {"name": "b", "type": "Integer"}]}
)
MIXED = grid("a, b", [(1, 1), (2, "x"), ("y", 3), (4, 4)])


def sort(name, key="k", ascending=True):
    return step("SortRows", name, fields={"field": {"name": key, "ascending": ascending}})


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_rows_are_dealt_one_by_one(size):
    steps = grid("n:Integer", range(20)), step("Dummy"), step("Dummy", "other"), step("RowsToResult")
    path = transformation(*steps, hops=["grid > Dummy", "grid > RowsToResult", "grid > other"])
    assert tuples(run(path, size)) == [(n,) for n in range(1, 20, 3)]


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_rejected_rows_leave_whole_and_in_order(size):
    handling = {"source_step": "convert", "target_step": "RowsToResult", "fields_valuename": "bad"}
    outcome = run(transformation(MIXED, TO_INTEGER, step("RowsToResult"), errors=[handling]), size)
    assert tuples(outcome) == [("2", "x", "b"), ("y", "3", "a")]
    assert str(outcome.counts["main", "convert"]) == "I=0, O=0, R=4, W=2, U=0, E=2"


@pytest.mark.parametrize("size", BATCH_SIZES)
def test_the_first_bad_row_fails_the_step_and_those_before_it_go_on(size):
    outcome = run(transformation(MIXED, TO_INTEGER, step("RowsToResult")), size)
    assert outcome.errors[0].startswith("Row 2, field [b]: [x] is not a number")
    assert (outcome.ok, outcome.rows) == (False, [{"a": 1, "b": 1}])


def test_nothing_is_flushed_after_a_failure():
    assert run(transformation(MIXED, TO_INTEGER, sort("sort", "a"), step("RowsToResult"))).rows == []


def test_an_unknown_field_only_matters_once_a_row_arrives():
    assert rows(grid("other", []), sort("sort")) == []
    assert "[k] is not in the incoming rows, which have: other" in error(grid("other", ["x"]), sort("sort"))


def test_an_unknown_step_is_refused_unless_it_is_dead():
    assert rows(grid("a", ["x"]), step("Nonsense", GUI={"draw": False}), step("Dummy"), hops=["grid > Dummy"]) == [
        ("x",)
    ]
    with pytest.raises(Unsupported, match=r"step \[Nonsense\]"):
        run(transformation(grid("a", ["x"]), step("Nonsense")))


@pytest.mark.parametrize("ascending", [True, False])
def test_a_sort_that_spills_is_stable(monkeypatch, ascending):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0.0005")
    dice = random.Random(1)
    data = [(dice.choice([None, *range(9)]), n) for n in range(300)]
    expected = sorted(data, key=lambda row: -1 if row[0] is None else row[0], reverse=not ascending)
    assert rows(grid("k:Integer, n:Integer", data), sort("sort", ascending=ascending)) == expected


@pytest.mark.parametrize("seed", range(4))
def test_merge_rows_gives_the_true_diff_of_unsorted_inputs(monkeypatch, seed):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0.001")
    dice = random.Random(seed)
    old, new = ({key: dice.choice("ab") for key in dice.sample(range(90), 20 * seed)} for _ in range(2))
    diff = step("MergeRows", reference="old", compare="new", keys={"key": "k"}, values={"value": "v"})
    sides = grid("k:Integer, v", list(old.items()), "old"), grid("k:Integer, v", list(new.items()), "new")

    def flag(key):
        return (
            "new" if key not in old else "deleted" if key not in new else ["changed", "identical"][old[key] == new[key]]
        )

    expected = [(key, value, flag(key)) for key, value in sorted((old | new).items())]
    assert rows(*sides, diff, hops=["old > MergeRows", "new > MergeRows"]) == expected


def test_a_flow_that_splits_and_rejoins_does_not_deadlock(monkeypatch):
    monkeypatch.setenv("PYKITCHEN_HOP_BYTES", "1")
    diff = step("MergeRows", reference="sort", compare="grid", keys={"key": "k"})
    steps = grid("k:Integer", range(60), distribute=False), sort("sort"), diff
    assert rows(*steps, hops=["grid > sort > MergeRows", "grid > MergeRows"]) == [(n, "identical") for n in range(60)]


def test_steps_that_wait_for_each_other_fail():
    blocks = (step("BlockUntilStepsFinish", a, steps={"step": {"name": f"after {b}"}}) for a, b in ("ab", "ba"))
    steps = *blocks, step("Dummy", "after a"), step("Dummy", "after b")
    assert "cannot finish before this one" in error(*steps, hops=["a > after a", "b > after b"])


def test_a_spill_that_cannot_be_written_names_the_folder(monkeypatch, java_options):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0")
    java_options("-Djava.io.tmpdir=nowhere")
    assert "cannot be written to nowhere" in error(grid("k", "ba"), sort("sort"))
    assert rows(grid("k", "ba"), sort("sort") | {"directory": "."}) == [("a",), ("b",)]


@pytest.mark.parametrize(("mode", "ok"), [("ABORT_WITH_ERROR", False), ("ABORT", True), ("SAFE_STOP", True)])
def test_only_one_mode_of_abort_fails_and_only_a_safe_stop_flushes(mode, ok):
    steps = grid("k", "cba"), step("Abort", abort_option=mode, row_threshold=1), sort("sort"), step("RowsToResult")
    outcome = run(transformation(*steps))
    assert (outcome.ok, len(outcome.rows)) == (ok, 3 if mode == "SAFE_STOP" else 0)


def test_result_rows_from_steps_with_unlike_fields_take_one_layout():
    steps = grid("a", "x", "one"), grid("b:Integer, c", [], "none"), grid("d", "y", "two")
    ends = [step("RowsToResult", f"end {each['name']}") for each in steps]
    path = transformation(*steps, *ends, hops=[f"{each['name']} > end {each['name']}" for each in steps])
    assert sorted(tuples(run(path))) == [("x",), ("y",)]
