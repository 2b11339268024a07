"""Job executor: runs a job for each group of rows."""

from pykitchen.api import Batch, Column, Effects, Field, JobOfExecutor, KettleError, Listed, Result, run_for_step, tag
from pykitchen.core.log import Log
from pykitchen.model.definitions import Job
from pykitchen.model.library import SubJob
from pykitchen.toolkit.calls.calling_step import Passed
from pykitchen.toolkit.calls.executor import Executor, ExecutorSettings


class Settings(ExecutorSettings):
    file: SubJob = tag(".", "The job.")


class JobExecutor(Executor[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(calls=[s.file], sets_variables=[each.name for each in s.parameters.listed])

    def start(self) -> None:
        self.definition = self.context.called(Job)
        self.callee = JobOfExecutor(
            self.definition, self.context.as_caller(self.variables, self.settings.parameters.inherit)
        )

    @property
    def file_field(self) -> Field:
        return Field("filename", length=255)

    def execute(self, rows: Batch, log: Log) -> Result:
        s = self.settings
        namespace = self.callee.namespace([_listed(each, rows) for each in s.parameters.listed if each.name])
        result = run_for_step(self, namespace, rows, log).result
        return result.but(rows=self._declared(result.rows)) if self.copy.leads_to(s.rows_target) else result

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


def _listed(passed: Passed, rows: Batch) -> Listed:
    """A field's value comes from the group's first row."""
    if not passed.field:
        return Listed(passed.name, passed.value)
    return Listed(passed.name, passed.value, rows.slice(0, 1)[passed.field].texts().item() or "")
