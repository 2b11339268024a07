"""Judges a pair of outcomes. Each verdict that names a difference stands for a row of docs/differences.md."""

import itertools
import re
from typing import NamedTuple

from benchmarks.differential.database.generator import Scenario
from benchmarks.differential.database.sides import Outcome
from benchmarks.differential.rules import UNEXPLAINED

GAPS = "PostgreSQL, a value that does not fit its column: the gap in generated keys"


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
    if not unequal_parts(*_without_gaps(case)):
        return GAPS
    return UNEXPLAINED


def verdict_by_twin(case, twin, faults):
    """`twin` is the case of the scenario without these faults."""
    if verdict(twin) == UNEXPLAINED:
        return UNEXPLAINED
    affected = set(unequal_parts(twin.ours, case.ours))
    if not case.ours.ok and not twin.ours.ok and "commit" in faults[0].settings:
        affected -= {"table", "audit"}  # more is committed before the failure
    if any(all(part in fault.unaffected for fault in faults) for part in affected):
        return UNEXPLAINED
    return faults[0].name


def _without_gaps(case):
    """The outcomes with their generated keys counted through, if only rows that do not fit can have made the gaps.

    PostgreSQL finds such a value before it draws a key if it plans the statement for that value, and afterwards if it
    has come to use a general plan, as it may for a statement that JDBC has prepared.
    """
    table = case.scenario.table
    misfits = sum(any(row[column.name] in column.kind.bad for column in table.columns) for row in case.scenario.rows)
    if not table.is_postgresql or table.name not in case.kettle.next_keys:
        return case.kettle, case.ours
    if not 0 < case.kettle.next_keys[table.name] - case.ours.next_keys[table.name] <= misfits:
        return case.kettle, case.ours
    step = case.scenario.step
    passes_keys = step.get("return_keys") or step["type"] == "CombinationLookup"
    return [_renumbered(side, table.name, passes_keys) for side in (case.kettle, case.ours)]


def _renumbered(outcome, table, passes_keys):
    """The key is the first value of a table's row, and the last of a row that is passed on."""
    rows = [row.partition("|") for row in outcome.tables[table]]
    ranks = {key: str(rank) for rank, key in enumerate(sorted((key for key, _, _ in rows), key=int))}
    files = dict(outcome.files)
    if passes_keys:
        lines = (line.rpartition("|") for line in files.get("passed.txt", []))
        files["passed.txt"] = [f"{rest}|{ranks.get(key.strip(), key)}" for rest, _, key in lines]
    tables = outcome.tables | {table: sorted(f"{ranks[key]}|{rest}" for key, _, rest in rows)}
    return outcome._replace(tables=tables, files=files, next_keys=outcome.next_keys | {table: 0})


def _first_difference(theirs, ours):
    if isinstance(theirs, dict):
        name = next(name for name in theirs | ours if theirs.get(name) != ours.get(name))
        return f"{name}: {_first_difference(theirs.get(name, []), ours.get(name, []))}"
    if isinstance(theirs, list):
        pair = next(pair for pair in itertools.zip_longest(theirs, ours) if pair[0] != pair[1])
        return f"{len(theirs)} and {len(ours)} rows, {_first_difference(*pair)}"
    return f"{theirs!r} in Kettle, {ours!r} here"
