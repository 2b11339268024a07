"""The result of a check, for the terminal, for programs and for the browser."""

import json
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import Any

from pykitchen.core.redaction import without_passwords
from pykitchen.tools.check import Branch, FileReport, Kind, Problem, blockers, load
from pykitchen.tools.findings import Findings
from pykitchen.tools.graph import Note, picture
from pykitchen.tools.pages import render
from pykitchen.tools.verdicts import Judgement, Reason, Verdict

_MOST_SHOWN = 10
_MOST_REASONS = 3


def as_text(findings: Findings, everything: bool) -> str:
    """The hints are summed up and the reasons cut short, unless `everything` is wanted."""
    lines = list(_problems_by_file(findings.files) if everything else _hints_summed_up(findings.files))
    lines += _ranking("Blockers, by the number of files", blockers(findings.files), None)
    lines += _ranking("Needed, by the number of top-level files", findings.needs, None)
    for kind, reports in reversed(findings.groups.items()):
        if reports:
            lines += ["", f"Top-level {kind}:"]
            lines += [line for report in reversed(reports) for line in _verdict_lines(report, everything)]
    if connected := findings.connected:
        lines += ["", "Logins:"]
        lines += [f"  FAILED  {server}: {why}" if why else f"  ok  {server}" for server, why in connected.logins]
        lines += ["", "Missing tables and columns:" if connected.missing else "No table or column was found missing."]
        lines += [f"  {file} [{part}]: {message}" for file, part, message in connected.missing]
        for server, faults in connected.tested:
            lines += ["", f"Self-test of {server}: {'FAILED' if faults else 'all came back as written'}"]
            lines += [f"  {sample}, {write}: {message}" for sample, write, message in faults]
    supported = sum(report.supported for report in findings.files)
    lines += ["", f"{supported} of {len(findings.files)} files are supported."]
    lines += [f"{summary}." for summary in reversed(findings.summaries)]
    return without_passwords("\n".join(lines).lstrip("\n"))


def _verdict_lines(report: FileReport, everything: bool) -> Iterator[str]:
    yield f"  {report.judgement.verdict.value:<8} {report.path}"
    reasons = report.judgement.reasons
    shown = reasons if everything else reasons[:_MOST_REASONS]
    for reason in shown:
        yield f"{'':13}{'after a failure, ' if reason.after_failure else ''}{reason}"
    if len(reasons) > len(shown):
        yield f"{'':13}and {len(reasons) - len(shown)} more; --all lists them"


def _problems_by_file(reports: Sequence[FileReport]) -> Iterator[str]:
    for report in reports:
        if report.problems:
            yield str(report.path)
            yield from map(_problem_line, report.problems)


def _problem_line(problem: Problem) -> str:
    part = f" [{problem.part}]" if problem.part else ""
    return f"  {problem.kind.value}{part}: {problem.message}"


def _hints_summed_up(reports: Sequence[FileReport]) -> Iterator[str]:
    for kind in Kind:
        if not kind.blocks:
            title = f"{kind.value.capitalize()}, by the number of files"
            yield from _ranking(title, _files_by_message(reports, kind), _MOST_SHOWN)


def _files_by_message(reports: Sequence[FileReport], kind: Kind) -> list[tuple[str, int]]:
    counts: Counter[str] = Counter()
    for report in reports:
        messages = [problem.message for problem in report.problems if problem.kind == kind]
        counts.update(list(dict.fromkeys(messages)))
    return counts.most_common()


def _ranking(title: str, counted: list[tuple[str, int]], most: int | None) -> Iterator[str]:
    if counted:
        yield from ("", f"{title}:")
        yield from (f"{count:6}  {message}" for message, count in counted[:most])
        if most and len(counted) > most:
            yield f"        and {len(counted) - most} more; --all lists them"


def as_json(findings: Findings) -> str:
    result: dict[str, Any] = {
        "files": [_file_as_json(report) for report in findings.files],
        "jobs": [_verdict_as_json(report) for report in findings.top_level if report.is_job],
        "transformations": [_verdict_as_json(report) for report in findings.top_level if not report.is_job],
    }
    if connected := findings.connected:
        result["logins"] = [login._asdict() for login in connected.logins]
        result["missing"] = [{"path": file, "step": part, "message": text} for file, part, text in connected.missing]
        result["self_tests"] = [
            {"server": server, "faults": [fault._asdict() for fault in faults]} for server, faults in connected.tested
        ]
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


def _verdict_as_json(report: FileReport) -> dict[str, Any]:
    judgement = report.judgement
    return {
        "path": str(report.path),
        "verdict": judgement.verdict.value,
        "needs": judgement.needs,
        "reasons": list(map(_reason_as_json, judgement.reasons)),
    }


def _reason_as_json(reason: Reason) -> dict[str, Any]:
    return {
        "verdict": reason.verdict.value,
        "path": without_passwords(reason.file),
        "step": reason.part,
        "message": without_passwords(reason.message),
        "after_failure": reason.after_failure,
    }


def as_html(findings: Findings) -> str:
    numbers = {report.file: number for number, report in enumerate(findings.files)}
    names = {report.file: str(report.path) for report in findings.files}
    return render(
        "check.html",
        findings=findings,
        blockers=blockers(findings.files),
        verdicts=[verdict.value for verdict in reversed(Verdict)],
        numbers=numbers,
        name_of=lambda file: names.get(file, file),
        colour_of=_colour,
        below=lambda branch: _below(branch, set()),
        picture_of=_picture,
    )


def _colour(judgement: Judgement) -> str:
    """It is green only if all below it is."""
    if judgement.verdict.fails:
        return "bad"
    return "doubtful" if judgement.reasons else "good"


def _below(branch: Branch, seen: set[tuple[str, str]]) -> list[dict[str, Any]]:
    """What a file calls is shown under its first mention only, unless it fares otherwise at a later one."""
    shown: dict[tuple[str, str], dict[str, Any]] = {}
    for after_failure, called in sorted(branch.calls, key=lambda call: call.after_failure):
        key = called.file, str(called.judgement)
        if key not in shown:
            is_new = key not in seen
            seen.add(key)
            calls = _below(called, seen) if is_new else []
            shown[key] = {"branch": called, "after_failure": after_failure, "calls": calls}
    return list(shown.values())


def _picture(report: FileReport) -> str:
    if any(problem.kind == Kind.UNREADABLE for problem in report.problems):
        return ""
    definition, _ = load(report.path)
    notes = {problem.part: Note("bad", "unsupported") for problem in report.problems if problem.blocks}
    return picture(definition, notes)
