"""What a called file starts with, where a variable is set, and what an entry keeps. The values are Kettle 9.3's."""

import random
from pathlib import Path

import pytest

from pykitchen.core.errors import KettleError
from pykitchen.core.variables import Variables
from tests.engine.test_jobs import assign, note, notes
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation

TWO_ROWS = grid("k", "ab")


def noting(text):
    """Steps that add the text to the notes, for each row."""
    seen = step("GetVariable", fields={"field": {"name": "seen", "variable": text, "type": "String"}})
    file = {"name": str(Path("notes").absolute()), "append": True}
    return seen, step("TextFileOutput", file=file, fields={"field": {"name": "seen", "type": "String"}}, format="UNIX")


def again(name="Again"):
    """True the first time."""
    script = "var first = !parent_job.getVariable('been'); parent_job.setVariable('been', 'Y'); first"
    return entry("EVAL", name, script=script)


def giving_rows():
    return entry("TRANS", "rows", filename=transformation(TWO_ROWS, step("RowsToResult"), path="rows.ktr"))


def calling(kind, passes_all=True, listed=None, declared=None, text="[${A}]", folder="."):
    """An entry that calls, in this way, a file that notes the text. `listed` is the text for A."""
    Path(folder).mkdir(exist_ok=True)
    if kind in ("JOB", "JobExecutor"):
        file = job(note("see", text), parameters=declared, path=f"{folder}/inner.kjb")
    else:
        source = step("MappingInput") if kind == "Mapping" else grid("k", "a")
        way_out = [step("MappingOutput")] * (kind == "Mapping")
        file = transformation(source, *noting(text), *way_out, parameters=declared, path=f"{folder}/inner.ktr")
    if kind in ("JOB", "TRANS"):
        lines = [] if listed is None else [{"name": "A", "value": listed}]
        return entry(kind, "call", filename=file, parameters={"pass_all_parameters": passes_all, "parameter": lines})
    lines = [] if listed is None else [{"variable": "A", "input": listed}]
    passed = {"parameters": {"inherit_all_vars": passes_all, "variablemapping": lines}}
    settings = {"Mapping": {"mappings": passed}, "MetaInject": {}}.get(kind, passed)
    return entry("TRANS", "call", filename=transformation(grid("k", "a"), step(kind, filename=file, **settings)))


def seen(*entries, **options):
    run(job(*entries, **options))
    return " ".join(notes())


KINDS = ("JOB", "TRANS", "JobExecutor", "TransExecutor", "Mapping", "MetaInject")
DECLARED = {"A": "default"}
CALLS = [
    ({}, "set set set set set set"),
    ({"declared": DECLARED}, "default set set set set default"),
    ({"passes_all": False}, "set ${A} ${A} ${A} ${A}"),
    ({"passes_all": False, "declared": DECLARED}, "default default default default default"),
    ({"passes_all": False, "declared": DECLARED, "listed": ""}, "default set set default set"),
    ({"listed": "x${A}"}, "set xset xset xset xset"),
]


@pytest.mark.parametrize(
    ("kind", "options", "value"),
    [(kind, options, value) for options, values in CALLS for kind, value in zip(KINDS, values.split(), strict=False)],
)
def test_what_a_called_file_sees_of_a_variable(kind, options, value):
    assert seen(assign("A", "set"), calling(kind, **options)) == f"[{value}]"


def test_a_sub_job_takes_its_callers_parameter_as_it_was_given():
    assert seen(assign("A", "set"), calling("JOB", declared=DECLARED), parameters={"A": "given"}) == "[given]"


@pytest.mark.parametrize(("kind", "value"), [("TRANS", "set"), ("JobExecutor", "set"), ("Mapping", "property")])
def test_whose_value_of_a_property_is_seen_if_not_all_is_passed(kind, value):
    entries = assign("A", "property", "JVM", "First"), assign("A", "set"), calling(kind, passes_all=False)
    assert seen(*entries) == f"[{value}]"


@pytest.mark.parametrize(
    ("kind", "passes_all", "is_own"),
    [
        ("Mapping", True, True),
        ("TransExecutor", False, True),
        ("TransExecutor", True, False),
        ("MetaInject", True, False),
    ],
)
def test_whose_folder_is_the_current_one(kind, passes_all, is_own):
    call = calling(kind, passes_all, text="${Internal.Entry.Current.Directory}", folder="sub")
    assert seen(call) == Path("sub" if is_own else ".").absolute().as_uri()


