"""Compares one job: copies, three runs, the judging of what they leave, and the search for each difference's cause.

pykitchen runs between Kettle's two runs. So a clock that has moved on by its run also differs between Kettle's.
"""

import re
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path

from pykitchen.core import redaction, system
from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Level
from pykitchen.tools.compare import logs, passes, results
from pykitchen.tools.compare.engines import Engines
from pykitchen.tools.compare.findings import Cause, Comparison, Finding, Kind, Run, Status, Verdict
from pykitchen.tools.compare.judging import Judge
from pykitchen.tools.compare.progress import Progress
from pykitchen.tools.compare.rehearsal import Outcome, Rehearsal
from pykitchen.tools.compare.reports import without_secrets
from pykitchen.tools.compare.request import Options, Target
from pykitchen.tools.compare.results import Item
from pykitchen.tools.compare.scratch import scratch_in
from pykitchen.tools.compare.survey import Survey
from pykitchen.tools.compare.tracing import Tracer
from pykitchen.tools.compare.ways_out import Reach

_HELD_BACK = re.compile("Read-only file system|Network is unreachable")
_CUT_OFF = re.compile("Connection refused|UnknownHost|Unknown host|resol(?:ve|ution)|Could not connect", re.IGNORECASE)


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
        comparison.pykitchen, *comparison.kettle = map(_run_of, outcomes)
        comparison.findings = [_exit_codes(outcomes), *self._judged(self._items(outcomes))]
        if comparison.with_status(Status.DIFFERENT):
            self._explain(outcomes)
        self._conclude(outcomes)
        return comparison

    def _run_all(self, suffix: str, our_level: Level) -> list[Outcome]:
        """pykitchen's comes first in the list."""
        runs = {
            "kettle-1": (self._engines.kettle, Level.Basic),
            "pykitchen": (self._engines.pykitchen, our_level),
            "kettle-2": (self._engines.kettle, Level.Basic),
        }
        outcomes = {}
        for name, (engine, level) in runs.items():
            self._progress.begin(f"{self._target.name}: running {name}{suffix}")
            outcomes[name] = self._rehearsal.run(name + suffix, engine, level)
        return [outcomes.pop("pykitchen"), *outcomes.values()]

    def _items(self, outcomes: Sequence[Outcome]) -> list[Item]:
        stages = [outcome.stage for outcome in outcomes]
        tables = list(results.tables(self._start, stages))
        changed = [table for table, is_changed in tables if is_changed]
        self._comparison.unchanged_tables = len(tables) - len(changed)
        mirror = self._rehearsal.mirror
        unseen = [mirror.real(system.kettle_folder()), self._rehearsal.scratch.top]
        files = results.files(self._start, stages, self._rehearsal.stand_ins.files, unseen)
        return [*changed, *(file for file in files if not self._is_litter(file)), *results.mails(stages)]

    def _is_litter(self, file: Item) -> bool:
        """Java and Kettle leave caches and logs in the folders that all programs share."""
        mirror = self._rehearsal.mirror
        path = Path(file.name)
        if file.paths[0] or any(place.covers(path) or place.folder.is_relative_to(path) for place in mirror.places):
            return False
        return any(
            path.is_relative_to(folder) and _is_housekeeping(path.relative_to(folder)) for folder in mirror.crowded
        )

    def _judged(self, items: list[Item]) -> list[Finding]:
        sizes = (path.stat().st_size for item in items for path in item.paths if path and path.is_file())
        self._progress.begin(f"{self._target.name}: comparing", sum(sizes) * 4 // 3)
        return list(map(self._judge.judged, items))

    def _explain(self, outcomes: list[Outcome]) -> None:
        comparison = self._comparison
        traced: list[Outcome] = []
        taps = []
        failure = self._failure(outcomes)
        if self._options.traces and not failure and len({outcome.ending.code for outcome in outcomes}) == 1:
            taps = self._rehearsal.tap()
            traced = self._run_all("-traced", Level.Detailed) if taps else []
        if any(outcome.ending.code != outcomes[0].ending.code for outcome in traced):
            comparison.notes.append("The rows between the steps could not be written down: that changes the exit code")
            traced = []
        if traced:
            self._judge_again([*outcomes, *traced[1:]])
        differences = comparison.with_status(Status.DIFFERENT)
        tracer = Tracer(self._rehearsal.survey.uses, self._rehearsal.mirror, differences)
        if traced and differences:
            self._progress.begin(f"{self._target.name}: looking for the step")
            tracer.read(taps, [outcome.stage for outcome in traced], self._judge)
        for finding in differences:
            finding.cause = failure or tracer.cause(finding)

    def _judge_again(self, outcomes: list[Outcome]) -> None:
        """A race may have ended alike twice. Now there are four runs of Kettle to tell."""
        findings = self._comparison.findings
        places = {
            (each.kind, each.name): place for place, each in enumerate(findings) if each.status == Status.DIFFERENT
        }
        items = [item for item in self._items(outcomes) if (item.kind, item.name) in places]
        for finding in self._judged(items):
            findings[places[finding.kind, finding.name]] = finding

    def _failure(self, outcomes: Sequence[Outcome]) -> Cause | None:
        """The step that fails in one engine only."""
        ours, kettles = (logs.first_error(outcome.stage.log) for outcome in outcomes[:2])
        if any(ours) == any(kettles):
            return None
        engine = "pykitchen" if any(ours) else "Kettle"
        subject, message = ours if any(ours) else kettles
        for use in self._rehearsal.survey.uses:
            if use.part.name == subject:
                return Cause(str(use.definition.file), subject, f"It fails only with {engine}: {message}")
        return None

    def _conclude(self, outcomes: Sequence[Outcome]) -> None:
        comparison = self._comparison
        guard = self._rehearsal.guard
        comparison.notes += [*self._engines.notes, *self._rehearsal.stand_ins.notes]
        comparison.notes += [f"Allowed to reach outside: {way}" for way in guard.allowed]
        comparison.notes += [f"Kept inside the sandbox: {way}" for way in guard.held_back if Reach.NETWORK in way.reach]
        doubt = self._doubt(outcomes)
        for engine, run in {"Kettle": comparison.kettle[0], "pykitchen": comparison.pykitchen}.items():
            if run and run.first_error and run.first_error not in doubt:
                comparison.notes.append(f"{engine} logged an error: {run.first_error}")
        if comparison.with_status(Status.DIFFERENT):
            comparison.verdict = Verdict.DIFFERENT
            comparison.reason = doubt if comparison.kettle[0].exit_code == outcomes[0].ending.code else ""
        elif doubt:
            comparison.verdict = Verdict.UNPROVEN
            comparison.reason = doubt

    def _doubt(self, outcomes: Sequence[Outcome]) -> str:
        """Why equal results would prove little."""
        guard = self._rehearsal.guard
        if any(outcome.ending.code is None for outcome in outcomes):
            return "A run took longer than --timeout, and was ended."
        for outcome in outcomes if self._rehearsal.sandbox else ():
            line = logs.first_line(outcome.stage.log, _HELD_BACK)
            line = line or (logs.first_line(outcome.stage.log, _CUT_OFF) if guard.held_back else "")
            if line:
                return f"The sandbox held something back: {line}\nCopy a folder with --folder, or --allow a step."
        if failed := next((run for run in self._comparison.kettle if run.exit_code != 0), None):
            return f"Kettle fails on the copies, with exit code {failed.exit_code}: {failed.first_error}"
        has_written = any(finding.kind in (Kind.TABLE, Kind.FILE) for finding in self._comparison.findings)
        if (error := self._comparison.kettle[0].first_error) and not has_written:
            return f"Kettle logs an error on the copies, and writes nothing: {error}"
        return ""


def _is_housekeeping(path: Path) -> bool:
    names = r"hsperfdata_|karaf|vfs_cache|poifiles|sqlite-|kettle_|jetty|jansi|logs$|system$|\.(?:pentaho|java|cache)$"
    return bool(path.parts and re.match(names, path.parts[0]))


def _exit_codes(outcomes: Sequence[Outcome]) -> Finding:
    ours, *kettles = (outcome.ending.code for outcome in outcomes)
    summary = f"{' and '.join(map(str, dict.fromkeys(kettles)))} with Kettle, {ours} with pykitchen"
    status = Status.SAME if ours == kettles[0] else Status.DIFFERENT
    return Finding(Kind.EXIT_CODE, "", status if len(set(kettles)) == 1 else Status.NOT_COMPARABLE, summary)


def _run_of(outcome: Outcome) -> Run:
    subject, message = logs.first_error(outcome.stage.log)
    if outcome.ending.code and not message:
        message = logs.last_line(outcome.stage.log)
    return Run(outcome.ending.code, round(outcome.ending.seconds, 2), f"{subject}: {message}" if subject else message)
