"""Walks a job's entries, depth first, without recursion."""

import threading
import time
import traceback
from collections import deque
from contextlib import ExitStack, suppress
from typing import Any, NamedTuple

from pykitchen.core import threads
from pykitchen.core.errors import KettleError, Stopped, describe
from pykitchen.engine.context import Context
from pykitchen.engine.entry import Entry
from pykitchen.engine.events import EntryBegan, EntryEnded, EntryRecalled
from pykitchen.engine.execution import Call, Execution
from pykitchen.engine.joining import joined
from pykitchen.engine.namespaces import Memory
from pykitchen.engine.plan import plan_of
from pykitchen.engine.result import Result
from pykitchen.model.definitions import Job, Part
from pykitchen.storage import working_for

MAX_OPEN_ENTRIES = 10_000
"""Kettle logs that an entry has finished once all behind it has. Past this depth of a loop, we log it at once."""
MAX_KEPT_MESSAGES = 5000
"""Of an entry's log, for the result's `log_text`."""
MAX_PARALLEL_BRANCHES = 1000

_REASONS = {
    None: "Followed unconditional link",
    True: "Followed link after success",
    False: "Followed link after failure",
}


class Visit(NamedTuple):
    """An entry that a hop has reached."""

    entry: Part
    previous: Result
    reason: str
    number: int
    """How many hops lie behind it."""


