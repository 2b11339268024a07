"""Judges a pair of outcomes. Each verdict that names a difference stands for a row of docs/differences.md."""

import itertools
import re
from typing import NamedTuple

from benchmarks.differential.database.generator import Scenario
from benchmarks.differential.database.sides import Outcome
from benchmarks.differential.rules import UNEXPLAINED


class Case(NamedTuple):
    scenario: Scenario
    kettle: Outcome
    ours: Outcome

    def __str__(self):
        lines = [f"{self.scenario.step['type']} on {self.scenario.table.dialect}"]
        for part in unequal_parts(self.kettle, self.ours):
            lines.append(f"{part}: {_first_difference(getattr(self.kettle, part), getattr(self.ours, part))}")
        for name, side in (("Kettle", self.kettle), ("pykitchen", self.ours)):
            if error := re.search(r"ERROR.*(\n.*){0,5}", side.log):
                words = re.sub(r"ERROR \(version.*?\) :|[\d/]+ [\d:]+ - \S+ -", "", error[0]).split()
                lines.append(f"{name}: {' '.join(words)[:200]}")
        return "\n    ".join(lines)


def unequal_parts(kettle, ours):
    """After a failure only the tables count: how far the other steps have got is a race."""
    parts = ["ok", "table", "audit"]
    if kettle.ok and ours.ok:
        parts += ["files", "counts", "next_keys"]
    return [part for part in parts if getattr(kettle, part) != getattr(ours, part)]


def verdict(case):
    if not unequal_parts(case.kettle, case.ours):
        return "agree" if case.kettle.ok else "fail, and leave the same tables"
    if _hides_failed_commit(case):
        return "A transactional transformation, a final commit that fails"
    return UNEXPLAINED


def _hides_failed_commit(case):
    """Kettle logs that the commit has failed, and reports success. Both sides leave the same tables."""
    is_logged = case.scenario.transactional and "Error committing connection" in case.kettle.log
    return is_logged and _only_kettle_succeeds(case)


def verdict_by_twin(case, twin, faults):
    """`twin` is the case of the scenario without these faults."""
    if verdict(twin) == UNEXPLAINED:
        return UNEXPLAINED
    if _hides_deferred_refusal(case, twin):
        return "Keyed writers with a commit size over 1, a deferred constraint"
    affected = set(unequal_parts(twin.ours, case.ours))
    if not case.ours.ok and not twin.ours.ok and any(fault.commits_each for fault in faults):
        affected -= {"table", "audit"}  # more is committed before the failure
    if any(all(part in fault.unaffected for fault in faults) for part in affected):
        return UNEXPLAINED
    return faults[0].name


def _hides_deferred_refusal(case, twin):
    """Both lose the group. Kettle reports success, though its twin shows that a row breaks the constraint."""
    is_deferred = any("initially deferred" in statement for statement in case.scenario.table.statements)
    is_broken = all("violates foreign key constraint" in side.log for side in (case.ours, twin.kettle))
    return is_deferred and is_broken and _only_kettle_succeeds(case)


def _only_kettle_succeeds(case):
    return case.kettle.ok and unequal_parts(case.kettle, case.ours) == ["ok"]


def _first_difference(theirs, ours):
    if isinstance(theirs, dict):
        name = next(name for name in theirs | ours if theirs.get(name) != ours.get(name))
        return f"{name}: {_first_difference(theirs.get(name, []), ours.get(name, []))}"
    if isinstance(theirs, list):
        pair = next(pair for pair in itertools.zip_longest(theirs, ours) if pair[0] != pair[1])
        return f"{len(theirs)} and {len(ours)} rows, {_first_difference(*pair)}"
    return f"{theirs!r} in Kettle, {ours!r} here"
