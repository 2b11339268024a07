"""The result of a check, for the terminal, for programs and for the browser."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.core.redaction import without_passwords
from pykitchen.tools.check import FileReport, Kind, Problem, blockers, load
from pykitchen.tools.graph import Note, picture
from pykitchen.tools.pages import render

Logins = Sequence[tuple[str, str | None]]

_MOST_SHOWN = 10


def as_text(reports: Sequence[FileReport], logins: Logins, everything: bool) -> str:
    """Lists what blocks each file. The rest is summed up, unless `everything` is wanted."""
    lines = []
    for report in reports:
        if shown := [problem for problem in report.problems if everything or problem.blocks]:
            lines.append(f"{report.path}")
            lines += map(_problem_line, shown)
    if not everything:
        for kind in Kind:
            if not kind.blocks:
                lines += _ranking(kind.value.capitalize(), _files_by_message(reports, kind), _MOST_SHOWN)
    lines += _ranking("Blockers", blockers(reports), None)
    if logins:
        lines += ["", "Logins:"]
        lines += [f"  FAILED  {name}: {why}" if why else f"  ok  {name}" for name, why in logins]
    lines += ["", f"{sum(report.supported for report in reports)} of {len(reports)} files are supported."]
    return without_passwords("\n".join(lines).lstrip("\n"))


def _problem_line(problem: Problem) -> str:
    part = f" [{problem.part}]" if problem.part else ""
    return f"  {problem.kind.value}{part}: {problem.message}"


def _files_by_message(reports: Sequence[FileReport], kind: Kind) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for report in reports:
        messages = [problem.message for problem in report.problems if problem.kind == kind]
        counts.update(list(dict.fromkeys(messages)))
    return counts.most_common()


def _ranking(title: str, counted: list[tuple[str, int]], most: int | None) -> Iterator[str]:
    if counted:
        yield from ("", f"{title}, by the number of files:")
        yield from (f"{count:6}  {message}" for message, count in counted[:most])
        if most and len(counted) > most:
            yield f"        and {len(counted) - most} more; --all lists them"


def as_json(reports: Sequence[FileReport], logins: Logins) -> str:
    result: dict[str, Any] = {"files": [_file_as_json(report) for report in reports]}
    if logins:
        result["logins"] = [{"server": name, "error": why} for name, why in logins]
    return json.dumps(result, indent=1)


def _file_as_json(report: FileReport) -> dict[str, Any]:
    problems = [
        {
            "kind": problem.kind.value,
            "step": problem.part,
            "message": without_passwords(problem.message),
            "blocks": problem.blocks,
        }
        for problem in report.problems
    ]
    return {"path": str(report.path), "supported": report.supported, "problems": problems}


def as_html(reports: Sequence[FileReport], logins: Logins) -> str:
    numbers = {str(report.path.absolute()): number for number, report in enumerate(reports)}
    called = {path for report in reports for path in report.calls}
    seen: set[str] = set()

    def branch(path: str) -> dict[str, Any]:
        """What a file calls is shown under its first mention only."""
        number = numbers.get(path)
        first = path not in seen
        seen.add(path)
        calls = dict.fromkeys(reports[number].calls) if first and number is not None else {}
        return {"path": path, "number": number, "calls": list(map(branch, calls))}

    uncalled_first = sorted(numbers, key=lambda path: path in called)
    tree = [branch(path) for path in uncalled_first if path not in seen]
    pictures = [_picture(report) for report in reports]
    return render(
        "check.html", reports=reports, pictures=pictures, tree=tree, blockers=blockers(reports), logins=logins
    )


def _picture(report: FileReport) -> str:
    if any(problem.kind == Kind.UNREADABLE for problem in report.problems):
        return ""
    definition, _ = load(report.path)
    notes = {problem.part: Note("bad", "unsupported") for problem in report.problems if problem.blocks}
    return picture(definition, notes)
