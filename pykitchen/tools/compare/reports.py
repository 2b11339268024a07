"""Compare's findings for the terminal, as JSON, and as a page."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import zip_longest
from typing import NamedTuple

import msgspec

from pykitchen.core import redaction
from pykitchen.tools.compare import table_files
from pykitchen.tools.compare.findings import Comparison, Finding, Kind, Status, Verdict
from pykitchen.tools.compare.rows import WHOLE_LINES
from pykitchen.tools.compare.surplus import Pair

MOST_LISTED = 30
"""On the terminal, of each status."""
_LONGEST_CELL = 500
_MOST_COLUMNS = 8
_WIDTH = 120


def without_secrets(comparison: Comparison) -> Comparison:
    """Call it in the environment that knows the job's passwords."""
    hide = redaction.redacted
    for run in filter(None, (*comparison.kettle, comparison.pykitchen)):
        run.first_error = hide(run.first_error)
    for finding in comparison.findings:
        finding.name = hide(finding.name)
        finding.examples = [Pair(*(_shown(row, finding.columns) for row in pair)) for pair in finding.examples]
        if finding.cause:
            finding.cause = replace(finding.cause, how=hide(finding.cause.how))
    return replace(comparison, reason=hide(comparison.reason), notes=list(map(hide, comparison.notes)))


def _shown(row: list[str] | None, columns: list[str]) -> list[str] | None:
    if row is None:
        return None
    cells = []
    for column, cell in zip(columns, row, strict=True):
        is_secret = redaction.names_a_password(column) or (redaction.names_a_secret(column) and not cell.isdigit())
        text = "***" if is_secret else redaction.redacted(cell)  # an account_key of digits is a warehouse's key
        cells.append("<null>" if cell == table_files.NULL else text)
    return cells


def as_json(comparisons: Sequence[Comparison]) -> str:
    jobs = msgspec.to_builtins(comparisons)
    for job in jobs:
        for finding in job["findings"]:
            finding["examples"] = [Pair(*pair)._asdict() for pair in finding["examples"]]
    return msgspec.json.format(msgspec.json.encode({"same": are_same(comparisons), "jobs": jobs})).decode()


def as_html(comparisons: Sequence[Comparison]) -> str:
    from pykitchen.tools.pages import render

    helpers = {"Status": Status, "described": described, "side_by_side": side_by_side, "times": times}
    return render("compare.html", comparisons=comparisons, **helpers)


def are_same(comparisons: Sequence[Comparison]) -> bool:
    return all(comparison.verdict == Verdict.SAME for comparison in comparisons)


def as_text(comparison: Comparison) -> str:
    lines = [f"{comparison.job}: {comparison.verdict.value.upper()}"]
    lines += [f"  {line}" for line in (*comparison.reason.splitlines(), times(comparison)) if line]
    for status in Status:
        findings = comparison.with_status(status)
        for finding in findings[:MOST_LISTED]:
            lines += _lines_of(finding)
        if len(findings) > MOST_LISTED:
            lines.append(f"  {status.value:<15}and {len(findings) - MOST_LISTED:,} more")
    if comparison.unchanged_tables:
        lines.append(f"  {'unchanged':<15}{_counted(comparison.unchanged_tables, 'table')}")
    lines += [f"  Note: {note}" for note in comparison.notes]
    return "\n".join(map(_printable, lines))


