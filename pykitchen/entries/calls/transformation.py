"""Transformation: runs one, once or for each result row."""

from pykitchen.api import Batch, Result, tag
from pykitchen.engine.transformation import TransformationRun
from pykitchen.entries.calls.call import Caller, CallSettings
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.values.batch import NO_ROWS
from pykitchen.variables import Variables


class Settings(CallSettings):
    file: SubTransformation = tag(".", "The transformation.")
    clear_rows: bool = tag("clear_rows", "Drop the result rows first.")
    clear_files: bool = tag("clear_files", "Drop the result files first.")
    no_effect = (
        *CallSettings.no_effect,
        *("params_from_previous", "cluster", "logging_remote_work", "suppress_result_data"),
    )


class RunTransformation(Caller[Settings]):
    def run_rounds(self, previous: Result) -> Result:
        s = self.settings
        definition = self.job.run.library.called(Transformation, s.file)

        def once(result: Result, row: Batch | None) -> Result:
            given = result.but(
                ok=previous.ok,
                rows=NO_ROWS if s.clear_rows else result.rows,
                files={} if s.clear_files else result.files,
            )
            self.log.basic("Running transformation using the Kettle execution engine")
            return self.judged(self.execute(TransformationRun(definition, self.call(given, row, *self._given(row)))))

        return self.each_round(self.rounds(previous), previous.passed(), once, keeps_files=not s.clear_files)

    def _given(self, row: Batch | None) -> tuple[Variables, dict[str, str]]:
        """A name that is listed blank takes the job's value, even if nothing else is passed down."""
        from_fields = {passed.name for passed in self.settings.parameters if passed.field.strip()}
        listed = {
            name: value if value.strip() or name in from_fields else self.variables.get(name, "")
            for name, value in self.listed_values(row).items()
        }
        if self.settings.pass_all:
            return Variables(self.variables | listed), self.variables | listed
        internal = {name: value for name, value in self.variables.items() if name.startswith("Internal.")}
        return Variables(self.job.run.variables | internal | listed), listed
