"""Resumes a failed job by walking it again, with noted results standing in for the entries that had finished."""

import sqlite3
import threading
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass, field
from functools import partial
from typing import Any, NamedTuple, Self
from weakref import WeakSet

from pykitchen.core.errors import KettleError, describe
from pykitchen.core.log import Log
from pykitchen.core.variables import Variables
from pykitchen.engine.execution import Execution, Hook
from pykitchen.engine.namespaces import Memory
from pykitchen.engine.plan import plan_of
from pykitchen.engine.result import Result
from pykitchen.model.definitions import Definition, Job, Part, Transformation
from pykitchen.watchers.history import doubts, journal, store
from pykitchen.watchers.history.doubts import Resume
from pykitchen.watchers.history.journal import Journal, refusal
from pykitchen.watchers.history.leftovers import Leftovers
from pykitchen.watchers.history.note import Note, Recollection

MOST_NOTES = 200_000
"""A job that has run more entries than this cannot be resumed."""


class _Visit(NamedTuple):
    """An entry while it runs."""

    path: str
    previous: Result
    variables: list[Variables]
    harmless: set[bool]
    """The verdicts on the transformations that it has run."""
    sub_jobs: list[int]
    repeats: Recollection | None
    """It had finished, and runs again only for its passwords."""
    leftovers: Leftovers


@dataclass
class _Walk:
    """One run of one job."""

    path: str
    visits: Counter[Part] = field(default_factory=Counter)
    failures: dict[Part, list[str]] = field(default_factory=dict)
    """For each failed entry: its path, and those of the entries that have handled the failure. All are to be redone."""
    since_false: list[str] = field(default_factory=list)
    """The last entry that turned the result false, and those after it. Without an error, a failure began there."""
    leftovers: dict[str, Leftovers] = field(default_factory=dict)
    """Of each entry's latest run, by its name."""


