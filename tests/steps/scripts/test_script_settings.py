"""What each setting of the scripting steps does, as recorded from Kettle."""

import pytest

from tests.support.kettle import grid, rows, step
from tests.support.recorded import SIZES, Flow, listing

ONE = grid("a:Number", [1.5])
SIZED = {"field_name": "b", "value_type": "Number", "value_length": 7, "value_precision": 2}


def script(text, *more_tabs, **result):
    tabs = [{"jsScript_type": 0, "jsScript_name": "main", "jsScript_script": text}, *more_tabs]
    result = {"name": "b", "type": "Number", **result}
    return listing("ScriptValueMod", result, compatible=False, optimizationLevel=9, jsScripts={"jsScript": tabs})


LIBRARY = {"jsScript_type": -1, "jsScript_name": "library", "jsScript_script": "var rate = 4;"}
FLOWS = {
    "formula: sizes": Flow(
        ONE,
        step("Formula", formula=SIZED | {"formula_string": "[a] * 2"}),
        *SIZES,
        gives=["Fieldname|Length|Precision", "a|-1|-1", "b|7|2"],
    ),
    "script: sizes": Flow(
        ONE,
        script("var b = a;", length=7, precision=2),
        *SIZES,
        gives=["Fieldname|Length|Precision", "a|-1|-1", "b|7|2"],
    ),
    "script: renamed and typed": Flow(
        ONE, script("var b = a * 2;", rename="c", type="Integer"), gives=["a|c", "1.5|3"]
    ),
    "script: replacing": Flow(ONE, script("var b = a * 2;", rename="a", replace=True), gives=["a", "3.0"]),
    "script: a tab by name": Flow(
        ONE, script("LoadScriptFromTab('library'); var b = a * rate;", LIBRARY), gives=["a|b", "1.5|6.0"]
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives


def test_a_java_expression_gives_its_field_a_length_and_a_precision():
    assert rows(ONE, step("Janino", formula=SIZED | {"formula_string": "a * 2"}), *SIZES)[-1] == ("b", 7, 2)
