"""The grouping steps against plain Python, on seeded random rows."""

import functools
import itertools
import math
import operator
import random
import statistics
from decimal import Decimal

import pytest

from tests.support.kettle import error, grid, rows, step

SIZES = (3, 7, 50_000)
VALUES = {
    "Number": lambda dice: round(dice.uniform(-1, 1) * 10 ** dice.randrange(9), 3),
    "Integer": lambda dice: dice.randrange(-9, 9),
    "BigNumber": lambda dice: Decimal(dice.randrange(-999, 999)).scaleb(-dice.randrange(3)),
    "String": lambda dice: dice.choice(["a", "B", "北", "cc"]),
}


def data(kind, count=90):
    dice = random.Random(kind)
    keys = sorted(dice.choice([0, 0, 0, 0, 1, 2, *range(20)]) for _ in range(count))
    return [(key, None if dice.random() < 0.2 else VALUES[kind](dice)) for key in keys]


def by_key(pairs):
    return {key: [value for _, value in run] for key, run in itertools.groupby(pairs, operator.itemgetter(0))}


def of_values(function, otherwise=None):
    return lambda values: function(given) if (given := [v for v in values if v is not None]) else otherwise


def total(values):
    return functools.reduce(operator.add, values)


ANY_TYPE = {
    "MIN": of_values(min),
    "MAX": of_values(max),
    "FIRST": of_values(lambda values: values[0]),
    "LAST": of_values(lambda values: values[-1]),
    "FIRST_INCL_NULL": lambda values: values[0],
    "LAST_INCL_NULL": lambda values: values[-1],
    "COUNT_ALL": of_values(len, 0),
    "COUNT_ANY": len,
}


def grouping(kind, *functions, **settings):
    wanted = [{"aggregate": f"a{n}", "subject": "v", "type": f, "valuefield": 30} for n, f in enumerate(functions)]
    return step(kind, group={"field": {"name": "k"}}, fields={"field": wanted}, **settings)


@pytest.fixture(autouse=True)
def fold_often(monkeypatch):
    monkeypatch.setattr("pykitchen.rows.aggregates._FEW_ROWS", 60)


@pytest.mark.parametrize("which", ["GroupBy", "MemoryGroupBy"])
@pytest.mark.parametrize("kind", VALUES)
def test_aggregates_are_exact_whatever_the_batch_size(kind, which):
    functions = ANY_TYPE | ({} if kind == "String" else {"SUM": of_values(total)})
    functions["COUNT_DISTINCT"] = of_values(lambda values: len(set(values)), 0 if which == "MemoryGroupBy" else None)
    found = rows(grid(f"k:Integer, v:{kind}", data(kind)), grouping(which, *functions), batch_sizes=SIZES)
    assert sorted(found) == [(k, *(f(values) for f in functions.values())) for k, values in by_key(data(kind)).items()]


def test_statistics():
    pairs = [pair for pair in data("Number") if pair[1] is not None]
    wanted = grouping("GroupBy", "AVERAGE", "MEDIAN", "STD_DEV", "PERCENTILE_NEAREST_RANK")
    found = rows(grid("k:Integer, v:Number", pairs), wanted, batch_sizes=SIZES)
    for row, (key, values) in zip(found, by_key(pairs).items(), strict=True):
        ranked = sorted(values)[math.ceil(0.3 * len(values)) - 1]
        middle, spread = pytest.approx(statistics.median(values)), pytest.approx(statistics.pstdev(values))
        assert row == (key, total(values) / len(values), middle, spread, ranked)


@pytest.mark.parametrize("kind", ["Number", "Integer", "BigNumber"])
def test_all_rows_get_their_group_s_result_and_running_values(monkeypatch, kind):
    monkeypatch.setenv("PYKITCHEN_STEP_MEMORY_MB", "0.0001")
    wanted = grouping("GroupBy", "CUM_SUM", "COUNT_ANY", all_rows=True, add_linenr=True, linenr_fieldname="n")
    assert rows(grid(f"k:Integer, v:{kind}", data(kind)), wanted, batch_sizes=SIZES) == [
        (key, value, of_values(total)(values[:n]), len(values), n)
        for key, values in by_key(data(kind)).items()
        for n, value in enumerate(values, start=1)
    ]


