"""On tables with triggers, rules, engines, SQL modes and generated keys, and under error limits, nobody can tell
set-based execution from a statement for each row."""

import itertools
import os
from unittest import mock

import pytest

from benchmarks.differential.database.generator import generate
from benchmarks.differential.database.rules import Case, unequal_parts
from benchmarks.differential.database.sides import run_pykitchen

COUNT = 4 * int(os.environ.get("KEYED_SEEDS", "5"))
WRITERS = ("InsertUpdate", "Update", "Delete", "SynchronizeAfterMerge", "DimensionLookup", "CombinationLookup")


def could_tell(scenario):
    table = scenario.table
    has_witness = len(table.compared) > 1 or table.numbered or table.engine == "MyISAM"
    is_lax = "SQL_CONNECT" in scenario.attributes
    return scenario.step["type"] in WRITERS and 16 < len(scenario.rows) < 100 and (has_witness or is_lax)


@pytest.mark.parametrize(("server", "first"), [("postgresql", 0), ("mysql", 1)])
def test_sets_equal_rows(server, first, request, tmp_path):
    db = request.getfixturevalue(server)
    for scenario in itertools.islice(filter(could_tell, map(generate, itertools.count(first, 2))), COUNT):
        with mock.patch.dict(os.environ, PYKITCHEN_ROW_BY_ROW="Y"):
            by_rows = run_pykitchen(tmp_path, scenario, db)
        by_sets = run_pykitchen(tmp_path, scenario, db)
        assert not unequal_parts(by_rows, by_sets), f"Seed {scenario.seed}: {Case(scenario, by_rows, by_sets)}"
