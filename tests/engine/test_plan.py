"""Settings are loaded once for all that use them, and never outlive the variables that they were made from."""

import gc
import weakref
from dataclasses import replace
from pathlib import Path

from pykitchen.core.variables import Variables
from pykitchen.engine.plan import plan_of
from pykitchen.entries.logic import write_to_log
from pykitchen.tools.check import load
from tests.support.kettle import entry, grid, job, run, step, transformation


def planned(path):
    definition, _ = load(path)
    plan = plan_of(definition)
    return plan[list(plan.live)[-1]]


def test_the_check_and_every_round_share_one_loading(monkeypatch):
    loadings = []
    monkeypatch.setattr(write_to_log.Settings, "validate", lambda settings: loadings.append(settings))
    inner = job(entry("WRITE_TO_LOG", logmessage="same"), path="inner.kjb")
    rows = transformation(grid("k", "abc"), step("RowsToResult"))
    assert run(job(entry("TRANS", filename=str(rows)), entry("JOB", filename=str(inner), exec_per_row=True))).ok
    assert len(loadings) == 1


def test_settings_follow_their_variables():
    abort = planned(transformation(step("Abort", row_threshold="${N}")))
    first = abort.load(Variables(N="1"))
    assert abort.load(Variables(N="1", OTHER="x")) is first
    assert abort.load(Variables(N="2")).settings.threshold == 2


def test_a_provisional_default_is_not_handed_to_the_run():
    path = transformation(grid("k", "a"), step("Abort", row_threshold="${N}"))
    assert "[${N}], which is not a number" in run(path).errors[0]


def test_a_variable_that_is_looked_up_by_name_counts_too():
    call = planned(job(entry("TRANS", specification_method="rep_name", transname="load")))
    folders = [call.load(Variables({"Internal.Entry.Current.Directory": each})) for each in ("/a", "/b")]
    assert [loaded.settings.file.caller_folder for loaded in folders] == ["/a", "/b"]


def test_a_plan_goes_with_its_definition():
    definition = replace(load(Path(transformation(step("Dummy"))))[0])
    plan = weakref.ref(plan_of(definition))
    assert plan() is plan_of(definition)
    del definition
    gc.collect()
    assert plan() is None
