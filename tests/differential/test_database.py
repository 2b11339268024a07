import itertools

import pytest

from benchmarks.differential.database import twins
from benchmarks.differential.database.generator import generate
from benchmarks.differential.database.rules import Case, verdict, verdict_by_twin
from benchmarks.differential.database.sides import Outcome, run_pykitchen
from benchmarks.differential.rules import UNEXPLAINED


def first(wanted):
    return next(filter(wanted, map(generate, itertools.count())))


def outcome(rows):
    return Outcome(True, "", "E=1", {}, rows, {})


def test_a_seed_gives_one_scenario_that_fills_its_table(postgresql, tmp_path):
    scenario = first(lambda each: each.table.is_postgresql and each.step["type"] == "InsertUpdate")
    assert generate(scenario.seed).flow.steps == scenario.flow.steps
    result = run_pykitchen(tmp_path, scenario, postgresql)
    assert f"R={len(scenario.rows)}," in result.counts
    assert result.tables[scenario.table.name]


@pytest.mark.parametrize(
    ("kettle_twin", "our_twin", "expected"),
    [("right", "right", "Update in batch mode"), ("other", "right", UNEXPLAINED), ("other", "other", UNEXPLAINED)],
)
def test_a_twin_explains_only_the_result_that_kettle_gives_for_it(kettle_twin, our_twin, expected):
    def is_batched(scenario):
        step = scenario.step
        return (
            step["type"] == "Update" and step["use_batch"] and step["commit"] > 1 and not scenario.table.is_postgresql
        )

    scenario = first(is_batched)
    case = Case(scenario, outcome({"t": ["damaged"]}), outcome({"t": ["right"]}))
    faults = twins.faults_in(scenario, case.kettle)
    twin = Case(twins.twin_of(scenario, faults), outcome({"t": [kettle_twin]}), outcome({"t": [our_twin]}))
    assert scenario.step["use_batch"]
    assert not twin.scenario.step["use_batch"]
    assert verdict_by_twin(case, twin, faults) == expected


@pytest.mark.parametrize(
    ("log", "our_rows", "is_explained"),
    [("Error committing connection", [], True), ("Error committing connection", ["kept"], False), ("", [], False)],
)
def test_a_failed_commit_explains_only_kettles_success(log, our_rows, is_explained):
    kettle = outcome({"t": []})._replace(log=log)
    ours = outcome({"t": our_rows})._replace(ok=False)
    case = Case(first(lambda each: each.transactional), kettle, ours)
    assert (verdict(case) != UNEXPLAINED) == is_explained


@pytest.mark.parametrize(("twin_log", "is_explained"), [("violates foreign key constraint", True), ("", False)])
def test_a_deferred_constraint_explains_a_failure_only_if_kettles_twin_breaks_it(twin_log, is_explained):
    scenario = first(lambda each: "initially deferred" in " ".join(each.table.statements))
    failed = outcome({"t": []})._replace(ok=False, log="violates foreign key constraint")
    case = Case(scenario, outcome({"t": []}), failed)
    twin = Case(scenario, outcome({"t": ["good"]})._replace(log=twin_log), outcome({"t": ["good"]}))
    assert (verdict_by_twin(case, twin, twins.FAULTS[:1]) != UNEXPLAINED) == is_explained
