import threading
import tracemalloc
from pathlib import Path

import pytest

from pykitchen import storage
from pykitchen.core.log import Level, Log
from pykitchen.core.stop import Stop
from pykitchen.engine import job as walker
from pykitchen.engine.execution import Call, Hook, Run
from pykitchen.engine.result import Result
from pykitchen.runner import prepare
from tests.support.entries import fails, giving_rows, lay_out, lines, succeeds
from tests.support.kettle import entry, fields, job, run, step, transformation, tuples


def note(name, text=None, **settings):
    return entry("WRITE_TO_FILE", name, filename="notes", appendFile=True, content=f"{text or name} ", **settings)


def notes():
    return Path("notes").read_text().split() if Path("notes").exists() else []


def failing(name="Fail"):
    return entry("FILE_COMPARE", name, filename1="missing", filename2="missing")


def assign(name, value, scope="CURRENT_JOB", entry_name="Set"):
    line = lines(variable_name=name, variable_value=value, variable_type=scope)
    return entry("SET_VARIABLES", entry_name, replacevars=True, fields=line)


def watched(path, hook, stop=None):
    shared = Run(hooks=[hook])
    call = Call(shared, Log("test", Level.Nothing), stop or Stop())
    return prepare(shared.library.load(storage.locate(str(path))), call).execute()


@pytest.mark.parametrize(
    ("hops", "ok", "seen"),
    [
        (["Start > b", "Start > a > c"], True, "b a c"),
        (["Start > a > c", "Start > b > c"], True, "a c b c"),
        (["Start > Fail > a", "Fail !> b", "Fail *> c"], True, "b c"),
        (["Start > Fail", "Start > a"], True, "a"),
        (["Start > a", "Start > Fail"], False, "a"),
        (["Start > Fail !> Log"], False, ""),
        (["Start > Fail !> Log > a"], True, "a"),
        (["Start > Fail !> Dummy"], False, ""),
        (["Start > Dummy > a", "Dummy *> b"], True, "b"),
        (["Start > Abort", "Start > a"], False, ""),
    ],
)
def test_hops(hops, ok, seen):
    others = entry("WRITE_TO_LOG", "Log"), entry("SPECIAL", "Dummy", dummy=True), entry("ABORT", "Abort"), failing()
    assert run(job(*map(note, "abc"), *others, hops=hops)).ok == ok
    assert notes() == seen.split()


def test_parallel_branches_run_at_once_and_one_failure_fails_the_job():
    wait = entry("WAIT_FOR_FILE", "Wait", filename="notes", maximum_timeout=30, check_cycle_time=1)
    hops = ["Start > Wait > b", "Start > a > Fail"]
    assert not run(job(wait, note("a"), note("b"), failing(), hops=hops, start={"parallel": True})).ok
    assert notes() == ["a", "b"]


def test_abort_ends_a_waiting_branch_and_the_caller_goes_on():
    entries = entry("DELAY", "Wait", maximumTimeout=1, scaletime=2), entry("ABORT", "Abort")
    child = job(*entries, hops=["Start > Wait", "Start > Abort"], start={"parallel": True}, path="child.kjb")
    assert run(job(entry("JOB", filename=child), note("caught"), hops=["Start > JOB !> caught"])).ok


def test_a_job_that_calls_itself_fails():
    other = job(entry("JOB", filename="main.kjb"), path="other.kjb")
    assert "calls itself" in fails("JOB", filename=other)


@pytest.mark.parametrize(
    ("given", "pass_all", "seen"),
    [
        ({"name": "P", "value": "x${P}"}, True, "xouter"),
        (None, True, "outer"),
        (None, False, "default"),
        ({"name": "P"}, False, "default"),
    ],
)
def test_job_parameters(given, pass_all, seen):
    child = job(note("n", "${P}"), parameters={"P": "default"}, path="child.kjb")
    call = entry("JOB", filename=child, parameters={"pass_all_parameters": pass_all, "parameter": given})
    assert run(job(call, parameters={"P": "outer"})).ok
    assert notes() == [seen]


@pytest.mark.parametrize(
    ("outer", "given", "seen"), [("a", None, "a"), ("", None, "default"), ("a", {"name": "P", "value": "b"}, "b")]
)
def test_a_job_that_copies_its_callers_parameters(outer, given, seen):
    child = job(note("n", "${P}"), parameters={"P": "default"}, path="child.kjb")
    listed = {"pass_all_parameters": False, "parameter": given}
    caller = job(entry("JOB", filename=child, params_from_previous=True, parameters=listed), parameters={"P": "unused"})
    assert run(caller, parameters={"P": outer}).ok
    assert notes() == [seen]


def test_each_row_until_the_first_failure():
    check = entry("SIMPLE_EVAL", valuetype="variable", variablename="P", successcondition="different", comparevalue="b")
    child = job(note("n", "${P}"), check, parameters={"P": ""}, path="child.kjb")
    call = entry("JOB", filename=child, exec_per_row=True, parameters={"parameter": {"name": "P", "stream_name": "v"}})
    assert not run(job(giving_rows("v", "abc"), call)).ok
    assert notes() == ["a", "b"]


