"""Job: runs one, once or for each result row."""

from pykitchen.api import Result, tag
from pykitchen.engine.job import JobRun
from pykitchen.entries.calls.call import Caller, CallSettings
from pykitchen.model.definitions import Job
from pykitchen.model.library import SubJob


class Settings(CallSettings):
    file: SubJob = tag(".", "The job.")
    no_effect = (*CallSettings.no_effect, "expand_remote_job", "pass_export")


class RunJob(Caller[Settings]):
    def run(self, previous: Result) -> Result:
        s = self.settings
        result = self.open_log(previous)
        definition = self.job.run.library.called(Job, s.file)
        for row in self.rounds(previous) if len(previous.rows) or not s.each_row else [None]:
            listed = {name: value for name, value in self.listed_values(row).items() if value or not s.pass_all}
            parameters = self.variables | listed if s.pass_all else listed
            result = JobRun(definition, self.call(result, row, parameters=parameters)).execute()
            if not result.ok:
                return result.failed(max(result.errors, 1))
        return result