@pytest.mark.parametrize(
    ("kind", "values", "function", "expected"),
    [
        ("Integer", [-3, -4], "AVERAGE", "-3"),
        ("BigNumber", ["1.50", "2"], "SUM", "3.50"),
        ("BigNumber", ["9" * 40, "1.5"], "SUM", "1" + "0" * 40 + ".5"),
        ("BigNumber", [1, 0, 0], "AVERAGE", "0." + "3" * 34),
        ("String", ["a", None, "b"], "CONCAT_COMMA", "a, b"),
        ("String", ["a", "b"], "CONCAT_STRING", "a30b"),
    ],
)
def test_one_group(kind, values, function, expected):
    [(_, found)] = rows(grid(f"k, v:{kind}", [("k", value) for value in values]), grouping("GroupBy", function))
    assert str(found) == expected


def test_an_integer_sum_does_not_wrap_around():
    source = grid("k, v:Integer", [("k", 2**62)] * 2)
    assert f"The sum {2**63} is outside the range of an Integer" in error(source, grouping("GroupBy", "SUM"))


@pytest.mark.parametrize("which", ["GroupBy", "MemoryGroupBy"])
def test_no_rows_can_still_be_counted(which):
    counting = grouping(which, "COUNT_ALL", "SUM", give_back_row=True)
    assert rows(grid("k, v:Integer", []), counting) == [(None, 0, None)]
    assert rows(grid("k, v:Integer", []), counting | {"give_back_row": False}) == []


def test_memory_group_by_lists_its_groups_as_java_does():
    source = grid("k, v", [(key, "") for key in ["pear", "b", "a", "b"]])
    assert rows(source, grouping("MemoryGroupBy", "COUNT_ANY")) == [("a", 1), ("b", 2), ("pear", 1)]


def named(*names):
    return {"field": [{"name": name} for name in names]}


def targets(*triples):
    keys = ("key_value", "target_type", "target_aggregation_type")
    return {"field": [{"field_name": "v", "target_name": "t", **dict(zip(keys, t, strict=True))} for t in triples]}


def neighbours(*pairs):
    return {"field": [{"aggregate": "n", "subject": "v", "type": way, "valuefield": far} for way, far in pairs]}


