"""Sorts and joins against plain Python, on seeded random rows and with so little memory that they spill."""

import itertools
import random

import pytest

from tests.support.kettle import error, grid, rows, step

SIZES = (2, 7, 50_000)
MERGE_ROWS = step("MergeRows", reference="a", compare="b", keys={"key": "k"})


@pytest.fixture(autouse=True)
def little_memory(monkeypatch):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0.001")
    monkeypatch.setattr("pykitchen.rows.merging.LEAST_WINDOW", 1)
    monkeypatch.setattr("pykitchen.rows.order._LEAST_TO_PACK", 1)


def rank(key):
    return -1 if key is None else key


def side(dice, name, in_order=False):
    keys = [None, *range(dice.choice([1, 3, 30]))]
    data = [(dice.choice(keys), f"{name}{n}") for n in range(dice.choice([0, 1, 25, 40]))]
    data = sorted(data, key=lambda row: rank(row[0])) if in_order else data
    return data, grid("k:Integer, v", data, name)


def join(sides, required):
    """In key order, unless the first side has another."""
    first, found = sides[0], list(in_key_order(sides, required))
    if first == sorted(first, key=lambda row: rank(row[0])):
        return found
    return sorted(found, key=lambda rows: [*first, (None, None)].index(rows[0]))


def in_key_order(sides, required):
    for key in sorted({key for data in sides for key, _ in data}, key=rank):
        matching = [[row for row in data if row[0] == key] for data in sides]
        padded = [found or ([] if needed else [(None, None)]) for found, needed in zip(matching, required, strict=True)]
        yield from itertools.product(*padded)


def diff(a, b):
    return [
        (*(after or before), "identical" if before and after else "new" if after else "deleted")
        for key in sorted({key for key, _ in a + b}, key=rank)
        for before, after in itertools.zip_longest(*([row for row in data if row[0] == key] for data in (a, b)))
    ]


def merge_join(kind="INNER"):
    return step("MergeJoin", join_type=kind, step1="a", step2="b", keys_1={"key": "k"}, keys_2={"key": "k"})


@pytest.mark.parametrize("seed", range(20))
def test_merge_join_gives_the_true_join(seed):
    dice = random.Random(seed)
    kinds = {"INNER": (1, 1), "LEFT OUTER": (1, 0), "RIGHT OUTER": (0, 1), "FULL OUTER": (0, 0)}
    kind = list(kinds)[seed % 4]
    (a, left), (b, right) = (side(dice, name, in_order=seed % 3 == 0) for name in "ab")
    found = rows(left, right, merge_join(kind), hops=["a > MergeJoin", "b > MergeJoin"], batch_sizes=SIZES)
    assert found == [one + other for one, other in join([a, b], kinds[kind])]


@pytest.mark.parametrize("seed", range(4))
def test_multiway_join_varies_its_first_input_fastest(seed):
    dice, kind = random.Random(seed), ["INNER", "FULL OUTER"][seed % 2]
    data = [sorted((dice.randrange(6), f"{name}{n}") for n in range(9)) for name in "abc"]
    inputs = {f"step{n}": name for n, name in enumerate("abc")}
    joining = step("MultiwayMergeJoin", "join", join_type=kind, number_input=3, keys={"key": ["k"] * 3}, **inputs)
    grids = (grid("k:Integer, v", each, name) for each, name in zip(data, "abc", strict=True))
    found = rows(*grids, joining, hops=[f"{name} > join" for name in "abc"], batch_sizes=SIZES)
    assert found == [a + b + c for c, b, a in join(data[::-1], [kind == "INNER"] * 3)]


def test_keys_of_unlike_types_meet_without_rounding():
    sides = grid("k:Integer", [1, 2], "a"), grid("k:Number", [1, 1.6], "b")
    assert rows(*sides, merge_join(), hops=["a > MergeJoin", "b > MergeJoin"]) == [(1, 1.0)]


def test_a_missing_key_is_named():
    sides = grid("k", "x", "a"), grid("other", "x", "b")
    assert "[k] is not in" in error(*sides, merge_join(), hops=["a > MergeJoin", "b > MergeJoin"])


