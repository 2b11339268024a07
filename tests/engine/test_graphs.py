"""Random graphs that split and rejoin, with queues that hold one batch: none hangs, and no row is lost."""

import random
from collections import Counter

import pytest

from tests.support.kettle import grid, run, step, transformation, tuples

ROWS = 24


def random_graph(dice):
    """The steps, the hops, and the rows that must arrive. Each kind of step reads its inputs in another order."""
    steps, hops = [grid("k:Integer", range(ROWS), "s0", distribute=False)], []
    flows = {"s0": Counter(range(ROWS))}
    for number in range(1, dice.randint(4, 11)):
        name, earlier = f"s{number}", list(flows)
        a, b = dice.sample(earlier, 2) if number > 1 else ("s0", None)
        key = {"field": {"name": "k", "ascending": True}}
        waited = {"step": {"name": dice.choice(earlier)}}
        kinds = [
            ("Dummy", [a], flows[a], {}),
            ("SortRows", [a], flows[a], {"fields": key}),
            ("BlockingStep", [a], flows[a], {"pass_all_rows": True}),
            ("BlockUntilStepsFinish", [a], flows[a], {"steps": waited}),
            ("SimpleMapping", [a], flows[a], {"filename": "inner.ktr"}),
        ]
        if b:
            both, lookup = flows[a] + flows[b], {"from": b, "lookup": {"key": {"name": "k", "field": "k"}}}
            kinds += 2 * [
                ("Dummy", [a, b], both, {}),
                ("Append", [a, b], both, {"head_name": a, "tail_name": b}),
                ("SortedMerge", [a, b], both, {"fields": key}),
                ("StreamLookup", [a, b], flows[a], lookup),
                ("MergeRows", [a, b], flows[a] | flows[b], {"reference": a, "compare": b, "keys": {"key": "k"}}),
            ]
        kind, inputs, flows[name], settings = dice.choice(kinds)
        last = f"{name} diff" if kind == "MergeRows" else name
        steps.append(step(kind, last, distribute=False, **settings))
        hops += [f"{source} > {last}" for source in inputs]
        if kind == "MergeRows":
            steps.append(step("SelectValues", name, distribute=False, fields={"field": {"name": "k"}}))
            hops.append(f"{last} > {name}")
    ends = dice.sample(list(flows), 3)
    steps += [step("PrioritizeStreams", "end", steps={"step": [{"name": n} for n in ends]}), step("RowsToResult")]
    hops += [*(f"{name} > end" for name in ends), "end > RowsToResult"]
    dice.shuffle(hops)
    return steps, hops, sum((flows[name] for name in ends), Counter())


@pytest.mark.parametrize("seed", range(40))
def test_no_graph_hangs(monkeypatch, within_a_minute, seed):
    monkeypatch.setenv("PYKITCHEN_HOP_BYTES", "1")
    monkeypatch.setattr("pykitchen.engine.hops.STALL_SECONDS", 3600)
    transformation(step("MappingInput"), step("Dummy"), step("MappingOutput"), path="inner.ktr")
    steps, hops, expected = random_graph(random.Random(seed))
    outcome = within_a_minute(run, transformation(*steps, hops=hops), 1 + seed % 3)
    assert Counter(key for (key,) in tuples(outcome)) == expected


@pytest.mark.parametrize("seed", range(20))
def test_no_graph_hangs_when_a_step_fails(monkeypatch, within_a_minute, seed):
    monkeypatch.setenv("PYKITCHEN_HOP_BYTES", "1")
    transformation(step("MappingInput"), step("Dummy"), step("MappingOutput"), path="inner.ktr")
    dice = random.Random(seed)
    steps, hops, _ = random_graph(dice)
    failing = step("Abort", row_threshold=dice.randrange(ROWS))
    path = transformation(*steps, failing, hops=[*hops, f"s{dice.randrange(4)} > Abort"])
    assert not within_a_minute(run, path, 2).ok
