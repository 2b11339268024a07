"""Job executor: runs a job for each group of rows.

>>> _ = job(entry("FILE_EXISTS", filename="${NAME}"), path="look.kjb")
>>> write("here.txt", "")
>>> passed = {"variablemapping": {"variable": "NAME", "field": "file"}}
>>> report = {"execution_result_target_step": "RowsToResult", "execution_result_field": "found"}
>>> executor = step("JobExecutor", filename="look.kjb", group_size=1, parameters=passed, **report)
>>> show(grid("file", ["here.txt", "gone.txt"]), executor)
found
True
False
"""

from pykitchen.api import Batch, Column, Effects, Field, JobOfExecutor, KettleError, Listed, Result, run_for_step, tag
from pykitchen.core.log import Log
from pykitchen.model.definitions import Job
from pykitchen.model.library import SubJob
from pykitchen.toolkit.calls.calling_step import Passed
from pykitchen.toolkit.calls.executor import Executor, ExecutorSettings


class Settings(ExecutorSettings):
    file: SubJob = tag(".", "The job.")


class JobExecutor(Executor[Settings]):
    callee: JobOfExecutor

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return settings.parameters.effects(settings.file, JobOfExecutor)

    def start(self) -> None:
        definition = self.context.called(Job)
        self.callee = JobOfExecutor(definition, self.as_caller())

    @property
    def file_field(self) -> Field:
        return Field("filename", length=255)

    def execute(self, rows: Batch, log: Log) -> Result:
        settings = self.settings
        namespace = self.callee.namespace([_listed(each, rows) for each in settings.parameters.listed if each.name])
        result = run_for_step(self, namespace, rows, log).result
        return result.but(rows=self._declared(result.rows)) if self.copy.leads_to(settings.rows_target) else result

    def _declared(self, rows: Batch) -> Batch:
        """The result rows under the declared fields, which go by position."""
        fields = [each.field for each in self.settings.row_fields]
        found = [field.type.value for field in rows.fields[: len(fields)]]
        wanted = [field.type.value for field in fields]
        if len(rows) and found != wanted:
            raise KettleError(f"The job's result rows have the types ({', '.join(found)}), not ({', '.join(wanted)})")
        unmasked = [field.but(mask=Field("", field.type).mask) for field in fields]
        columns = (Column(field, column.values) for field, column in zip(unmasked, rows.columns, strict=False))
        return Batch.of(columns, len(rows))


def _listed(passed: Passed, rows: Batch) -> Listed:
    """A field's value comes from the group's first row."""
    if not passed.field:
        return Listed(passed.name, passed.value)
    return Listed(passed.name, passed.value, rows.slice(0, 1)[passed.field].texts().item() or "")
