"""Builds script steps, and reads files of cases."""

from pathlib import Path

import pytest

from tests.support.kettle import step

FAILS = "!"


def cases(path):
    """Each line is `source  ==>  expected`, and `!` expects an error."""
    lines = [line for line in Path(path).read_text("utf-8").splitlines() if line and not line.startswith("#")]
    return [pytest.param(*line.split("  ==>  "), id=line[:50]) for line in lines]


def javascript(main, results="", start=None, end=None, compatible=False, name=None, **tabs):
    """`results` is like `total:Number, name:String:replace`."""
    scripts = [(0, "main", main), (1, "start", start), (2, "end", end), *((-1, *tab) for tab in tabs.items())]
    listed = [
        {"jsScript_type": role, "jsScript_name": tab, "jsScript_script": text} for role, tab, text in scripts if text
    ]
    columns = [[*each.strip().split(":"), "String"] for each in results.split(",") if each]
    fields = [{"name": column[0], "type": column[1], "replace": "replace" in column} for column in columns]
    return step("ScriptValueMod", name, compatible=compatible, jsScripts={"jsScript": listed}, fields={"field": fields})


def calculation(kind, formula, result="String", **more):
    """A Formula or Janino step that adds the field `result`."""
    return step(kind, formula={"field_name": "result", "formula_string": formula, "value_type": result, **more})
