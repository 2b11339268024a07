"""Job executor: runs a job for each group of rows."""

from pykitchen.api import Batch, Column, Field, KettleError, Result, tag
from pykitchen.engine.job import JobRun
from pykitchen.log import Log
from pykitchen.model.definitions import Job
from pykitchen.model.library import SubJob
from pykitchen.steps.mapping.calling import Passed, call_from, or_own
from pykitchen.steps.mapping.executor import Executor, ExecutorSettings


class Settings(ExecutorSettings):
    file: SubJob = tag(".", "The job.")


class JobExecutor(Executor[Settings]):
    def start(self) -> None:
        self.definition = self.transformation.run.library.called(Job, self.settings.file)

    @property
    def file_field(self) -> Field:
        return Field("filename", length=255)

    def execute(self, rows: Batch, log: Log) -> Result:
        s = self.settings
        listed = {each.name: self._value(each, rows) for each in s.parameters.listed}
        call = call_from(self, listed, s.parameters.inherit, log=log, previous=Result(rows=rows))
        result = JobRun(self.definition, call).execute()
        return result.but(rows=self._declared(result.rows)) if s.rows_target in self.copy.outputs else result

    def _value(self, passed: Passed, rows: Batch) -> str:
        if passed.field and not passed.value.strip():
            return rows.slice(0, 1)[passed.field].texts().item() or ""
        return or_own(self, passed.name, passed.value)

    def _declared(self, rows: Batch) -> Batch:
        """The result rows under the declared fields, which go by position."""
        fields = [each.field for each in self.settings.row_fields]
        found, wanted = ([field.type.value for field in side[: len(fields)]] for side in (rows.fields, fields))
        if len(rows) and found != wanted:
            raise KettleError(f"The job's result rows have the types ({', '.join(found)}), not ({', '.join(wanted)})")
        columns = (
            Column(f.but(mask=Field("", f.type).mask), c.values) for f, c in zip(fields, rows.columns, strict=False)
        )
        return Batch.of(columns, len(rows))