class JobRun(Execution[Job]):
    def __init__(self, definition: Job, call: Call) -> None:
        super().__init__(definition, call)
        self.plan = plan_of(definition)
        self.first_entry = definition.start
        self._branches = threading.Semaphore(MAX_PARALLEL_BRANCHES)

    def _execute(self) -> Result:
        if self.call.parent:
            return self._walk_from_start()
        self.log.minimal("Start of job execution")
        result = self._walk_from_start()
        self.log.minimal("Job execution finished")
        return result

    def _walk_from_start(self) -> Result:
        start = self.first_entry
        previous = self.call.previous
        if start is None:
            self.log.error(f"{self.definition.file} has no Start entry")
            return previous.failed()
        if parent := self.call.parent:
            number = previous.entry_number + 1 if isinstance(parent, JobRun) else 0
            visit = Visit(start, previous, "Start of job entry", number)
        else:
            visit = Visit(start, previous, "start", 0)
            self.trail.started("", "start")
        while True:
            result = self._walk(visit)
            if self.stop.is_set:
                return result.failed(max(result.errors, 1))
            if not start.node.flag("repeat"):
                return result

    def _walk(self, first: Visit) -> Result:
        """Run an entry and all that it leads to. The result is that of the last branch."""
        pending: list[Visit | str] = [first]
        result = first.previous
        while pending:
            work = pending.pop()
            if isinstance(work, str):
                self._log_finished(work, result)
            elif not self.stop.is_set:
                if work is not first:
                    self.log.basic(f"Starting entry [{work.entry.name}]")
                result = self._visit(work)
                following = self._following(work, result)
                if following and work.entry.node.flag("parallel"):
                    result = self._walk_in_parallel(following)
                    following = []
                if result.errors and result.ok:
                    result = result.but(ok=False)
                if work is not first and len(pending) < MAX_OPEN_ENTRIES:
                    pending.append(work.entry.name)
                elif work is not first:
                    self._log_finished(work.entry.name, result)
                pending += reversed(following)
        return result

    def _following(self, visit: Visit, result: Result) -> list[Visit]:
        """The entries to run next. Once one of them has cleared the errors, its later siblings see none either."""
        found = []
        evaluates = self._class_of(visit.entry).evaluates
        for target, when in self.definition.hops[visit.entry]:
            if when is None or (evaluates and when == result.ok):
                if result.errors and not self._class_of(target).sees_errors:
                    result = result.but(errors=0)
                if when is False and result.unanswered:
                    result = result.but(unanswered=False)
                found.append(Visit(target, result, _REASONS[when], visit.number + 1))
        return found

    def _walk_in_parallel(self, visits: list[Visit]) -> Result:
        with threads.Pool(len(visits)) as pool:
            branches = []
            for visit in visits:
                self.log.basic(f"Starting entry [{visit.entry.name}]")
                branches.append(pool.submit(self._walk_branch, visit))
                self.log.basic(f"Launched job entry [{visit.entry.name}] in parallel.")
        return joined(visits[-1].previous, [branch.result() for branch in branches], self.log)

    def _walk_branch(self, visit: Visit) -> Result:
        if not self._branches.acquire(blocking=False):
            self.log.error(f"More than {MAX_PARALLEL_BRANCHES} branches are open. Does a loop launch in parallel?")
            self.stop.set()
            return visit.previous.failed()
        try:
            return self._walk(visit)
        finally:
            self._branches.release()

    def _visit(self, visit: Visit) -> Result:
        part = visit.entry
        self.trail.started(part.name, visit.reason)
        result = self._recalled(visit)
        events = self.run.events
        if result is None:
            if events.wants(EntryBegan):
                events.send(EntryBegan(self.id, part.name, part.drawing))
            began = time.monotonic()
            result = self._run_with_memory(visit)
            if events.wants(EntryEnded):
                events.send(self._ending(part, time.monotonic() - began, result))
            for hook in self.run.hooks:
                hook.entry_ended(self, part, result)
        elif events.wants(EntryRecalled):
            events.send(EntryRecalled(self.id, part.name, part.drawing))
        self.trail.finished(part.name, result)
        unanswered = bool(result.errors) and not result.ok
        if unanswered != result.unanswered and self._class_of(part).evaluates:
            return result.but(unanswered=unanswered)
        return result

    def _recalled(self, visit: Visit) -> Result | None:
        for hook in self.run.hooks:
            if result := hook.recalled(self, visit.entry, visit.previous):
                return result
        return None

    def _ending(self, part: Part, seconds: float, result: Result) -> EntryEnded:
        return EntryEnded(
            self.id,
            part.name,
            part.drawing,
            seconds,
            result.ok,
            int(result.errors),
            result.counts,
            len(result.rows),
            len(result.files),
            result.log_text,
        )

    def _run_with_memory(self, visit: Visit) -> Result:
        """The memory is taken out meanwhile, so a parallel branch that reaches the same entry gets a new one."""
        memory = self.namespace.memories.pop(visit.entry.name, None) or Memory()
        memory.variables.update(self.variables)
        result = self._run_entry(visit, memory)
        self.namespace.memories[visit.entry.name] = memory
        return result

    def _run_entry(self, visit: Visit, memory: Memory) -> Result:
        part = visit.entry
        previous = visit.previous
        messages: deque[str] = deque(maxlen=MAX_KEPT_MESSAGES)
        log = self.log.about(part.name).also_to(lambda lines, _: messages.append(lines))
        entry = None
        try:
            with working_for(self.stop, memory.variables), ExitStack() as resources:
                cls = self.plan[part].component
                settings = self.plan[part].load(memory.variables).settings
                entry = cls(settings, part.name, Context(self), memory, resources)
                entry.log = log
                entry.number = visit.number
                if cls.numbers_result:
                    previous = previous.but(entry_number=visit.number)
                result: Result = entry.run(previous)
        except Stopped:
            result = previous.failed()
        except Exception as error:
            log.error(f"{describe(error)}\nIn the entry [{part.name}] of {self.definition.file}")
            log.debug(traceback.format_exc())
            so_far = entry.so_far if entry else None
            result = (so_far or previous).failed()
        return result.but(log_text="".join(messages)) if messages else result

    def _log_finished(self, name: str, result: Result) -> None:
        self.log.basic(f"Finished job entry [{name}] (result=[{str(result.ok).lower()}])")

    def _class_of(self, part: Part) -> type[Entry[Any]]:
        """An unknown type is reported when it runs."""
        cls: type[Entry[Any]] = Entry
        with suppress(KettleError):
            cls = self.plan[part].component
        return cls
