"""Compares one job: copies, three runs, the judging of what they leave, and the search for each difference's cause.

pykitchen runs between Kettle's two runs. So a clock that has moved on by its run also differs between Kettle's.
"""

from collections.abc import Sequence
from contextlib import suppress

from pykitchen.core import redaction
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level
from pykitchen.tools.compare import conclusion, logs, passes, results
from pykitchen.tools.compare.engines import Engine, Engines
from pykitchen.tools.compare.findings import Cause, Comparison, Finding, Status, Verdict
from pykitchen.tools.compare.judging import Judge
from pykitchen.tools.compare.progress import Progress
from pykitchen.tools.compare.rehearsal import Outcome, Rehearsal
from pykitchen.tools.compare.reports import without_secrets
from pykitchen.tools.compare.request import Options, Target
from pykitchen.tools.compare.results import Item
from pykitchen.tools.compare.scratch import scratch_in
from pykitchen.tools.compare.survey import Survey
from pykitchen.tools.compare.tracing import Tracer


def compare(target: Target, options: Options, progress: Progress) -> Comparison:
    engines = Engines(options.kettle, target.program)
    with engines.environment.entered():
        for name, value in target.parameters.items():
            if redaction.names_a_secret(name):
                redaction.remember(value)
        try:
            comparison = _compared(target, options, engines, progress)
        except (KettleError, OSError) as error:
            comparison = Comparison(target.name, Verdict.REFUSED, describe(error))
        comparison.parameters = {name: redaction.shown_value(name, value) for name, value in target.parameters.items()}
        return without_secrets(comparison)


def _compared(target: Target, options: Options, engines: Engines, progress: Progress) -> Comparison:
    progress.begin(f"{target.name}: copying")
    survey = Survey(target, options.assumed)
    with scratch_in(options.scratch, options.keeps_scratch) as scratch:
        rehearsal = Rehearsal(target, survey, options, scratch)
        rehearsal.prepare()
        try:
            comparison = _Comparing(target, options, engines, rehearsal, progress).carry_out()
        finally:
            with suppress(KettleError):  # what is left bears the mark, so the next compare drops it
                rehearsal.stand_ins.clear()
    if options.keeps_scratch:
        comparison.notes.append(f"The copies, logs and results are kept in {scratch.private}")
    if comparison.verdict == Verdict.SAME:
        passes.record(survey.definitions)
    else:
        passes.forget(survey.definition)
    return comparison


class _Comparing:
    def __init__(
        self, target: Target, options: Options, engines: Engines, rehearsal: Rehearsal, progress: Progress
    ) -> None:
        self._target = target
        self._options = options
        self._rehearsal = rehearsal
        self._progress = progress
        self._engines = engines
        self._judge = Judge(rehearsal.scratch.private, progress.advance)
        self._start = rehearsal.run("before", None).stage
        self._comparison = Comparison(target.name, Verdict.SAME, sandboxed=rehearsal.sandbox is not None)

    def carry_out(self) -> Comparison:
        comparison = self._comparison
        outcomes = self._run_all("", Level.Basic)
        self._judge_all(outcomes)
        if any(finding.is_rearranged for finding in comparison.findings):  # a race may have ended alike twice
            outcomes += [self._run(f"kettle-{number}", self._engines.kettle) for number in (3, 4)]
            self._judge_all(outcomes)
        if differences := comparison.with_status(Status.DIFFERENT):
            self._explain(differences, outcomes)
        comparison.pykitchen, *comparison.kettle = map(conclusion.run_of, outcomes)
        comparison.notes += [*self._engines.notes, *self._rehearsal.stand_ins.notes]
        conclusion.conclude(comparison, outcomes, self._rehearsal.guard)
        return comparison

    def _run_all(self, suffix: str, our_level: Level) -> list[Outcome]:
        """pykitchen's comes first in the list."""
        first = self._run(f"kettle-1{suffix}", self._engines.kettle)
        ours = self._run(f"pykitchen{suffix}", self._engines.pykitchen, our_level)
        return [ours, first, self._run(f"kettle-2{suffix}", self._engines.kettle)]

    def _run(self, name: str, engine: Engine, level: Level = Level.Basic) -> Outcome:
        self._progress.begin(f"{self._target.name}: running {name}")
        return self._rehearsal.run(name, engine, level)

    def _judge_all(self, outcomes: Sequence[Outcome]) -> None:
        items = self._items(outcomes)
        sizes = (path.stat().st_size for item in items for path in item.paths if path and path.is_file())
        self._progress.begin(f"{self._target.name}: comparing", sum(sizes) * 4 // 3)  # Kettle's first is read twice
        self._comparison.findings = [conclusion.exit_codes(outcomes), *map(self._judge.judged, items)]

    def _items(self, outcomes: Sequence[Outcome]) -> list[Item]:
        stages = [outcome.stage for outcome in outcomes]
        tables = list(results.tables(self._start, stages))
        changed = [table for table, is_changed in tables if is_changed]
        self._comparison.unchanged_tables = len(tables) - len(changed)
        files = results.files(self._start, stages, self._rehearsal.mirror, self._rehearsal.stand_ins.files)
        return [*changed, *files, *results.mails(stages)]

    def _explain(self, differences: list[Finding], outcomes: list[Outcome]) -> None:
        tracer = Tracer(self._rehearsal.survey.uses, self._rehearsal.mirror, differences)
        failure = self._failure(outcomes)
        if self._options.traces and not failure and (taps := self._rehearsal.tap()):
            traced = self._run_all("-traced", Level.Detailed)
            if all(map(_end_alike, traced, outcomes)):
                self._progress.begin(f"{self._target.name}: looking for the step")
                tracer.read(taps, [outcome.stage for outcome in traced], self._judge)
            else:
                self._comparison.notes.append("The steps' rows could not be written down without changing the run")
        for finding in differences:
            finding.cause = failure or tracer.cause(finding)

    def _failure(self, outcomes: Sequence[Outcome]) -> Cause | None:
        """The step that fails in one engine only."""
        ours, kettles = outcomes[:2]
        if _end_alike(ours, kettles):
            return None
        engine, failed = max(("pykitchen", ours), ("Kettle", kettles), key=lambda each: _trouble(each[1]))
        subject, message = logs.first_error(failed.stage.log)
        for use in self._rehearsal.survey.uses:
            if use.part.name == subject:
                return Cause(str(use.definition.file), subject, f"It fails only with {engine}: {message}")
        return None


def _end_alike(one: Outcome, other: Outcome) -> bool:
    return _trouble(one) == _trouble(other)


def _trouble(outcome: Outcome) -> tuple[bool, bool]:
    """Whether it has failed, and whether it has logged an error."""
    return outcome.ending.code != 0, any(logs.first_error(outcome.stage.log))