def test_a_step_finds_its_file_beside_its_own_even_under_an_executor():
    Path("sub").mkdir()
    transformation(grid("k", "a"), *noting("found"), path="sub/inner.ktr")
    inner = step("TransExecutor", filename="${Internal.Entry.Current.Directory}/inner.ktr")
    middle = transformation(grid("k", "a"), inner, path="sub/middle.ktr")
    run(transformation(grid("k", "a"), step("TransExecutor", filename=middle, parameters={"inherit_all_vars": True})))
    assert notes() == ["found"]


@pytest.mark.parametrize(("kind", "values"), [("JOB", "[a] [b]"), ("TRANS", "[text] [text]")])
def test_a_field_or_a_text(kind, values):
    call = calling(kind, listed="text", declared=DECLARED) | {"exec_per_row": True}
    call["parameters"]["parameter"][0]["stream_name"] = "k"
    assert seen(giving_rows(), call) == values


def test_a_listed_value_is_there_for_the_next_row():
    call = calling("TRANS", listed="x${A}") | {"exec_per_row": True}
    assert seen(assign("A", "set"), giving_rows(), call) == "[xset] [xxset]"


@pytest.mark.parametrize("scope", ["PARENT_JOB", "ROOT_JOB", "JVM"])
def test_no_scope_reaches_past_a_job_executor(scope):
    inner = job(assign("A", "inner", scope), path="inner.kjb")
    call = entry("TRANS", filename=transformation(grid("k", "a"), step("JobExecutor", filename=inner)))
    assert seen(assign("A", "set"), call, note("[${A}]")) == "[set]"


@pytest.mark.parametrize(("passes_all", "value"), [(True, "script"), (False, "set")])
def test_a_script_reaches_past_an_executor_only_if_that_passes_all(passes_all, value):
    script = step("ScriptValueMod", jsScripts={"jsScript": {"jsScript_script": "setVariable('A', 'script', 'r')"}})
    inner = transformation(grid("k", "a"), script, path="inner.ktr")
    executor = step("TransExecutor", filename=inner, parameters={"inherit_all_vars": passes_all})
    call = entry("TRANS", filename=transformation(grid("k", "a"), executor))
    assert seen(assign("A", "set"), call, note("[${A}]")) == f"[{value}]"


def remembering():
    return entry("JOB", filename=job(note("see", "[${A}]"), assign("A", "kept"), path="inner.kjb"))


def test_a_sub_job_finds_its_own_variables_again_and_its_caller_never():
    hops = ["Start > JOB > Again > JOB", "Again !> last"]
    assert seen(remembering(), again(), note("last", "[${A}]"), hops=hops) == "[${A}] [kept] [${A}]"


def test_a_sub_job_finds_its_own_variables_again_after_a_resumption():
    entries = remembering(), entry("FILE_EXISTS", filename="go"), again(), entry("SUCCESS")
    path = job(*entries, hops=["Start > JOB > FILE_EXISTS > Again > JOB", "Again !> SUCCESS"])
    assert (pykitchen(f"-file={path}").returncode, notes()) == (1, ["[${A}]"])
    Path("go").touch()
    assert (pykitchen(f"-file={path}", "-resume").returncode, notes()) == (0, ["[${A}]", "[kept]"])


def test_set_variables_starts_afresh_for_each_row_of_its_job():
    inner = job(assign("A", "${A}x"), note("[${A}]"), path="inner.kjb")
    assert seen(assign("A", "set"), giving_rows(), entry("JOB", filename=inner, exec_per_row=True)) == "[setx] [x]"


@pytest.mark.parametrize(
    ("values", "text", "expanded"),
    [
        ({"A": "${A}"}, "ok ${A}", "ok ${A}"),
        ({"A": "x${A}"}, "ok ${A}", "ok x${A}"),
        ({"A": "${B}${A}", "B": "b"}, "${A}", "${B}${A}"),
        ({"STAGE": "test", "DB_test": "here"}, "${DB_%%STAGE%%}", "here"),
        ({"A": "%%B%%", "B": "b"}, "${A} %%A%%", "%%B%% b"),
    ],
)
def test_expansion(values, text, expanded):
    assert Variables(values).expand(text) == expanded


@pytest.mark.parametrize("seed", range(20))
def test_only_a_circle_of_several_names_never_ends(seed):
    draw = random.Random(seed)
    named = {name: draw.choice("ABCD") for name in "ABCD"}
    variables = Variables({name: f"{name}${{{other}}}" for name, other in named.items()})
    path = ["A"]
    while named[path[-1]] not in path:
        path.append(named[path[-1]])
    if named[path[-1]] == path[-1]:
        assert variables.expand("${A}") == "".join(path) + f"${{{path[-1]}}}"
    else:
        with pytest.raises(KettleError, match="never ends"):
            variables.expand("${A}")
