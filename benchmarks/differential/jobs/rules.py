"""Judges a pair of outcomes. Each verdict that names a difference stands for a row of docs/differences.md."""

import contextlib
import itertools
from unittest.mock import patch

from benchmarks.differential.jobs.sides import run_pykitchen
from benchmarks.differential.rules import UNEXPLAINED
from pykitchen.engine import job
from pykitchen.entries.logic.set_variables import SetVariables
from pykitchen.values.batch import Batch


def _repeating_rows():
    def joined(own, branches, log):
        rows = [each.rows for each in (own, *branches) if len(each.rows)]
        counts = sum((branch.counts for branch in branches), own.counts)
        return usual(own, branches, log).but(rows=Batch.concat(rows or [own.rows]), counts=counts)

    usual = job.joined
    return patch.object(job, "joined", joined)


def _forgetting_failures():
    def joined(own, branches, log):
        return usual(own, [branch.but(unanswered=False) for branch in branches], log)

    usual = job.joined
    return patch.object(job, "joined", joined)


def _losing_defaults():
    def set_one(self, name, value, scope):
        usual(self, name, value, scope)
        parameters = self.context.as_caller(self.variables, passes_all=False).file.parameters
        if name in self.memory.to_reset and name in parameters:
            self.memory.to_reset[name] = parameters[name].given

    usual = SetVariables._set
    return patch.object(SetVariables, "_set", set_one)


FAULTS = {
    "Parallel branches repeat the incoming rows and counters": _repeating_rows,
    "A parallel branch's failure is lost behind an unconditional hop": _forgetting_failures,
    "Set variables, run again, loses a parameter's default": _losing_defaults,
}
"""Each patches a fault of Kettle's into pykitchen."""


def with_faults(nest, names):
    with contextlib.ExitStack() as stack:
        for name in names:
            stack.enter_context(FAULTS[name]())
        return run_pykitchen(nest)


def verdict(nest, kettle, ours):
    expected = kettle.seen(nest.is_parallel)
    if ours.seen(nest.is_parallel) == expected:
        return "agree"
    for name in FAULTS:
        if with_faults(nest, [name]).seen(nest.is_parallel) == expected:
            return name
    if with_faults(nest, FAULTS).seen(nest.is_parallel) == expected:
        return "Several of these faults"
    return UNEXPLAINED


def first_difference(nest, kettle):
    sides = (outcome.seen(nest.is_parallel) for outcome in (kettle, with_faults(nest, FAULTS)))
    pairs = itertools.zip_longest(*sides, fillvalue="(no line)")
    return next((f"Kettle:    {a}\npykitchen: {b}" for a, b in pairs if a != b), "It differs from run to run.")