@pytest.mark.parametrize("seed", range(6))
def test_merge_rows_pairs_off_repeated_keys_in_turn(seed):
    dice = random.Random(seed)
    (a, old), (b, new) = (side(dice, name) for name in "ab")
    assert rows(old, new, MERGE_ROWS, hops=["a > MergeRows", "b > MergeRows"], batch_sizes=SIZES) == diff(a, b)


@pytest.mark.parametrize("seed", range(6))
def test_stream_lookup_takes_the_last_row_of_a_key(seed):
    dice = random.Random(seed)
    (a, main), (b, table) = (side(dice, name) for name in "ab")
    wanted = {"key": {"name": "k", "field": "k"}, "value": {"name": "v", "default": "none", "type": "String"}}
    lookup = step("StreamLookup", "find", lookup=wanted, **{"from": "b"})
    assert rows(main, table, lookup, hops=["a > find", "b > find"]) == [(k, v, dict(b).get(k, "none")) for k, v in a]


def test_join_rows_filters_the_product_in_order():
    sides = grid("x:Integer", range(9), "a"), grid("y:Integer", range(40), "b"), grid("z", "pq", "c")
    condition = {"condition": {"leftvalue": "y", "function": "<", "rightvalue": "x"}}
    hops = ["b > JoinRows", "a > JoinRows", "c > JoinRows"]
    found = rows(*sides, step("JoinRows", main="a", compare=condition), hops=hops, batch_sizes=SIZES)
    assert found == [(x, y, z) for x in range(9) for y in range(x) for z in "pq"]


def test_presorted_fields_are_sorted_within_but_not_among_their_runs():
    dice = random.Random(1)
    data = [(key, dice.randrange(9)) for key in "b" * 30 + "a" + "b" * 9]
    keys = [{"name": "k", "ascending": True, "presorted": True}, {"name": "v", "ascending": True}]
    expected = [row for _, run in itertools.groupby(data, lambda row: row[0]) for row in sorted(set(run))]
    assert rows(grid("k, v:Integer", data), step("SortRows", fields={"field": keys}, unique_rows=True)) == expected


def test_a_sort_of_very_many_runs(monkeypatch):
    monkeypatch.setattr("pykitchen.rows.sorting._MOST_RUNS_AT_ONCE", 3)
    data = random.Random(1).sample(range(300), 300)
    sort = step("SortRows", fields={"field": {"name": "k", "ascending": True}})
    assert rows(grid("k:Integer", data), sort, batch_sizes=[7]) == [(n,) for n in range(300)]


@pytest.mark.parametrize("seed", range(24))
def test_tiny_streams(seed):
    dice, hops = random.Random(seed), ["a > both", "b > both"]
    a, b = ([(dice.choice([None, 1, 2, 2]), f"{name}{n}") for n in range(dice.randrange(7))] for name in "ab")
    if seed % 2:
        a, b = (sorted(data, key=lambda row: rank(row[0])) for data in (a, b))
    sides = grid("k:Integer, v", a, "a"), grid("k:Integer, v", b, "b")
    found = rows(*sides, merge_join("FULL OUTER") | {"name": "both"}, hops=hops, batch_sizes=(1, 2, 3))
    assert found == [one + other for one, other in join([a, b], (0, 0))]
    assert rows(*sides, MERGE_ROWS | {"name": "both"}, hops=hops, batch_sizes=(1, 2, 3)) == diff(a, b)


@pytest.mark.parametrize(("left_up", "right_up"), [(True, True), (False, False), (True, False)])
def test_inputs_from_sort_rows_are_joined_in_the_first_one_s_direction(left_up, right_up):
    dice = random.Random(2)
    a, b = ([(dice.choice([None, *range(12)]), f"{name}{n}") for n in range(20)] for name in "ab")
    sorts = (
        step("SortRows", n, fields={"field": {"name": "k", "ascending": up}})
        for n, up in zip("ab", (left_up, right_up), strict=True)
    )
    steps = grid("k:Integer, v", a, "one"), grid("k:Integer, v", b, "two"), *sorts, merge_join("LEFT OUTER")
    expected = sorted((x + y for x, y in join([a, b], (1, 0))), key=lambda row: rank(row[0]), reverse=not left_up)
    assert rows(*steps, hops=["one > a > MergeJoin", "two > b > MergeJoin"], batch_sizes=SIZES) == expected
