"""Runs the small example at the top of each step's and entry's file."""

import doctest
import sys
from pathlib import Path

import pytest

from pykitchen.engine import registry
from tests.support import entries, kettle

GROUPS = (registry.STEPS, registry.ENTRIES)
TYPE_BY_MODULE = {
    path.rpartition(".")[0]: (group, type_id) for group in GROUPS for type_id, path in registry.built_in(group).items()
}


def show(*steps, hops=None, **options):
    """Prints the rows that leave the last step."""
    hops = hops and [*hops, f"{steps[-1]['name']} > RowsToResult"]
    outcome = kettle.run(kettle.transformation(*steps, kettle.step("RowsToResult"), hops=hops, **options))
    for message in outcome.errors:
        print(message)
    if outcome.rows:
        print(*outcome.rows[0], sep=" | ")
    for row in outcome.rows:
        print(*("null" if value is None else value for value in row.values()), sep=" | ")


def passes(*job_entries, **options):
    """Whether a job of these entries ends true."""
    return kettle.run(kettle.job(*job_entries, **options)).ok


def write(name, text):
    Path(name).parent.mkdir(parents=True, exist_ok=True)
    Path(name).write_text(text, encoding="utf-8")


def cat(name):
    print(Path(name).read_text(encoding="utf-8").rstrip("\n"))


NAMES = {
    "cat": cat,
    "entry": kettle.entry,
    "fields": kettle.fields,
    "grid": kettle.grid,
    "job": kettle.job,
    "passes": passes,
    "show": show,
    "step": kettle.step,
    "transformation": kettle.transformation,
    "tree": entries.tree,
    "write": write,
}


@pytest.mark.parametrize("module", TYPE_BY_MODULE)
def test_the_example_shows_what_happens(module, sqlite):
    registry.find(*TYPE_BY_MODULE[module])
    example = doctest.DocTestParser().get_doctest(sys.modules[module].__doc__, NAMES | {"db": sqlite}, module, None, 0)
    report = []
    doctest.DocTestRunner(optionflags=doctest.ELLIPSIS).run(example, out=report.append)
    assert not report, "".join(report)
