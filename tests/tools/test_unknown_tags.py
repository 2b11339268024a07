import json
from pathlib import Path

import pytest

from pykitchen.tools.check import Kind, examine, kettle_files
from tests.support.cli import pykitchen
from tests.support.kettle import entry, grid, job, run, step, transformation, tuples

EXAMPLES = Path(__file__).parents[2] / "examples"


def found(path, kind=Kind.UNKNOWN_TAG):
    return [(problem.part, problem.message) for problem in examine(path).problems if problem.kind == kind]


def unknown(path):
    return [message.split()[0] for _, message in found(path)]


def test_check_names_the_tag_but_not_its_value_and_the_file_still_runs():
    path = transformation(grid("a", ["x"]), step("RowsToResult", "last", token="hunter2"))
    done = pykitchen("check", "--json", path)
    [file] = json.loads(done.stdout)["files"]
    assert (done.returncode, file["supported"]) == (0, True)
    assert file["problems"] == [
        {"kind": "unknown tag", "step": "last", "message": "<token> in RowsToResult is ignored", "blocks": False}
    ]
    assert "     1  <token> in RowsToResult is ignored" in pykitchen("check", path).stdout
    assert tuples(run(path)) == [("x",)]


def test_a_tag_counts_once_and_only_with_a_value():
    keys = {"field": [{"name": "a", "locale": "de"}, {"name": "b", "locale": "fr", "blank": " ", "empty": None}]}
    assert unknown(transformation(step("SortRows", fields=keys, group={"inner": None}))) == ["<fields/field/locale>"]


def test_a_known_name_in_the_wrong_place_is_unknown():
    path = transformation(step("SortRows", ascending=True, fields={"field": {"name": "a", "ASCENDING": True}}))
    assert unknown(path) == ["<ascending>"]


def test_settings_that_hold_themselves_are_followed_to_any_depth():
    innermost = {"leftvalue": "a", "function": "IS NULL", "fuzzy": True}
    condition = {"conditions": {"condition": {"conditions": {"condition": innermost}}}}
    path = transformation(step("FilterRows", compare={"condition": condition}))
    assert unknown(path) == ["<compare/condition/conditions/condition/conditions/condition/fuzzy>"]


def test_numbered_tags_are_known_without_hiding_their_neighbours():
    path = job(entry("SHELL", filename="a.sh", argument0="a", argument12="b", arguments="c"))
    assert unknown(path) == ["<arguments>"]


def test_tags_for_the_editor_and_outdated_ones_are_quiet():
    drawn = step("Dummy", description="d", loadbalance=False, GUI={"xloc": 1, "yloc": 2, "draw": True})
    assert unknown(transformation(drawn, created_user="me", trans_version=2, feedback_shown=True)) == []
    called = entry("JOB", filename="b.kjb", force_separate_logging=False, xloc=1)
    assert unknown(job(called, start={"interval": 60}, notepads={"notepad": {"note": "n", "width": 3}})) == []


def test_a_transformations_own_tags():
    path = transformation(
        step("Dummy", "a"),
        step("Dummy", "b"),
        errors=[{"source_step": "a", "target_step": "b", "max_errors": 3, "retries": 2}],
        connections=[{"name": "db", "type": "SQLITE", "vault": "v"}],
        log={"step-log-table": {"table": "t", "rotate": True}},
        engine="spark",
    )
    path.write_text(path.read_text().replace("<hop>", "<hop><weight>2</weight>"))
    assert unknown(path) == [
        "<info/log/step-log-table/rotate>",
        "<info/engine>",
        "<connection/vault>",
        "<order/hop/weight>",
        "<step_error_handling/error/retries>",
    ]


def test_a_jobs_own_tags():
    path = job(entry("SUCCESS"), timeout=5)
    path.write_text(path.read_text().replace("<hop>", "<hop><delay>2</delay>"))
    assert found(path) == [("", "<hops/hop/delay> in a job is ignored"), ("", "<timeout> in a job is ignored")]


def test_refused_types_and_entries_that_never_run_are_not_gone_through():
    path = job(entry("NONSENSE", odd=1), entry("SUCCESS", odd=1), hops=["Start > NONSENSE"])
    assert unknown(path) == []


@pytest.mark.parametrize(
    ("make", "kind"), [(transformation, "Mail"), (transformation, "MailInput"), (job, "MAIL"), (job, "GET_POP")]
)
def test_the_oauth_tags_of_later_versions_count_only_with_that_login(make, kind):
    oauth = {"auth_clientId": "id", "auth_secretKey": "Encrypted ", "use_grantType": "client_credentials"}
    if kind in ("Mail", "MAIL"):
        oauth |= {"server": "s", "replyto": "r", "destination": "d"}
    path = make(step(kind, use_auth="Basic", **oauth))
    assert (unknown(path), found(path, Kind.UNSUPPORTED)) == ([], [])
    [(_, refusal)] = found(make(step(kind, use_auth="OAuth", **oauth)), Kind.UNSUPPORTED)
    assert "OAuth (<use_auth>)" in refusal


@pytest.mark.parametrize("on", [False, True])
def test_options_of_the_enterprise_edition_are_named_when_they_are_on(on):
    restart = {"group": {"name": "JobRestart", "attribute": {"key": "UniqueConnections", "value": on}}}
    checkpoints = {"checkpoint-log-table": {"table": "t" if on else None, "save_parameters": True}}
    path = job(attributes=restart, **checkpoints)
    starts = [message.split(":")[0].split(",")[0] for _, message in found(path, Kind.DIFFERENCE)]
    assert starts == (["The job is not one database transaction", "Checkpoints are not kept"] if on else [])
    assert unknown(path) == []


def test_the_examples_hold_no_unknown_tag():
    files = kettle_files([EXAMPLES])
    assert files
    assert [(path, tags) for path in files if (tags := unknown(path))] == []
