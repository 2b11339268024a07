"""What each setting of Get variables and Set variables does, as recorded from Kettle."""

import pytest

from tests.support.kettle import entry, grid, job, run, transformation
from tests.support.recorded import COMMA, SIZES, Flow, as_money, listing


def got(text, *after, gives, **field):
    getting = listing("GetVariable", {"name": "a", "variable": "${A}", "type": "Number", **field})
    return Flow(getting, *after, parameters={"A": text}, gives=gives)


FLOWS = {
    "get: signs": got("1.234,5", **COMMA, gives=["a", "1.234,50"]),
    "get: currency": got("1.5", as_money("a"), currency="€", gives=["a", "€1.50"]),
    "get: sizes": got("1", *SIZES, length=7, precision=2, gives=["Fieldname|Length|Precision", "a|7|2"]),
    "get: trimmed": got("  x", type="String", length=1, trim_type="left", gives=["a", "x"]),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives


@pytest.mark.parametrize(("formatted", "text"), [(True, "001.50"), (False, "1.5")])
def test_a_variable_is_set_under_its_mask_or_without(formatted, text):
    assignment = {"field_name": "a", "variable_name": "A", "variable_type": "PARENT_JOB"}
    setting = transformation(
        grid("a:Number:000.00", [1.5]), listing("SetVariable", assignment, use_formatting=formatted)
    )
    check = entry("SIMPLE_EVAL", valuetype="variable", variablename="A", comparevalue=text)
    assert run(job(entry("TRANS", filename=setting), check)).ok
