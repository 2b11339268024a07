"""`codes.txt` has a line for each type: the codes of its attributes, with `0` for a place in a list.

After `-` come the settings that Kettle does not store for it, as when only old files or other types have them.
"""

from pathlib import Path

import pytest

from pykitchen.engine import registry
from pykitchen.engine.component import settings_class
from pykitchen.model.tags import Tags, declared
from pykitchen.model.xml import Node
from pykitchen.repositories.layouts import CONDITION, layout_of

GROUPS = {"step": registry.STEPS, "entry": registry.ENTRIES}
TYPES = [(kind, type_id) for kind, group in GROUPS.items() for type_id in registry.built_in(group)]
LINES = [line.split() for line in Path(__file__).with_name("codes.txt").read_text().splitlines()]
KNOWN = {(kind, type_id): words for kind, type_id, *words in LINES}


def settings_of(cls, parents=("",)):
    """For each setting, the paths that it may stand at."""
    for setting in declared(cls):
        own = setting.tag.path.lower().split("|")
        paths = [parent if path == "." else f"{parent}/{path}".lstrip("/") for parent in parents for path in own]
        if issubclass(setting.kind, Tags) and setting.tag.code != CONDITION:
            yield from settings_of(setting.kind, paths)
        elif setting.kind is not Node:
            yield paths


def unreached(cls, codes):
    readings = filter(None, (layout_of(cls).reading(code, 0) for code in codes))
    reached = {"/".join(reading.leaf.tags) for reading in readings}
    return sorted({paths[0] for paths in settings_of(cls) if not reached.intersection(paths)})


@pytest.mark.parametrize(("kind", "type_id"), TYPES)
def test_every_code_has_a_tag_and_every_setting_a_code(kind, type_id):
    assert (kind, type_id) in KNOWN, "Save the type into a database repository, and add its codes to codes.txt"
    words = KNOWN[kind, type_id]
    end = words.index("-") if "-" in words else len(words)
    cls = settings_class(registry.find(GROUPS[kind], type_id))
    assert [code for code in words[:end] if not layout_of(cls).reading(code, 0)] == []
    assert unreached(cls, words[:end]) == words[end + 1 :]
