"""Transformation: runs one, once or for each result row."""

from functools import cached_property

from pykitchen.api import Batch, Callee, Caller, Effects, Result, TransformationOfEntry, tag
from pykitchen.model.definitions import Transformation
from pykitchen.model.library import SubTransformation
from pykitchen.toolkit.calls.calling_entry import CallingEntry, CallSettings
from pykitchen.values.batch import NO_ROWS


class Settings(CallSettings):
    file: SubTransformation = tag(".", "The transformation.")
    clear_rows: bool = tag("clear_rows", "Drop the result rows first.")
    clear_files: bool = tag("clear_files", "Drop the result files first.")
    no_effect = (
        *CallSettings.no_effect,
        *("params_from_previous", "cluster", "logging_remote_work", "suppress_result_data"),
    )
    outdated = ("pass_all_parameters",)  # it counts only inside <parameters>


class RunTransformation(CallingEntry[Settings]):
    @staticmethod
    def effects(s: Settings) -> Effects:
        return Effects(
            calls=[s.file],
            sets_variables=[each.name for each in s.parameters],
            writes_files=[s.log_file.name] if s.log_file.wanted else [],
        )

    @cached_property
    def definition(self) -> Transformation:
        return self.context.library.called(Transformation, self.settings.file)

    def callee(self, caller: Caller) -> Callee:
        return TransformationOfEntry(self.definition, caller)

    def run_rounds(self, previous: Result) -> Result:
        s = self.settings
        arguments = self.written_arguments() if s.row_as_arguments else self.usual_arguments()

        def once(callee: Callee, result: Result, row: Batch | None) -> Result:
            given = result.but(
                ok=previous.ok,
                rows=NO_ROWS if s.clear_rows else result.rows,
                files={} if s.clear_files else result.files,
            )
            self.log.basic("Running transformation using the Kettle execution engine")
            return self.judged(self.call(callee, self.handed(given, row), row, arguments))

        return self.each_round(self.rounds(previous), previous.passed(), once, keeps_files=not s.clear_files)
