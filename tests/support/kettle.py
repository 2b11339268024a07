"""Builds small Kettle files and runs them.

Settings are keyword arguments that spell the XML: a dict is an element with children, a list repeats its tag, and
True and False are Y and N.
"""

import itertools
import os
import re
from pathlib import Path
from unittest import mock

from lxml import etree

import pykitchen

BATCH_SIZES = (1, 7, 50_000)


def xml(tag, content):
    element = etree.Element(tag)
    if isinstance(content, dict):
        for name, value in content.items():
            element.extend(xml(name, item) for item in (value if isinstance(value, list) else [value]))
    elif content is not None:
        element.text = "NY"[content] if isinstance(content, bool) else str(content)
    return element


def step(type, name=None, /, **settings):
    """A step or a job entry, named after its type unless a name is given."""
    return {"name": name or type, "type": type, **settings}


entry = step


def fields(layout):
    """`id:Integer, day:Date:yyyy-MM-dd, name` as the rows of a field grid."""
    columns = (column.strip().split(":", 2) for column in layout.split(",") if column.strip())
    return {"field": [dict(zip(("name", "type", "format"), column, strict=False)) for column in columns]}


def grid(layout, rows, name="grid", **settings):
    lines = [{"item": list(row) if isinstance(row, list | tuple) else [row]} for row in rows]
    return step("DataGrid", name, fields=fields(layout), data={"line": lines}, **settings)


def xml_text(tag, content):
    return etree.tostring(xml(tag, content), encoding="UTF-8", xml_declaration=True)


def _save(path, text):
    Path(path).write_bytes(text)
    return Path(path).absolute()


def _parameters(defaults):
    return {"parameter": [{"name": name, "default_value": value} for name, value in (defaults or {}).items()]}


def transformation(*steps, hops=None, errors=(), connections=(), parameters=None, path="main.ktr", **info):
    """Write a transformation. Without `hops`, as `["a > b > c"]`, the steps form a line."""
    chains = [[s["name"] for s in steps]] if hops is None else [chain.split(" > ") for chain in hops]
    content = {
        "info": {"name": Path(path).stem, "parameters": _parameters(parameters), **info},
        "connection": list(connections),
        "order": {"hop": [{"from": a, "to": b} for chain in chains for a, b in itertools.pairwise(chain)]},
        "step": list(steps),
        "step_error_handling": {"error": [{"is_enabled": True, **handling} for handling in errors]},
    }
    return _save(path, xml_text("transformation", content))


def job(*entries, hops=None, connections=(), parameters=None, path="main.kjb", start=None, **settings):
    """Write a job behind an entry named Start. In `hops`, `>` follows success, `!>` failure and `*>` both."""
    links = []
    for chain in hops or [" > ".join(["Start", *(e["name"] for e in entries)])]:
        words = [word.strip() for word in re.split(r" ([!*]?>) ", chain)]
        for a, sign, b in zip(words[::2], words[1::2], words[2::2], strict=False):
            links.append(
                {"from": a, "to": b, "evaluation": sign != "!>", "unconditional": sign == "*>" or a == "Start"}
            )
    content = {
        "name": Path(path).stem,
        "parameters": _parameters(parameters),
        "connection": list(connections),
        "entries": {"entry": [entry("SPECIAL", "Start", start=True, **(start or {})), *entries]},
        "hops": {"hop": links},
        **settings,
    }
    return _save(path, xml_text("job", content))


def run(path, batch_rows=None, **options):
    with mock.patch.dict(os.environ, {"PYKITCHEN_BATCH_ROWS": str(batch_rows)} if batch_rows else {}):
        return pykitchen.run(path, **options)


def tuples(outcome):
    assert outcome.ok, outcome.errors
    return [tuple(row.values()) for row in outcome.rows]


def rows(*steps, hops=None, batch_sizes=BATCH_SIZES, **options):
    """The rows that leave the last step, as tuples. They must be the same for every batch size."""
    hops = hops and [*hops, f"{steps[-1]['name']} > RowsToResult"]
    path = transformation(*steps, step("RowsToResult"), hops=hops, **options)
    first, *others = (tuples(run(path, size)) for size in batch_sizes)
    assert all(other == first for other in others), "the result depends on the batch size"
    return first


def error(*steps, **options):
    """The messages of a transformation that has to fail."""
    outcome = run(transformation(*steps, **options))
    assert not outcome.ok
    return "\n".join(outcome.errors)
