"""Walks a job's entries, depth first, without recursion."""

import traceback
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack

from pykitchen.engine import registry
from pykitchen.engine.component import settings_class
from pykitchen.engine.execution import Execution
from pykitchen.engine.result import Result
from pykitchen.errors import Stopped, describe
from pykitchen.model.definitions import Job, Part
from pykitchen.values.batch import Batch

MAX_OPEN_ENTRIES = 10_000
"""Kettle logs that an entry has finished once all behind it has. Past this depth of a loop, we log it at once."""


class JobRun(Execution[Job]):
    def _execute(self) -> Result:
        start = self.definition.start
        if start is None:
            self.log.error(f"{self.definition.file} has no Start entry")
            return self.call.previous.failed()
        while True:
            result = self._walk(start, self.call.previous)
            if self.call.stop.is_set:
                return result.failed(max(result.errors, 1))
            if self.stop.is_set or not start.node.flag("repeat"):
                return result

    def _walk(self, first: Part, previous: Result) -> Result:
        """Run an entry and all that it leads to. The result is that of the last branch."""
        pending: list[tuple[Part, Result] | str] = [(first, previous)]
        result = previous
        while pending:
            work = pending.pop()
            if isinstance(work, str):
                self._log_finished(work, result)
            elif not self.stop.is_set:
                entry, given = work
                if entry is not first or given is not previous:
                    self.log.basic(f"Starting entry [{entry.name}]")
                    pending.append(entry.name)
                result = self._run_entry(entry, given)
                following = [hop.target for hop in self.definition.hops[entry] if hop.when in (None, result.ok)]
                if len(pending) > MAX_OPEN_ENTRIES:
                    self._log_finished(str(pending.pop()), result)
                if following and entry.node.flag("parallel"):
                    result = self._walk_in_parallel(following, result)
                else:
                    pending += [(target, result) for target in reversed(following)]
                result = result.but(ok=False) if result.errors else result
        return result

    def _walk_in_parallel(self, entries: list[Part], previous: Result) -> Result:
        with ThreadPoolExecutor(len(entries)) as pool:
            branches = []
            for entry in entries:
                self.log.basic(f"Starting entry [{entry.name}]")
                branches.append(pool.submit(self._walk, entry, previous))
                self.log.basic(f"Launched job entry [{entry.name}] in parallel.")
        results = [branch.result() for branch in branches]
        joined = previous.but(errors=sum(result.errors for result in results))
        rows = [result.rows for result in results if result.rows is not previous.rows]
        if rows and all(batch.fields == rows[0].fields for batch in rows):
            joined = joined.but(rows=Batch.concat(rows))
        return joined.with_files(*(file for result in results for file in result.files.values()))

    def _run_entry(self, entry: Part, previous: Result) -> Result:
        try:
            cls = registry.find(registry.ENTRIES, entry.type)
            settings = settings_class(cls).load(entry.node, self.variables)
            with ExitStack() as resources:
                given = previous if cls.sees_errors else previous.but(errors=0)
                result: Result = cls(settings, entry.name, self, resources).run(given)
                return result
        except Stopped:
            return previous.failed()
        except Exception as error:
            log = self.log.about(entry.name)
            log.error(f"{describe(error)}\nIn the entry [{entry.name}] of {self.definition.file}")
            log.debug(traceback.format_exc())
            return previous.failed()

    def _log_finished(self, name: str, result: Result) -> None:
        self.log.basic(f"Finished job entry [{name}] (result=[{str(result.ok).lower()}])")
