"""Each top-level job's verdict, held to what a run of it does."""

import json
from pathlib import Path

import pytest
from hypothesis import given, settings
from hypothesis import strategies as some

from pykitchen.core import system
from pykitchen.core.errors import Unsupported
from pykitchen.engine.execution import Run
from pykitchen.tools.check import tree_of
from pykitchen.tools.check_reports import as_html, as_json
from pykitchen.tools.findings import findings_of
from pykitchen.tools.verdicts import judge
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation

HERE = "${Internal.Entry.Current.Directory}"


@pytest.fixture(autouse=True)
def called_files(isolated):
    transformation(grid("a", []), step("Nonsense"), path="bad.ktr")
    transformation(grid("a", []), path="good.ktr")


def calls(name, title=None, **settings):
    return entry("JOB" if name.endswith(".kjb") else "TRANS", title or name, filename=f"{HERE}/{name}", **settings)


def sets(value, title="set", scope="CURRENT_JOB"):
    assignment = {"variable_name": "FILE", "variable_value": value, "variable_type": scope}
    return entry("SET_VARIABLES", title, fields={"field": assignment})


def verdict(path, **parameters):
    return judge(tree_of(Path(path), Run(), parameters)).verdict.value


def report(*paths, connect=False):
    return json.loads(as_json(findings_of(list(map(Path, paths)), {}, connect, self_test=False)))


def test_only_top_level_files_get_a_verdict_and_it_covers_their_trees():
    job(calls("bad.ktr"), path="inner.kjb")
    job(calls("good.ktr"), calls("inner.kjb"), path="night.kjb")
    job(calls("good.ktr"), path="day.kjb")
    job(calls("gone.ktr"), path="lost.kjb")
    job(entry("DELETE_FILE", filename="pvfs://Lake/a"), path="lake.kjb")
    job(calls("pong.kjb"), path="ping.kjb")
    job(calls("ping.kjb"), path="pong.kjb")
    transformation(grid("a", []), path="alone.ktr")
    found = report(".")
    assert {each["path"]: each["verdict"] for each in found["jobs"]} == {
        "day.kjb": "runs",
        "lake.kjb": "needs",
        "lost.kjb": "unknown",
        "night.kjb": "refused",
        "ping.kjb": "runs",
    }
    assert [each["path"] for each in found["transformations"]] == ["alone.ktr"]
    assert [each["path"] for each in report("night.kjb", "inner.kjb")["jobs"]] == ["night.kjb", "inner.kjb"]
    codes = [pykitchen("check", name).returncode for name in ("day.kjb", "lost.kjb", "lake.kjb", "night.kjb")]
    assert codes == [0, 0, 1, 1]


def test_parameters_are_handed_down_as_in_a_run():
    job(calls("${FILE}"), parameters={"FILE": "good.ktr"}, path="generic.kjb")

    def passing(title, **value):
        return calls("generic.kjb", title, parameters={"parameter": {"name": "FILE", **value}})

    assert [verdict("generic.kjb"), verdict("generic.kjb", FILE="bad.ktr")] == ["runs", "refused"]
    assert verdict(job(passing("a", stream_name="name"))) == "unknown"
    assert verdict(job(passing("a", value="good.ktr"), passing("b", value="bad.ktr"))) == "refused"
    with pytest.raises(Unsupported, match="Nonsense"):
        run("main.kjb")


def test_variables_that_entries_set_are_followed_along_the_hops():
    use = calls("${FILE}", "use")
    assert verdict(job(sets("bad.ktr"), use)) == "refused"
    assert not run("main.kjb").ok  # only when it gets there
    assert verdict(job(sets("good.ktr"), use, parameters={"FILE": "bad.ktr"})) == "runs"
    assert run("main.kjb").ok
    assert verdict(job(use, sets("bad.ktr"), parameters={"FILE": "good.ktr"})) == "runs"
    two_ways = ["Start > one > use", "Start > other > use"]
    assert verdict(job(sets("good.ktr", "one"), sets("bad.ktr", "other"), use, hops=two_ways)) == "unknown"
    Path("etl.properties").write_text("FILE=good.ktr")
    assert verdict(job(entry("SET_VARIABLES", filename=f"{HERE}/etl.properties"), use)) == "runs"
    for scope, expected in (("CURRENT_JOB", "unknown"), ("PARENT_JOB", "runs")):
        job(sets("good.ktr", scope=scope), path="setup.kjb")
        assert verdict(job(calls("setup.kjb"), use)) == expected


def test_a_value_that_a_step_sets_hides_the_default():
    assignment = {"field_name": "a", "variable_name": "FILE", "variable_type": "PARENT_JOB"}
    transformation(grid("a", ["good.ktr"]), step("SetVariable", fields={"field": assignment}), path="set.ktr")
    assert verdict(job(calls("set.ktr"), calls("${FILE}"), parameters={"FILE": "bad.ktr"})) == "unknown"
    assert run("main.kjb").ok