LETTERS = grid("k, v:Integer", [("a", 1), ("A", 2), ("a", 3), ("b", 4), ("a", 5)])
CASES = {
    "unique": (
        LETTERS,
        step("Unique", fields=named("k"), count_rows=True, count_field="n"),
        [("a", 1, 3), ("b", 4, 1), ("a", 5, 1)],
    ),
    "hash set": (LETTERS, step("UniqueRowsByHashSet", fields=named("k")), [("a", 1), ("A", 2), ("b", 4)]),
    "lead and lag": (
        grid("k, v:Integer", [("a", 1), ("a", 2), ("a", 3), ("b", 4)]),
        step("AnalyticQuery", group=named("k"), fields=neighbours(("LEAD", 2), ("LAG", 1))),
        [("a", 1, 3, None), ("a", 2, None, 1), ("a", 3, None, 2), ("b", 4, None, None)],
    ),
    "denormaliser": (
        grid("g, k, v", [(1, "x", 1), (1, "y", 2), (1, "x", 3), (2, "z", "no number"), (3, "y", 5), (3, "y", None)]),
        step(
            "Denormaliser",
            key_field="k",
            group=named("g"),
            fields=targets(("x", "Integer", "SUM"), ("x", "String", "-"), ("y", "String", "CONCAT_COMMA")),
        ),
        [("1", 4, "3", "2"), ("2", None, None, None), ("3", None, None, "5,null")],
    ),
    "normaliser": (
        grid("id, a:Integer, b", [("p", 1, 2), ("q", 3, 4)]),
        step("Normaliser", typefield="t", fields={"field": [{"name": n, "value": n, "norm": "v"} for n in "ab"]}),
        [("p", "a", 1), ("p", "b", 2), ("q", "a", 3), ("q", "b", 4)],
    ),
    "flattener": (
        LETTERS,
        step("Flattener", field_name="v", fields=named("x", "y")),
        [("A", 1, 2), ("b", 3, 4), ("a", 5, None)],
    ),
    "clones": (
        grid("n:Integer", [2, 0, -1]),
        step("CloneRow", nrcloneinfield=True, nrclonefield="n", addclonenum=True, clonenumfield="c"),
        [(2, 0), (2, 1), (2, 2), (0, 0), (-1, 0)],
    ),
    "closure": (
        grid("p:Integer, c:Integer", [(0, 1), (1, 2), (2, 3)]),
        step("ClosureGenerator", parent_id_field="p", child_id_field="c", distance_field="d", is_root_zero=True),
        [(1, 1, 0), (1, 2, 1), (2, 2, 0), (1, 3, 2), (2, 3, 1), (3, 3, 0)],
    ),
    "statistics": (
        grid("v:Integer", [-1, -3, None, -2]),
        step("UnivariateStats", univariate_stats={"source_field_name": "v"}),
        [(3, -2, 1, -3, -1, -2)],
    ),
    "sample": (LETTERS, step("SampleRows", linesrange="1, 4..9"), [("a", 1), ("b", 4), ("a", 5)]),
    "last row": (grid("k", "ab"), step("DetectLastRow", resultfieldname="l"), [("a", False), ("b", True)]),
    "blocking": (LETTERS, step("BlockingStep"), [("a", 5)]),
    "delay": (grid("k", "ab"), step("Delay", timeout=1, scaletime="milliseconds"), [("a",), ("b",)]),
}


@pytest.mark.parametrize(("source", "tested", "expected"), CASES.values(), ids=CASES)
def test_step(source, tested, expected):
    assert rows(source, tested, batch_sizes=(1, 2, 50_000)) == expected


@pytest.mark.parametrize("case", sorted(CASES.keys() - {"statistics"}))
def test_no_rows_give_none(case):
    source, tested, _ = CASES[case]
    assert rows(source | {"data": {}}, tested) == rows(grid("other", []), tested) == []


def test_an_empty_stream_is_detected():
    assert rows(grid("a, b", []), step("DetectEmptyStream")) == [(None, None)]
    assert rows(LETTERS, step("DetectEmptyStream")) == []


def test_a_loop_of_parents_is_an_error():
    assert "is its own ancestor" in error(grid("p:Integer, c:Integer", [(2, 1), (1, 2)]), CASES["closure"][1])


def test_a_reservoir_holds_distinct_rows_from_all_over():
    sample = rows(grid("n:Integer", range(200)), step("ReservoirSampling", reservoir_sampling={"sample_size": 9}))
    assert len(set(sample)) == 9
    assert max(sample) > (100,)


@pytest.mark.parametrize(
    ("function", "fold"), [("-", lambda found: found[-1]), ("SUM", sum), ("MAX", max), ("COUNT_ALL", len)]
)
def test_many_targets_of_one_kind_each_get_their_own_key(function, fold):
    dice = random.Random(8)
    given = [(run, dice.choice("abcdz"), dice.randrange(99)) for run in range(25) for _ in range(dice.randint(1, 7))]
    keys = "dabca"
    wanted = {"field_name": "v", "target_type": "Integer", "target_aggregation_type": function}
    listed = [{"key_value": key, "target_name": f"t{at}", **wanted} for at, key in enumerate(keys)]
    pivot = step("Denormaliser", key_field="k", group=named("g"), fields={"field": listed})
    absent = 0 if function == "COUNT_ALL" else None
    expected = []
    for run in range(25):
        found = [[row[2] for row in given if row[:2] == (run, key)] for key in keys]
        expected.append((run, *(fold(each) if each else absent for each in found)))
    assert rows(grid("g:Integer, k, v:Integer", given), pivot, batch_sizes=SIZES) == expected
