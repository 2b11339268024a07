"""What each setting of the steps that route, hold and report rows does, as recorded from Kettle."""

import pytest

from tests.support.kettle import error, grid, rows, run, step, transformation
from tests.support.recorded import SIZES, Flow, listing

NUMBERS = grid("a:Integer", [1, 2, 3])
COUNTERS = {
    "stepidfield": "type",
    "steplinesinputfield": "i",
    "steplinesoutputfield": "o",
    "steplinesreadfield": "r",
    "steplinesupdatedfield": "u",
    "steplineswrittentfield": "w",
    "steplineserrorsfield": "e",
}


def is_(function, number, **more):
    return {"leftvalue": "a", "function": function, "value": {"name": "n", "type": "Integer", "text": number}, **more}


def kept(gives, *parts):
    return Flow(
        NUMBERS, step("FilterRows", compare={"condition": {"conditions": {"condition": list(parts)}}}), gives=gives
    )


def routed(source, tested, gives):
    """The rows that reach the target `seen`. There is one more, `other`."""
    hops = [f"grid > {tested['name']} > other", f"{tested['name']} > seen"]
    return Flow(source, tested, step("Dummy", "other"), step("Dummy", "seen"), hops=hops, gives=gives)


def switch(value, **settings):
    cases = {"case": {"value": value, "target_step": "seen"}}
    return step("SwitchCase", fieldname="a", cases=cases, default_target_step="other", **settings)


def metrics(measured, gives, **names):
    source = grid("a:Integer", [1, 2, 3])
    thinned = step("SampleRows", "thin", linesrange="1", copies=2)
    return Flow(
        source,
        thinned,
        step("Dummy"),
        step("StepsMetrics", steps={"step": measured}, **names),
        hops=["grid > thin > Dummy"],
        gives=gives,
    )


FLOWS = {
    "filter: true target": routed(
        NUMBERS,
        step("FilterRows", send_true_to="seen", send_false_to="other", compare={"condition": is_("=", 2)}),
        gives=["a", "2"],
    ),
    "filter: false target": routed(
        NUMBERS,
        step("FilterRows", send_true_to="other", send_false_to="seen", compare={"condition": is_("=", 2)}),
        gives=["a", "1", "3"],
    ),
    "filter: negated": kept(["a", "1", "3"], is_("=", 2, negated=True)),
    "filter: and": kept(["a", "2"], is_(">", 1), is_("<", 3, operator="AND")),
    "filter: or": kept(["a", "1", "3"], is_("=", 1), is_("=", 3, operator="OR")),
    "filter: and not": kept(["a", "3"], is_(">", 1), is_("<", 3, operator="AND NOT")),
    "filter: or not": kept(["a", "1", "3"], is_("=", 1), is_("<", 3, operator="OR NOT")),
    "filter: xor": kept(["a", "1", "3"], is_(">", 1), is_("<", 3, operator="XOR")),
    "filter: a null constant": Flow(
        grid("a, b", [("x", 1), (None, 2)]),
        step(
            "FilterRows",
            compare={
                "condition": {
                    "leftvalue": "a",
                    "function": "=",
                    "value": {"name": "n", "type": "String", "text": "x", "isnull": True},
                }
            },
        ),
        gives=["a|b", "|2"],
    ),
    "switch: contains": routed(
        grid("a", ["abc", "cd"]), switch("b", use_contains=True, case_value_type="String"), gives=["a", "abc"]
    ),
    "switch: signs": routed(
        grid("a:Number", [1234.5, 1]),
        switch(
            "1.234,5",
            case_value_type="Number",
            case_value_format="#,##0.0",
            case_value_decimal=",",
            case_value_group=".",
        ),
        gives=["a", "1234.5"],
    ),
    "switch: mask": routed(
        grid("a:Date:yyyy-MM-dd", ["2020-01-31", "2020-02-01"]),
        switch("31.01.2020", case_value_type="Date", case_value_format="dd.MM.yyyy"),
        gives=["a", "2020-01-31"],
    ),
    "metrics: counters": metrics(
        {"name": "thin", "CopyNr": 0}, **COUNTERS, gives=["type|i|o|r|u|w|e", "SampleRows|0|0|2|0|1|0"]
    ),
    "metrics: another copy": metrics({"name": "thin", "CopyNr": 1}, steplinesreadfield="r", gives=["r", "1"]),
    "metrics: a step that may be missing": metrics(
        [{"name": "gone", "CopyNr": 0, "stepRequired": False}, {"name": "grid", "CopyNr": 0}],
        stepnamefield="step",
        gives=["step", "grid"],
    ),
    "rows from result: fields without rows": Flow(
        listing("RowsFromResult", {"name": "a", "type": "Number", "length": 7, "precision": 2}),
        step("DetectEmptyStream"),
        *SIZES,
        gives=["Fieldname|Length|Precision", "a|7|2"],
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives


def log_of(capfd, *steps):
    run(transformation(*steps), level="Basic")
    return "".join(capfd.readouterr())


@pytest.mark.parametrize("logged", [True, False])
def test_abort_can_log_the_rows_that_pass(logged, capfd):
    log = log_of(capfd, NUMBERS, step("Abort", row_threshold=5, always_log_rows=logged))
    assert ("Seen row nr 2 : [2]" in log) == logged


@pytest.mark.parametrize("fails", [True, False])
def test_an_older_abort_says_whether_it_fails(fails):
    assert run(transformation(NUMBERS, step("Abort", row_threshold=0, abort_with_error=fails))).ok != fails


def test_write_to_log_stops_at_its_limit(capfd):
    logging = step("WriteToLog", loglevel="log_level_basic", displayHeader=True, limitRows=True, limitRowsNumber=2)
    log = log_of(capfd, NUMBERS, logging)
    assert [number for number in (1, 2, 3) if f"a = {number}" in log] == [1, 2]


def test_write_to_log_gives_each_line_of_each_row_its_prefix(capfd):
    logging = step("WriteToLog", "say", loglevel="log_level_basic", displayHeader=True, logmessage="Seen")
    log = log_of(capfd, grid("a, b", [(f"{n}\r\nmore", None) for n in range(450)]), logging)
    said = [line.partition(" - say.0 - ")[2] for line in log.splitlines() if " - say.0 - " in line]
    expected = []
    for n in range(450):
        heading = f"------------> Linenr {n + 1}{'-' * 30}"
        expected += ["", heading, "Seen", "", f"a = {n}", "more", "b = null", "", "=" * 20]
    assert said[: len(expected)] == expected


def test_a_required_step_must_be_there_to_be_measured():
    measuring = step("StepsMetrics", steps={"step": {"name": "gone", "stepRequired": True}}, stepnamefield="step")
    assert "gone" in error(
        NUMBERS, step("Dummy"), measuring, step("Dummy", "end"), hops=["grid > Dummy", "StepsMetrics > end"]
    )


def test_a_steps_time_is_measured_in_milliseconds():
    slow = step("Delay", timeout=20, scaletime="milliseconds")
    measuring = step("StepsMetrics", steps={"step": {"name": "Delay"}}, stepsecondsfield="time")
    [(time,)] = rows(NUMBERS, slow, measuring, hops=["grid > Delay"], batch_sizes=[7])
    assert 60 <= time < 60_000
