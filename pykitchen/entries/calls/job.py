"""Job: runs one, once or for each result row."""

from functools import partial

from pykitchen.api import Batch, KettleError, Result, tag
from pykitchen.engine.job import JobRun
from pykitchen.entries.calls.call import Caller, CallSettings
from pykitchen.model.definitions import Job
from pykitchen.model.library import SubJob
from pykitchen.values.batch import NO_ROWS


class Settings(CallSettings):
    file: SubJob = tag(".", "The job.")
    copies_parameters: bool = tag("params_from_previous", "Pass what the caller's parameters were given.")
    no_effect = (*CallSettings.no_effect, "expand_remote_job", "pass_export")


class RunJob(Caller[Settings]):
    def run_rounds(self, previous: Result) -> Result:
        s = self.settings
        definition = self.job.run.library.called(Job, s.file)
        if any(caller.definition.file.url == definition.file.url for caller in self.job.lineage()):
            raise KettleError(f"{definition.file} calls itself. To repeat entries, draw a hop back to them.")
        rows = self.rounds(previous) if len(previous.rows) or not s.each_row else [None]
        result = self.each_round(rows, previous, partial(self._run_once, definition))
        return result.but(rows=NO_ROWS) if s.each_row and result.ok else result

    def _run_once(self, definition: Job, previous: Result, row: Batch | None) -> Result:
        """A job can add result files and replace the rows, but cannot take either from its caller."""
        s = self.settings
        listed = {name: value for name, value in self.listed_values(row).items() if value or not s.pass_all}
        if s.copies_parameters:
            given = self.job.call.parameters
            listed = {name: given[name] for name, _, _ in self.job.definition.parameters if given.get(name)} | listed
        call = self.call(previous, row, self.variables, self.variables | listed if s.pass_all else listed)
        job = JobRun(definition, call)
        result = self.execute(job)
        self.job.trail.include(job.trail)
        return self.judged(result).but(
            rows=result.rows if len(result.rows) else call.previous.rows,
            files={**previous.files, **result.files},
            entry_number=previous.entry_number,
            exit_status=previous.exit_status,
        )