def test_what_a_run_only_fails_on_when_it_gets_there(monkeypatch):
    def found(*entries, **options):
        [result] = report(job(*entries, **options))["jobs"]
        return result["verdict"], result["needs"], len(result["reasons"])

    writes = entry("WRITE_TO_FILE", filename="d:\\out\\a.txt", content="a")
    assert found(writes) == ("needs", ["a place for D: in PYKITCHEN_PATH_MAP"], 1)
    monkeypatch.setenv("PYKITCHEN_PATH_MAP", f"D:={Path.cwd()}")
    system.reload()
    assert found(writes) == ("runs", [], 0)
    query = entry("SQL", connection="db", sql="select 1")
    assert found(query) == ("runs", [], 1)
    jndi = {"name": "db", "type": "GENERIC", "access": "JNDI", "database": "dw"}
    assert found(query, connections=[jndi]) == ("needs", ["the JNDI name dw"], 1)
    assert found(query, connections=[jndi | {"database": "${LATER}"}]) == ("runs", [], 0)


def test_calls_that_multiply_are_cut_off(monkeypatch):
    monkeypatch.setattr("pykitchen.engine.call_tree.MOST_VISITS", 100)
    for depth in range(30):
        twice = [
            calls(f"{depth + 1}.kjb", side, parameters={"parameter": {"name": "WAY", "value": "${WAY}" + side}})
            for side in "ab"
        ]
        job(*twice, parameters={"WAY": "-"}, path=f"{depth}.kjb")
    job(calls("good.ktr"), parameters={"WAY": ""}, path="30.kjb")
    assert verdict("0.kjb") == "unknown"


HOPS = some.lists(
    some.tuples(some.sampled_from(["good.ktr", "bad.ktr", "next"]), some.sampled_from([">", "!>", "*>"])), max_size=3
)


@settings(max_examples=40)
@given(some.lists(HOPS, min_size=1, max_size=3))
def test_a_job_is_called_refused_if_and_only_if_a_run_refuses_it(jobs):
    for depth, chain in enumerate([*jobs, []]):
        entries = [entry("SUCCESS", "first")]
        hops = "Start > first"
        for number, (name, sign) in enumerate(chain):
            entries.append(calls(f"{depth + 1}.kjb" if name == "next" else name, f"entry{number}"))
            hops += f" {sign} entry{number}"
        job(*entries, hops=[hops], path=f"{depth}.kjb")
    if verdict("0.kjb") == "refused":
        with pytest.raises(Unsupported):
            run("0.kjb", level="Nothing")
    else:
        run("0.kjb", level="Nothing")


def test_the_page_shows_no_green_above_red():
    from lxml import html

    job(calls("bad.ktr"), path="inner.kjb")
    job(calls("inner.kjb"), path="night.kjb")
    job(calls("good.ktr"), calls("inner.kjb"), hops=["Start > good.ktr !> inner.kjb"], path="day.kjb")
    page = html.fromstring(as_html(findings_of([Path()], {}, connect=False, self_test=False)))
    trees = [[badge.get("class")[6:] for badge in tree.xpath("ul[2]//span[1]")] for tree in page.iter("details")]
    assert trees == [["bad", "bad", "bad"], ["doubtful", "good", "bad", "bad"]]
    assert page.findtext(".//h1") == "1 of 2 top-level jobs will run (refused: 1)"


def test_connect_finds_missing_tables_and_columns(db):
    db("create table t (id int, name varchar(9))")
    key = {"name": "id", "field": "id", "condition": "="}
    steps = [
        step(
            "TableInput",
            "fine",
            connection="db",
            sql="with c as (select id, name from t) select * from c where id > ? -- x",
        ),
        step("TableInput", "twice", connection="db", sql="select id, id from t;"),
        step("TableInput", "bad query", connection="db", sql="select nope from t"),
        step("TableOutput", "no table", connection="db", table="${TABLE}"),
        step("TableOutput", "made first", connection="db", table="staging"),
        step("Update", "no column", connection="db", lookup={"table": "t", "key": key, "value": {"name": "city"}}),
    ]
    transformation(*steps, connections=[db.connection()])
    create = entry("SQL", connection="db", sql="create table staging (id int)")
    looks = entry("TABLE_EXISTS", connection="db", tablename="maybe")
    path = job(create, looks, calls("main.ktr"), connections=[db.connection()], parameters={"TABLE": "gone"})
    missing = {each["step"]: each["message"] for each in report(path, connect=True)["missing"]}
    assert missing.keys() == {"bad query", "no table", "no column"}
    assert ("nope" in missing["bad query"], "gone" in missing["no table"]) == (True, True)
    assert "has no column [city]; it has: id, name" in missing["no column"]


def test_connect_keeps_sql_on_connect_that_only_sets_the_schema(postgresql):
    postgresql("create schema dw; create table dw.t (id int)")
    connection = postgresql.connection(attributes={"SQL_CONNECT": "set search_path to dw"})
    outputs = [step("TableOutput", name, connection="db", table=name) for name in ("t", "gone")]
    done = pykitchen("check", transformation(*outputs, connections=[connection]), "--connect", "--json")
    assert (done.returncode, [each["step"] for each in json.loads(done.stdout)["missing"]]) == (1, ["gone"])
