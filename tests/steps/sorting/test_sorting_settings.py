"""What each setting of the sorting and joining steps does, as recorded from Kettle."""

import pytest

from tests.support.kettle import grid, step
from tests.support.recorded import Flow, listing


def ordered(gives, **key):
    return Flow(grid("a", "féEeBa"), listing("SortRows", {"name": "a", "ascending": True, **key}), gives=gives)


def looked_up(key, gives, **settings):
    """The lookup rows are sorted without case, and one has the empty text as its key."""
    wanted = {
        "key": {"name": "a", "field": "k"},
        "value": {"name": "v", "rename": "v", "type": "String", "default": "?"},
    }
    lookup = step("StreamLookup", "lookup", **{"from": "SortRows"}, lookup=wanted, **settings)
    known = grid("k, v", [(" ", "empty"), ("x", "letter")], "known")
    sort = listing("SortRows", {"name": "k", "ascending": True, "case_sensitive": False})
    return Flow(grid("a", [key]), known, sort, lookup, hops=["grid > lookup", "known > SortRows > lookup"], gives=gives)


def crossed(condition, gives):
    join = step(
        "JoinRows",
        "join",
        main="grid",
        directory="${java.io.tmpdir}",
        prefix="out",
        cache_size=500,
        compare={"condition": condition},
    )
    return Flow(grid("a", "12"), grid("b", "12", "other"), join, hops=["grid > join", "other > join"], gives=gives)


SAME = {"leftvalue": "a", "function": "=", "rightvalue": "b"}
FIRST = {"leftvalue": "a", "function": "=", "value": {"name": "n", "type": "String", "text": "1"}}
FLOWS = {
    "sort: case counts": ordered(case_sensitive=True, gives=["a", "B", "E", "a", "e", "f", "é"]),
    "sort: case is ignored": ordered(case_sensitive=False, gives=["a", "a", "B", "E", "e", "f", "é"]),
    "sort: by letters": ordered(collator_enabled=True, collator_strength=0, gives=["a", "a", "B", "é", "E", "e", "f"]),
    "sort: by accents": ordered(collator_enabled=True, collator_strength=1, gives=["a", "a", "B", "E", "e", "é", "f"]),
    "sort: by case": ordered(collator_enabled=True, collator_strength=2, gives=["a", "a", "B", "e", "E", "é", "f"]),
    "lookup: null is empty": looked_up(None, preserve_memory=False, gives=["a|v", "|empty"]),
    "lookup: null is not empty": looked_up(None, preserve_memory=True, gives=["a|v", "|?"]),
    "lookup: case counts": looked_up("X", preserve_memory=True, sorted_list=False, gives=["a|v", "X|?"]),
    "lookup: case as sorted": looked_up("X", preserve_memory=True, sorted_list=True, gives=["a|v", "X|letter"]),
    "join: negated": crossed(SAME | {"negated": True}, gives=["a|b", "1|2", "2|1"]),
    "join: or a constant": crossed(
        {"conditions": {"condition": [SAME, FIRST | {"operator": "OR"}]}}, gives=["a|b", "1|1", "1|2", "2|2"]
    ),
}


@pytest.mark.parametrize("name", FLOWS)
def test_a_setting_acts_as_in_kettle(name):
    assert FLOWS[name].lines() == FLOWS[name].gives