def _lines_of(finding: Finding) -> Iterator[str]:
    title = f"{finding.kind.value} {finding.name}".rstrip()
    yield f"  {finding.status.value:<15}{title}: {described(finding)}"
    if cause := finding.cause:
        yield f"      [{cause.step}] in {cause.file}. {cause.how}"
        if cause.on_purpose:
            yield f"      This difference is deliberate: {cause.on_purpose}"
    if finding.examples:
        yield from _aligned(side_by_side(finding, _MOST_COLUMNS, _WIDTH // min(len(finding.columns), 4)))


def _aligned(shown: "SideBySide") -> Iterator[str]:
    """A star marks a cell that differs."""
    rows = [["", *(f" {name}" for name in shown.columns)]]
    for row in shown.rows:
        rows.append([row.engine, *(("*" if cell.differs else " ") + cell.text for cell in row.cells)])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    for cells in rows:
        yield "      " + " ".join(map(str.ljust, cells, widths)).rstrip()


def _printable(text: str) -> str:
    return "".join(sign if sign.isprintable() else repr(sign)[1:-1] for sign in text)


def times(comparison: Comparison) -> str:
    if not comparison.pykitchen:
        return ""
    of_kettle = " and ".join(f"{run.seconds:,.1f} s" for run in comparison.kettle[:2])
    where = "in a sandbox" if comparison.sandboxed else "without a sandbox"
    return f"Kettle took {of_kettle}, pykitchen {comparison.pykitchen.seconds:,.1f} s, {where}"


def described(finding: Finding) -> str:
    parts = []
    if finding.kettle_rows is not None:
        unit = "row" if finding.kind == Kind.TABLE else "line"
        parts.append(_counted(finding.kettle_rows, unit))
        if finding.pykitchen_rows != finding.kettle_rows:
            parts[0] += f" with Kettle, {finding.pykitchen_rows:,} with pykitchen"
    if finding.summary:
        parts.append(finding.summary)
    if finding.not_comparable:
        parts.append(f"not comparable, since Kettle's own runs differ: {_left_out(finding)}")
    return "; ".join(parts)


def _left_out(finding: Finding) -> str:
    columns: dict[str, list[str]] = defaultdict(list)
    for column, what in finding.not_comparable.items():
        columns[what] += [] if column in ("", *WHOLE_LINES.columns) else [column]
    return ", ".join(f"{what} in {', '.join(names)}" if names else what for what, names in columns.items())


def _counted(count: int, unit: str) -> str:
    return f"{count:,} {unit}" if count == 1 else f"{count:,} {unit}s"


class Cell(NamedTuple):
    text: str
    differs: bool


class ShownRow(NamedTuple):
    engine: str
    cells: list[Cell]


class SideBySide(NamedTuple):
    columns: list[str]
    rows: list[ShownRow]


def side_by_side(finding: Finding, most_columns: int | None = None, longest: int = _LONGEST_CELL) -> SideBySide:
    """Of a wide table, the columns that differ are kept first."""
    differing = [_differing(finding, pair) for pair in finding.examples]
    anywhere = set[int]().union(*differing)
    kept = sorted(sorted(range(len(finding.columns)), key=lambda position: position not in anywhere)[:most_columns])
    rows = []
    for pair, differs in zip(finding.examples, differing, strict=True):
        for engine, row, other in (("Kettle", pair.kettle, pair.pykitchen), ("pykitchen", pair.pykitchen, pair.kettle)):
            if row is not None:
                texts = (_cut(row[position], other[position] if other else "", longest) for position in kept)
                cells = [
                    Cell(_printable(text), position in differs) for position, text in zip(kept, texts, strict=True)
                ]
                rows.append(ShownRow(engine if other else f"only {engine}", cells))
    return SideBySide([finding.columns[position] for position in kept], rows)


def _differing(finding: Finding, pair: Pair) -> set[int]:
    if not (pair.kettle and pair.pykitchen):
        return set()
    unequal = {position for position, cell in enumerate(pair.kettle) if cell != pair.pykitchen[position]}
    return {position for position in unequal if finding.columns[position] not in finding.not_comparable} or unequal


def _cut(text: str, other: str, longest: int) -> str:
    """Around the place where it parts from the other side's."""
    if len(text) <= longest:
        return text
    pairs = zip_longest(text, other) if other else ()
    parting = next((place for place, (one, two) in enumerate(pairs) if one != two), 0)
    start = max(parting - longest // 2, 0)
    return ("…" if start else "") + text[start : start + longest] + ("…" if start + longest < len(text) else "")