def test_a_sub_job_cannot_take_its_callers_rows_or_files():
    lay_out("a")
    child = job(giving_rows("v", [], "none"), entry("DELETE_RESULT_FILENAMES"), path="child.kjb")
    before = giving_rows("v", ["kept"]), entry("ADD_RESULT_FILENAMES", fields=lines(name="a"))
    outcome = succeeds("JOB", after=before, filename=child)
    assert (tuples(outcome), len(outcome.files)) == ([("kept",)], 1)


def test_a_log_file_gets_the_reason_for_a_failure():
    outcome = run(job(entry("TRANS", filename="missing.ktr", set_logfile=True, logfile="own", logext="log")))
    assert "missing.ktr" in Path("own.log").read_text()
    assert [Path(name).name for name in outcome.files] == ["own.log"]


def test_previous_result_reaches_system_info():
    wanted = [{"name": name, "type": f"previous result {name}"} for name in ("result", "log text", "entry nr")]
    info = transformation(step("SystemInfo", fields={"field": wanted}), step("RowsToResult"))
    [(ok, text, number)] = tuples(run(job(failing(), entry("TRANS", filename=info), hops=["Start > Fail !> TRANS"])))
    assert (ok, number) == (False, 2)
    assert "missing does not exist" in text


def test_set_variables_scopes_and_file():
    Path("a.properties").write_text("\ufeffCITY=北京\n", encoding="utf-8")
    child = job(assign("UP", "up", "PARENT_JOB"), assign("OWN", "own", entry_name="Own"), path="child.kjb")
    stored = entry("SET_VARIABLES", filename="a.properties", file_variable_type="CURRENT_JOB")
    assert run(job(stored, entry("JOB", filename=child), note("n", "${CITY} ${UP} ${OWN}", encoding="UTF-8"))).ok
    assert Path("notes").read_text(encoding="utf-8").split() == ["北京", "up", "${OWN}"]
    assert not run(job(assign("UP", "up", "PARENT_JOB"))).ok


def test_set_variables_starts_afresh_in_each_round():
    hops = ["Start > Set > n", "Start > Dummy *> Set"]
    entries = assign("P", "${P}/x"), note("n", "${P}"), entry("SPECIAL", "Dummy")
    assert run(job(*entries, hops=hops, parameters={"P": "base"})).ok
    assert notes() == ["base/x", "base/x"]


def test_set_variables_step_without_a_row_sets_only_defaults():
    listed = [{"field_name": "v", "variable_name": n, "default_value": d} for n, d in (("A", ""), ("B", "default"))]
    empty = step("DataGrid", fields=fields("v"))
    setter = transformation(empty, step("SetVariable", fields={"field": listed}))
    assert run(job(entry("TRANS", filename=setter), note("n", "${A} ${B}"), parameters={"A": "a", "B": "b"})).ok
    assert notes() == ["a", "default"]


@pytest.mark.parametrize(
    ("settings", "ok"),
    [
        ({"variablename": "${A}-${A}", "comparevalue": "5-5"}, True),
        ({"variablename": "UNSET"}, True),
        ({"variablename": "UNSET", "successwhenvarset": True}, False),
        ({"successcondition": "regexp", "comparevalue": r"\d"}, True),
        ({"successcondition": "notinlist", "comparevalue": "4, 5"}, False),
        ({"fieldtype": "number", "successnumbercondition": "between", "minvalue": 5, "maxvalue": 6}, True),
        ({"fieldtype": "number", "comparevalue": "five"}, False),
        ({"fieldtype": "boolean"}, False),
        ({"fieldtype": "boolean", "successbooleancondition": "false"}, True),
    ],
)
def test_simple_evaluation(settings, ok):
    test = entry("SIMPLE_EVAL", **{"valuetype": "variable", "variablename": "A", **settings})
    assert run(job(test, parameters={"A": "5"})).ok == ok


@pytest.mark.parametrize("repeating", [False, True])
def test_endless_jobs_neither_recurse_nor_grow(repeating, monkeypatch):
    monkeypatch.setattr(walker, "MAX_OPEN_ENTRIES", 100)
    monkeypatch.setattr("pykitchen.engine.trail.MAX_MARKS", 100)
    stop, sizes = Stop(), []

    class Meter(Hook):
        entries = 0

        def entry_ended(self, job, entry, result):
            self.entries += 1
            if self.entries % 600 == 0:
                sizes.append(tracemalloc.get_traced_memory()[0])
            if len(sizes) == 3:
                stop.set()

    hops = ["Start > a > b"] if repeating else ["Start > a > b > a"]
    path = job(entry("SUCCESS", "a"), entry("SUCCESS", "b"), hops=hops, start={"repeat": repeating})
    tracemalloc.start()
    try:
        watched(path, Meter(), stop)
    finally:
        tracemalloc.stop()
    assert sizes[2] - sizes[1] < 20_000


def test_a_hook_can_stand_in_for_an_entry():
    class Skipper(Hook):
        def recalled(self, job, entry, previous):
            return Result() if entry.name == "a" else None

    assert watched(job(note("a"), note("b")), Skipper()).ok
    assert notes() == ["b"]


def test_stop_ends_a_shell_script_and_its_children():
    stop = Stop()

    def stop_once_started():
        while not Path("started").exists():
            stop.sleep(0.01)
        stop.set()

    threading.Thread(target=stop_once_started, daemon=True).start()
    script = entry("SHELL", insertScript=True, script="touch started; sleep 600; touch ended")
    assert not watched(job(script), Hook(), stop).ok
    assert not Path("ended").exists()
