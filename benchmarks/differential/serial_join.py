"""A merge join that trusts the order of its inputs, as Kettle's does."""

import itertools

import polars as pl

from pykitchen.api import Batch, Trim, Type
from pykitchen.steps.sorting.merge_join import Kind
from pykitchen.values.keys import order_key, under


def run(usual, self):
    """It takes over only where a key is trimmed, since all other inputs are generated in order."""
    s = self.settings
    left, right = (Batch.concat(list(self.read(name))) for name in (s.left, s.right))
    rules = [left[name].field for name in s.left_keys] if len(left) else []
    if not any(rule.type == Type.STRING and rule.trim != Trim.NONE for rule in rules):
        self.read = lambda name: iter([left if name == s.left else right])
        yield from usual(self)
        return
    ones, others = _ranks(left, s.left_keys, rules), _ranks(right, s.right_keys, rules)
    own = _ranks(right, s.right_keys, [right[name].field for name in s.right_keys])
    pairs, a, b = [], 0, 0
    while a < len(ones) or b < len(others):
        if b == len(others) or (a < len(ones) and ones[a] < others[b]):
            pairs, a = pairs + [(a, None)] * (s.kind in (Kind.LEFT, Kind.FULL)), a + 1
        elif a == len(ones) or ones[a] > others[b]:
            pairs, b = pairs + [(None, b)] * (s.kind in (Kind.RIGHT, Kind.FULL)), b + 1
        else:
            runs = _run(ones, a), _run(own, b)
            pairs, a, b = [*pairs, *itertools.product(*runs)], runs[0].stop, runs[1].stop
    rows = pl.DataFrame(pairs, {"a": pl.UInt32, "b": pl.UInt32}, orient="row")
    yield left.take(rows["a"]).add(*right.take(rows["b"]).columns)


def _ranks(batch, names, rules):
    keys = (order_key(under(rule, batch[name])) for name, rule in zip(names, rules, strict=True))
    return list(zip(*([(value is not None, value) for value in key] for key in keys), strict=True))


def _run(ranks, start):
    return range(start, next((n for n in range(start, len(ranks)) if ranks[n] != ranks[start]), len(ranks)))
