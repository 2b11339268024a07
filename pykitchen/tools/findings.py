"""All that one `check` has found."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass

from pykitchen.core.errors import KettleError
from pykitchen.repositories import Source
from pykitchen.tools import check, logins
from pykitchen.tools.check import FileReport
from pykitchen.tools.verdicts import Verdict


@dataclass(frozen=True)
class Findings:
    files: Sequence[FileReport]
    top_level: Sequence[FileReport]
    connected: logins.Connected | None = None

    @property
    def ok(self) -> bool:
        if any(report.judgement.verdict.fails for report in self.top_level):
            return False
        return self.connected is None or self.connected.ok

    @property
    def groups(self) -> dict[str, list[FileReport]]:
        """The top-level jobs, and the transformations that no job is known to call. The gravest come first."""
        ordered = sorted(self.top_level, key=lambda report: -report.judgement.verdict.rank)
        jobs = [report for report in ordered if report.is_job]
        return {"jobs": jobs, "transformations": [report for report in ordered if not report.is_job]}

    @property
    def summaries(self) -> list[str]:
        return [_summary(kind, reports) for kind, reports in self.groups.items() if reports]

    @property
    def needs(self) -> list[tuple[str, int]]:
        """Each thing to install, with the number of top-level files that wait for it."""
        return Counter(need for report in self.top_level for need in report.judgement.needs).most_common()


def _summary(kind: str, reports: Sequence[FileReport]) -> str:
    counts = Counter(report.judgement.verdict for report in reports)
    others = [f"{verdict.value}: {counts[verdict]}" for verdict in Verdict if counts[verdict] and verdict.rank]
    summary = f"{counts[Verdict.RUNS]} of {len(reports)} top-level {kind} will run"
    return f"{summary} ({', '.join(others)})" if others else summary


def findings_of(paths: list[Source], parameters: Mapping[str, str], connect: bool, self_test: bool) -> Findings:
    files = check.kettle_objects(paths)
    if not files:
        raise KettleError(f"There is no .kjb or .ktr file in {', '.join(map(str, paths))}")
    reports = check.check(files, parameters)
    top_level = check.top_level(reports, named=set(paths))
    connected = logins.connect([report.path for report in top_level], parameters, self_test) if connect else None
    return Findings(reports, top_level, connected)