class Resumer(Hook):
    def __init__(self, journal: Journal, resuming: bool, log: Log) -> None:
        self._journal: Journal | None = journal
        self._resuming = resuming
        self._log = log
        self._walks: dict[Execution[Any], _Walk] = {}
        self._visits: dict[int, list[_Visit]] = {}
        """By thread, innermost last."""
        self._leftovers: dict[Execution[Any], Leftovers] = {}
        """For each file that is not walked: those of the entry that it runs for."""
        self._files = WeakSet[Definition]()
        """An injected template is a new one each time."""
        self._notes = 0
        self._noting = True
        self._lock = threading.RLock()

    @classmethod
    def hooked_into(cls, execution: Execution[Any], resume: Resume | None, log: Log, number: int | None) -> Self | None:
        """Raises only if it is to `resume`, and cannot. `number` is this run's, in the history."""
        try:
            resumer = cls(_journal(execution, resume, number), resume is not None, log)
        except (KettleError, OSError, sqlite3.Error) as error:
            if resume:
                raise KettleError(describe(error)) from None
            return None
        execution.run.hooks.append(resumer)
        execution.run.resumes = resume is not None
        return resumer

    def close(self, succeeded: bool) -> None:
        with self._lock:
            journal = self._journal
            self._journal = None
            if journal:
                with suppress(Exception):
                    journal.close(keep=self._noting and not succeeded)

    def began(self, execution: Execution[Any]) -> None:
        with self._guarded():
            if self._journal and execution.definition not in self._files:
                self._files.add(execution.definition)
                self._journal.note_file(execution.definition.file)
            if isinstance(execution.definition, Job):
                if execution.call.parent is None:
                    self._walks[execution] = _Walk("")
                elif visits := self._visits.get(threading.get_ident()):  # not one that a step runs
                    visits[-1].sub_jobs.append(0)
                    self._walks[execution] = _Walk(f"{visits[-1].path}/{len(visits[-1].sub_jobs)}")
            elif visits := self._visits.get(threading.get_ident()):
                harmless = visits[-1].harmless
                if False not in harmless:
                    harmless.add(_is_harmless(execution))
            if execution not in self._walks and (leftovers := self._of_caller(execution)):
                self._leftovers[execution] = leftovers
                leftovers.watch(execution, _steps(execution))

    def sent_away(self, execution: Execution[Any]) -> None:
        with self._guarded():
            if leftovers := self._of_caller(execution):
                leftovers.add_unseen(execution)

    def ended(self, execution: Execution[Any], result: Result) -> None:
        with self._guarded():
            if leftovers := self._leftovers.pop(execution, None):
                leftovers.settle(execution, _steps(execution), result.ok)
            walk = self._walks.pop(execution, None)
            if self._journal and walk and not result.ok and not walk.failures:
                self._journal.mark(walk.since_false, redo=True)

    def recalled(self, job: Execution[Any], entry: Part, previous: Result) -> Result | None:
        with self._lock:
            if not self._journal or (walk := self._walks.get(job)) is None:
                if leftovers := self._leftovers.get(job):
                    self._watch(leftovers, job, entry)
                return None
            walk.visits[entry] += 1
            path = f"{walk.path}/{list(job.definition.hops).index(entry)}.{walk.visits[entry]}"
            found = self._journal.recall(path, previous, job.variables) if self._resuming else None
            if found and found.is_whole:
                _apply(found, job)
                job.namespace.memories[entry.name] = found.memory or Memory()
                job.log.basic(f"Entry [{entry.name}] finished in the run that is resumed")
                return found.result
            if found:
                job.log.basic(f"Entry [{entry.name}] had finished, and runs again for the passwords that it gives")
            before = [space.copy() for space in job.variable_spaces()]
            leftovers = Leftovers(partial(self._save_leftovers, path, entry.name), self._guard)
            walk.leftovers[entry.name] = leftovers
            visit = _Visit(path, previous, before, set(), [], found, leftovers)
            self._visits.setdefault(threading.get_ident(), []).append(visit)
            self._watch(leftovers, job, entry)
            return None

    def entry_ended(self, job: Execution[Any], entry: Part, result: Result) -> None:
        with self._guarded():
            if leftovers := self._leftovers.get(job):
                leftovers.settle(job, [entry], result.ok)
            if not self._journal or (walk := self._walks.get(job)) is None:
                return
            visit = self._visits[threading.get_ident()].pop()
            if not self._visits[threading.get_ident()]:
                del self._visits[threading.get_ident()]
            if visit.repeats:
                self._check_repetition(job, entry, visit.repeats, result)
            if visit.repeats or not self._noting:
                return
            self._notes += 1
            if self._notes > MOST_NOTES:
                raise OverflowError(f"it has run more than {MOST_NOTES} entries")
            changes = list(map(Variables.changes_since, job.variable_spaces(), visit.variables))
            redo = self._is_part_of_a_failure(self._journal, walk, job.definition, entry, visit, result)
            memory = job.namespace.memories.get(entry.name, Memory()).beyond(job.variables)
            note = Note.of(entry.name, visit.previous, Recollection(result, changes, memory=memory))
            here = not job.run.cluster
            effects = plan_of(job.definition)[entry].as_written
            only_sets_variables = bool(effects.sets_variables) and effects.may_repeat
            harmless = only_sets_variables or (here and visit.harmless == {True})
            self._journal.note(visit.path, note, redo, harmless, has_sub_jobs=here and bool(visit.sub_jobs))
            visit.leftovers.settle(job, [entry], result.ok)
            if result.ok and not result.errors:
                visit.leftovers.clear()

    def _of_caller(self, execution: Execution[Any]) -> Leftovers | None:
        """Those of the entry that it runs for. Rounds that overlap call from other threads than the entry's."""
        parent = execution.call.parent
        if parent is None or parent not in self._walks:
            return self._leftovers.get(parent) if parent else None
        if visits := self._visits.get(threading.get_ident()):
            return visits[-1].leftovers
        return self._walks[parent].leftovers[execution.call.through]

    def _watch(self, leftovers: Leftovers, job: Execution[Any], entry: Part) -> None:
        with self._guarded():
            leftovers.watch(job, [entry])

    def _save_leftovers(self, path: str, entry: str, targets: set[str]) -> None:
        if self._journal:
            self._journal.note_leftovers(path, entry, targets)

    def _guard(self, work: Callable[[], None]) -> None:
        with self._guarded():
            work()

    @staticmethod
    def _check_repetition(job: Execution[Any], entry: Part, first: Recollection, result: Result) -> None:
        """What follows was done with the first run's variables and rows, so with others the whole run stops."""
        _apply(first, job)
        if not job.stop.is_set and not (first.fits(result) and all(map(job.variables.get, first.lacking_variables))):
            trouble = "has not given the same result when it was run again"
            job.log.error(refusal(entry.name, trouble, first.lacking_variables, first.lacking_fields))
            list(job.lineage())[-1].stop.set()

    @staticmethod
    def _is_part_of_a_failure(
        journal: Journal, walk: _Walk, job: Job, entry: Part, visit: _Visit, result: Result
    ) -> bool:
        """A failure is over once the job is back on the entries that success would have led to."""
        plan = plan_of(job)
        aborts = plan[entry].as_written.aborts
        if not result.ok and visit.previous.ok and not aborts:
            walk.since_false = []
        walk.since_false.append(visit.path)
        redo = False
        for failed in list(walk.failures):
            if not aborts and entry in plan.reachable(failed, failures=False):
                journal.mark(walk.failures.pop(failed), redo=False)
            elif entry in plan.reachable(failed, failures=True):
                walk.failures[failed].append(visit.path)
                redo = True
        if result.errors and not redo and not aborts:
            walk.failures[entry] = [visit.path]
        return redo or bool(result.errors)

    @contextmanager
    def _guarded(self) -> Iterator[None]:
        """A journal with a gap would run finished entries again, so at any fault it is given up. The job goes on."""
        with self._lock:
            try:
                yield
            except Exception as error:
                self._log.detailed(f"This run will not be resumable: {describe(error)}")
                self._noting = False
                if not self._resuming:
                    self.close(succeeded=False)


def _journal(execution: Execution[Any], resume: Resume | None, number: int | None) -> Journal:
    job = execution.definition
    store.expire_states()
    if not isinstance(job, Job) or not job.start or job.start.node.flag("repeat"):
        raise KettleError("Only a job that does not repeat can be resumed")
    if not store.enabled():
        if not resume:
            journal.discard(job.file, execution.call)
        raise KettleError("Nothing can be resumed while PYKITCHEN_HISTORY is off")
    if not resume:
        return Journal(job.file, execution.call, number, approve=None)
    if resume.number is not None:
        doubts.check_number(resume.number, job, number)
    approve = partial(doubts.check, job=job, library=execution.run.library, asked=resume, own=number)
    return Journal(job.file, execution.call, number, approve)


def _apply(found: Recollection, job: Execution[Any]) -> None:
    for space, changes in zip(job.variable_spaces(), found.changes, strict=True):
        space.apply(changes)


def _steps(execution: Execution[Any]) -> list[Part]:
    definition = execution.definition
    return definition.steps if isinstance(definition, Transformation) else []


def _is_harmless(execution: Execution[Transformation]) -> bool:
    """A log table's range of dates moves with each run."""
    definition = execution.definition
    plan = plan_of(definition)
    only_reads = all(plan[step].effects(execution.variables).may_repeat for step in definition.steps)
    return only_reads and not definition.may_have_log_tables(execution.variables)
