"""The result of a check, for the terminal, for programs and for the browser."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.core.redaction import without_passwords
from pykitchen.tools.check import FileReport, Kind, blockers, load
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
            lines += [f"  {p.kind.value}{f' [{p.part}]' if p.part else ''}: {p.message}" for p in shown]
    if not everything:
        for kind in list(Kind)[2:]:
            found = Counter(m for r in reports for m in dict.fromkeys(p.message for p in r.problems if p.kind == kind))
            lines += _ranking(kind.value.capitalize(), found.most_common(), _MOST_SHOWN)
    lines += _ranking("Blockers", blockers(reports), None)
    if logins:
        lines += [
            "",
            "Logins:",
            *(f"  {'FAILED' if why else 'ok'}  {name}{f': {why}' if why else ''}" for name, why in logins),
        ]
    lines += ["", f"{sum(report.supported for report in reports)} of {len(reports)} files are supported."]
    return without_passwords("\n".join(lines).lstrip("\n"))


def _ranking(title: str, counted: list[tuple[str, int]], most: int | None) -> Iterator[str]:
    if counted:
        yield from ("", f"{title}, by the number of files:")
        yield from (f"{count:6}  {message}" for message, count in counted[:most])
        if most and len(counted) > most:
            yield f"        and {len(counted) - most} more; --all lists them"


def as_json(reports: Sequence[FileReport], logins: Logins) -> str:
    files = [
        {
            "path": str(report.path),
            "supported": report.supported,
            "problems": [
                {"kind": p.kind.value, "step": p.part, "message": without_passwords(p.message), "blocks": p.blocks}
                for p in report.problems
            ],
        }
        for report in reports
    ]
    tried = {"logins": [{"server": name, "error": why} for name, why in logins]} if logins else {}
    return json.dumps({"files": files, **tried}, indent=1)


def as_html(reports: Sequence[FileReport], logins: Logins) -> str:
    numbers = {str(report.path.absolute()): number for number, report in enumerate(reports)}
    called = {path for report in reports for path in report.calls}
    seen: set[str] = set()

    def branch(path: str) -> dict[str, Any]:
        """What a file calls is shown under its first mention only."""
        number, first = numbers.get(path), path not in seen
        seen.add(path)
        calls = dict.fromkeys(reports[number].calls) if first and number is not None else {}
        return {"path": path, "number": number, "calls": list(map(branch, calls))}

    tree = [branch(path) for path in sorted(numbers, key=called.__contains__) if path not in seen]
    pictures = [_picture(report) for report in reports]
    return render(
        "check.html", reports=reports, pictures=pictures, tree=tree, blockers=blockers(reports), logins=logins
    )


def _picture(report: FileReport) -> str:
    if any(problem.kind == Kind.UNREADABLE for problem in report.problems):
        return ""
    return picture(load(report.path)[0], {p.part: Note("bad", "unsupported") for p in report.problems if p.blocks})
