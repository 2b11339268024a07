"""Transformation executor: runs a transformation for each group of rows."""

from collections.abc import Iterator

from pykitchen.api import Batch, Result, Routed, Target, tag
from pykitchen.engine.transformation import TransformationRun
from pykitchen.log import Log
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.steps.mapping.calling import Passed, call_from
from pykitchen.steps.mapping.executor import Executor, ExecutorSettings
from pykitchen.values.batch import NO_ROWS


class Settings(ExecutorSettings):
    file: SubTransformation = tag(".", "The transformation.")
    copy_target: Target = tag("executors_output_step", "The step for the incoming rows.")


class TransExecutor(Executor[Settings]):
    def start(self) -> None:
        self.definition = self.transformation.run.library.called(Transformation, self.settings.file)

    def before(self, rows: Batch) -> Iterator[Routed]:
        return self.send(self.settings.copy_target, rows)

    def execute(self, rows: Batch, log: Log) -> Result:
        passed = self.settings.parameters
        listed = {each.name: self._value(each, rows) for each in passed.listed}
        call = call_from(self, listed, passed.inherit, log=log, previous=Result(rows=rows))
        inner = TransformationRun(self.definition, call)
        result = inner.execute()
        if inner.stopped_safely:
            self.transformation.end_sources()
        return result.but(ok=inner.could_start, rows=result.rows if inner.result_rows else NO_ROWS)

    def _value(self, passed: Passed, rows: Batch) -> str:
        """As in Kettle, the field's mask only applies in a group that has reached its size."""
        if passed.field and rows.fields.find(passed.field) is not None:
            last = rows.slice(-1)[passed.field]
            text = (last.texts() if self.settings.size == str(len(rows)) else last.java_texts()).item()
            if text and text.strip():
                return self.variables.expand(text)
        if passed.value.strip():
            return passed.value
        return self.variables.get(passed.name, "") if self.settings.parameters.inherit and not passed.field else ""
