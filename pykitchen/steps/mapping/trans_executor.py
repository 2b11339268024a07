"""Transformation executor: runs a transformation for each group of rows.

>>> total = step("GroupBy", fields={"field": {"aggregate": "total", "subject": "n", "type": "SUM"}})
>>> _ = transformation(step("RowsFromResult"), total, step("RowsToResult"), path="sum.ktr")
>>> executor = step("TransExecutor", filename="sum.ktr", group_size=2, result_rows_target_step="RowsToResult")
>>> show(grid("n:Integer", [1, 2, 7]), executor)
total
3
7
"""

from collections.abc import Iterator

from pykitchen.api import Batch, Effects, Listed, Result, Routed, Target, TransformationOfExecutor, run_for_step, tag
from pykitchen.core.log import Log
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.toolkit.calls.calling_step import Passed
from pykitchen.toolkit.calls.executor import Executor, ExecutorSettings
from pykitchen.values.batch import NO_ROWS


class Settings(ExecutorSettings):
    file: SubTransformation = tag(".", "The transformation.")
    copy_target: Target = tag("executors_output_step", "The step for the incoming rows.")


class TransExecutor(Executor[Settings]):
    callee: TransformationOfExecutor

    @staticmethod
    def effects(settings: Settings) -> Effects:
        return settings.parameters.effects(settings.file, TransformationOfExecutor)

    def start(self) -> None:
        definition = self.context.called(Transformation)
        self.callee = TransformationOfExecutor(definition, self.as_caller())

    def before(self, rows: Batch) -> Iterator[Routed]:
        return self.send(self.settings.copy_target, rows)

    def execute(self, rows: Batch, log: Log) -> Result:
        listed = [self._listed(each, rows) for each in self.settings.parameters.listed if each.name]
        ending = run_for_step(self, self.callee.namespace(listed), rows, log)
        if ending.stopped_safely:
            self.context.end_sources()
        gave_rows = ending.could_start and ending.gave_rows
        return ending.result.but(ok=ending.could_start, rows=ending.result.rows if gave_rows else NO_ROWS)

    def _listed(self, passed: Passed, rows: Batch) -> Listed:
        """A field's value comes from the last row. As in Kettle, its mask only applies in a group of the full size."""
        if not passed.field.strip():
            return Listed(passed.name, passed.value)
        if rows.fields.find(passed.field) is None:
            return Listed(passed.name, passed.value, "")
        last = rows.slice(-1)[passed.field]
        texts = last.texts() if self.settings.size == str(len(rows)) else last.java_texts()
        return Listed(passed.name, passed.value, texts.item() or "")
